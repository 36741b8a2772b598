"""A folder on a disk or in S3, behind the few operations that the runner needs."""

import json
import os
import posixpath
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from ibex.errors import IbexError, UsageError
from ibex.support.extras import require
from ibex.support.format_numbers import require_format
from ibex.userfiles import replacing

Location = str | os.PathLike[str]
FORMAT = 1  # Of the run record, the journal, the progress file and the tables.


@dataclass(frozen=True)
class Store:
    fs: AbstractFileSystem
    root: str

    @classmethod
    def at(cls, location: Location) -> "Store":
        text = os.fspath(location)
        scheme, is_url, rest = text.partition("://")
        if not text:
            raise UsageError("the folder's name is empty")
        if not is_url or scheme == "file":
            path = unquote(rest) if is_url else os.path.expanduser(text)
            return cls(LocalFileSystem(), os.path.abspath(path))
        if scheme != "s3":
            raise UsageError(f"tables are kept in a folder or at an s3:// URL, not at a {scheme}:// URL")
        if "@" in rest.partition("/")[0] or "?" in rest or not rest.strip("/"):
            raise UsageError("write the URL as s3://bucket/folder; credentials come from the AWS settings")
        if set("*[") & set(rest):  # fsspec would take them for a pattern when it removes files.
            raise UsageError(f"{text}: the name of a folder in S3 must not hold * or [")
        require("s3")
        from ibex.archive.remote.s3_client import RenewingS3

        # Workers write behind the driver's back, so a cached listing would be wrong.
        return cls(RenewingS3(use_listings_cache=False), rest.strip("/"))

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    def __str__(self) -> str:
        return self.root if self.is_local else f"s3://{self.root}"

    def __truediv__(self, name: str) -> "Store":
        return Store(self.fs, posixpath.join(self.root, name))

    def exists(self) -> bool:
        return self.fs.exists(self.root)

    def files(self) -> dict[str, int]:
        """The size of every file below this folder, by relative path."""
        found = self.fs.find(self.root, detail=True)
        start = len(self.root) + 1
        # Some S3 tools mark a folder with an empty object whose name ends in a slash.
        return {path[start:]: info["size"] for path, info in found.items() if not path.endswith("/")}

    def open(self, mode: str = "rb") -> IO[bytes]:
        if not self.is_local:
            return self.fs.open(self.root, mode)
        if mode != "rb":
            self.make_parent()
        return open(self.root, mode)

    def make(self) -> None:
        if self.is_local:
            os.makedirs(self.root, exist_ok=True)

    def make_parent(self) -> None:
        if self.is_local:
            os.makedirs(os.path.dirname(self.root), exist_ok=True)

    def read_json(self) -> Any:
        """The file's content, or None if there is no such file. Raises ValueError if it is not JSON."""
        try:
            return json.loads(self.fs.cat_file(self.root))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write_json(self, content: dict[str, Any], scratch: "Store", *, durable: bool = False) -> None:
        """Replace the file in one step, by way of a temporary file in `scratch`."""
        # A line for each field. Not orjson, which refuses file names that are not UTF-8.
        fields = (f'  "{name}": {json.dumps(value, default=vars)}' for name, value in content.items())
        with self.replacing(scratch / f"{uuid.uuid4().hex}.tmp", durable=durable) as file:
            file.write(("{\n" + ",\n".join(fields) + "\n}\n").encode())

    @contextmanager
    def replacing(self, draft: "Store | None" = None, *, durable: bool = False) -> Iterator[IO[bytes]]:
        """Write a file that appears whole or not at all. For S3 the draft is kept in memory."""
        if not self.is_local:
            yield (content := BytesIO())
            self.fs.pipe_file(self.root, content.getvalue())
            return
        self.make_parent()
        if draft:
            draft.make_parent()
        with replacing(Path(self.root), Path(draft.root) if draft else None) as path, path.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())

    def move_to(self, target: "Store") -> None:
        """Rename. In S3, which cannot, copy this one file."""
        if self.is_local:
            target.make_parent()
            os.replace(self.root, target.root)
        else:
            self.fs.cp_file(self.root, target.root)

    def share_with(self, target: "Store") -> None:
        """Copy a file that never changes. A link will do, wherever one can be made."""
        target.remove_all()
        if self.is_local and target.is_local:
            target.make_parent()
            with suppress(OSError):
                os.link(self.root, target.root)
                return
        with self.open() as reader, target.open("wb") as writer:
            shutil.copyfileobj(reader, writer, 8 << 20)

    def remove(self, names: Iterable[str]) -> None:
        paths = [posixpath.join(self.root, name) for name in names]
        if paths:
            self.fs.rm(paths)

    def remove_all(self) -> None:
        with suppress(FileNotFoundError):
            self.fs.rm(self.root, recursive=True)


@contextmanager
def storage_errors(store: Store, doing: str, kind: type[IbexError] = IbexError) -> Iterator[None]:
    """Turn a full disk, a missing permission or an unreachable bucket into one clear line."""
    faults: tuple[type[Exception], ...] = (OSError,)
    if not store.is_local:
        from botocore.exceptions import BotoCoreError, ClientError

        faults += (BotoCoreError, ClientError)
    try:
        yield
    except faults as error:
        raise kind(f"cannot {doing} {store}: {getattr(error, 'strerror', None) or error}") from error


def check_format(content: dict[str, Any], source: Store) -> None:
    require_format(source, content.get("format"), FORMAT, "upgrade ibex, or use another folder")
