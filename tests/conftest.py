import signal

from hypothesis import settings

from ibex.errors import UsageError
from ibex.support.extras import needing_openmp, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These need the search extra, or LightGBM. Some machines cannot compile the one, or load the other.
_NEED_SEARCH = ["search", "manual", "test_cli.py", "articles/test_training.py"]
try:
    require("search")
    with needing_openmp():
        import lightgbm  # noqa: F401
except UsageError as error:
    collect_ignore, _reason = _NEED_SEARCH, str(error)

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line(f"Left out of tests/: {', '.join(_NEED_SEARCH)}, since {_reason}")
