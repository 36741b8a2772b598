"""The optional parts of the install, and what to say when one is missing."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from ibex.errors import UsageError

_MODULES = {
    "dashboard": ["bokeh"],
    "multilingual": ["sentence_transformers", "torch"],
    "s3": ["botocore", "s3fs"],
    "search": ["lightgbm", "loky", "pycld2", "rapidfuzz", "regex", "scipy", "Stemmer", "tantivy"],
    "train": ["chemicals", "lightgbm", "scipy"],
}


def missing(extra: str) -> str | None:
    """One line with the command that installs the extra, or None if it is there."""
    if all(map(find_spec, _MODULES[extra])):
        return None
    # The name is right only for the Python that has ibex already: any other would look for it on PyPI.
    python, install = shlex.quote(sys.executable), f"pip install 'ibex-harvest[{extra}]'"
    command = f"{python} -m {install}" if find_spec("pip") else f"uv {install} --python {python}"
    return f"this needs the {extra} extra: run {command}"


def require(extra: str) -> None:
    if message := missing(extra):
        raise UsageError(message)


@contextmanager
def needing_openmp() -> Iterator[None]:
    """For the import of LightGBM, whose wheels leave OpenMP to the system."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"LightGBM needs OpenMP, such as Debian's package libgomp1: {error}") from error
