"""Prove that a worker on another machine sees the driver's output folder."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import fsspec

from ibex.errors import IbexError


@contextmanager
def marker_in(out: str) -> Iterator[str]:
    """A file that only this run knows. A folder of the same name on a node's own disk lacks it."""
    marker = f"{out.rstrip('/')}/.ibex-marker-{secrets.token_hex(8)}"
    filesystem, path = _locate(marker)
    try:
        filesystem.pipe_file(path, b"")
    except OSError as error:
        raise IbexError(f"Cannot write to {out}: {error}") from error
    try:
        yield marker
    finally:
        with suppress(OSError):
            filesystem.rm_file(path)


def _locate(marker: str) -> tuple[fsspec.AbstractFileSystem, str]:
    # fsspec would read "::" in a folder's name as a chain of URLs.
    return fsspec.url_to_fs(marker) if "://" in marker else (fsspec.filesystem("file"), marker)


def require_marker(marker: str) -> None:
    out = marker.rpartition("/")[0]
    try:
        filesystem, path = _locate(marker)
        filesystem.cat_file(path)
    except Exception as error:  # Each store has its own errors for missing credentials.
        raise IbexError(
            f"{socket.gethostname()} cannot reach --out {out} ({type(error).__name__}). "
            "It must be on storage that every node shares."
        ) from error
    if "://" not in out and not os.access(out, os.W_OK):
        raise IbexError(f"{socket.gethostname()} cannot write to --out {out}.")
