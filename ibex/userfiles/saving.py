"""Where an export, a page or a run goes: a stream, or a file that appears whole or not at all."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ibex.errors import UsageError
from ibex.userfiles.text import FilePath


@contextmanager
def output_file(out: FilePath | TextIO | None, our_start: str) -> Iterator[TextIO]:
    """An existing file is replaced only if it is empty, or if the pattern `our_start` matches it."""
    if not isinstance(out, str | os.PathLike):
        yield out or sys.stdout
        return
    path = Path(os.path.expanduser(out))
    try:
        # A pipe or a device; for a folder, open() says what is wrong.
        if path.exists() and not path.is_file():
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
        else:
            _refuse_foreign(path, our_start)
            with _replacing(path.resolve()) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {out}: {error.strerror}") from error


def _refuse_foreign(path: Path, our_start: str) -> None:
    if path.exists():
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            start = file.read(65536)
        if start and not re.match(our_start, start):
            raise UsageError(f"{path} exists and ibex did not write it; remove it or choose another name")


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
