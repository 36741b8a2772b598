"""Where an export, a page or a run goes: a stream, or a file that appears whole or not at all."""

import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from ibex.errors import UsageError
from ibex.userfiles.text import FilePath


@contextmanager
def output_file(out: FilePath | TextIO | None, our_start: str | None = None) -> Iterator[TextIO]:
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
            with _whole_text_file(path.resolve()) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {out}: {error.strerror}") from error


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Yields a draft to write, which then takes the file's place in one step. An error removes it."""
    draft = draft or path.with_name(f".ibex-{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _refuse_foreign(path: Path, our_start: str | None) -> None:
    if path.exists():
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            start = file.read(65536)
        if start and (our_start is None or not re.match(our_start, start)):
            raise UsageError(f"{path} exists and ibex did not write it; remove it or choose another name")


@contextmanager
def _whole_text_file(path: Path) -> Iterator[TextIO]:
    """The file has no name while it is written, so even a killed process leaves nothing behind."""
    with _nameless_file(path.parent) as content:
        with open(content.fileno(), "w", encoding="utf-8", newline="", closefd=False) as file:
            yield file
        with replacing(path) as draft:
            _give_name(content, draft)


def _nameless_file(folder: Path) -> IO[bytes]:
    try:
        return open(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "r+b")
    except (AttributeError, OSError):  # Only Linux has such files, and not on NFS.
        return tempfile.TemporaryFile(dir=folder)


def _give_name(content: IO[bytes], path: Path) -> None:
    try:
        # Without a descriptor to start from, Python would link the symbolic link and not the file.
        os.link(f"/proc/self/fd/{content.fileno()}", path, src_dir_fd=content.fileno())
    except (OSError, NotImplementedError):
        content.seek(0)
        with path.open("xb") as copy:
            shutil.copyfileobj(content, copy)
