"""Standard output for commands whose results go into pipes and files."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ibex.errors import IbexError


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """Writes UTF-8 in any locale. A reader that has had enough, such as `head`, ends the command quietly."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise SystemExit(0) from None
        raise IbexError(f"cannot write to standard output: {error.strerror}") from error
