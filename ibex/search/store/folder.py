"""An index folder. Each build writes a new generation, and one rename makes it the current one."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson

from ibex.errors import IbexError, UsageError
from ibex.userfiles import FilePath

FORMAT = 1
MANIFEST = "index.json"
RANKER = "ranker.json"
_GENERATION = re.compile(r"generation-[0-9a-f]{16}")


@dataclass
class Manifest:
    generation: str
    pages: int = 0
    languages: dict[str, int] = field(default_factory=dict)  # Pages in each, the commonest first.
    fallback_language: str = "en"
    field_lengths: list[float] = field(default_factory=list)  # Means, in words.
    model: str | None = None
    id_types: list[str] = field(default_factory=list)  # Empty without a harvest.
    dictionaries: list[list[str]] = field(default_factory=list)  # Pairs of languages.
    files: dict[str, int] = field(default_factory=dict)


def index_folder(place: FilePath) -> Path:
    if "://" in os.fspath(place):
        raise UsageError("an index must be a local folder, not a URL")
    return Path(place).expanduser().absolute()


def read_own_json(path: Path, remedy: str) -> dict[str, Any] | None:
    try:
        content = orjson.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError:
        content = None
    if not isinstance(content, dict) or content.pop("tool", None) != "ibex":
        raise UsageError(f"{path} is damaged, or ibex did not write it: move it, or use another folder")
    if (found := content.pop("format", None)) != FORMAT:
        raise UsageError(
            f"{path} has format {found!r}, and this version of ibex reads format {FORMAT}: {remedy}"
        )
    return content


def write_own_json(path: Path, content: dict[str, Any]) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.write_bytes(orjson.dumps({"tool": "ibex", "format": FORMAT, **content}))
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_manifest(folder: Path) -> Manifest | None:
    content = read_own_json(folder / MANIFEST, "build the index again in a new folder")
    return None if content is None else Manifest(**content)


def check_files(folder: Path, manifest: Manifest) -> None:
    for name, size in manifest.files.items():
        path = folder / manifest.generation / name
        if not path.is_file() or path.stat().st_size != size:
            raise IbexError(f"{path} is missing or cut short: run `ibex index` again with --replace")


@contextmanager
def new_generation(folder: Path) -> Iterator[Manifest]:
    """Holds the folder. Yields a manifest to fill in, and publishes it if the block ends well."""
    from filelock import FileLock, Timeout

    read_manifest(folder)
    try:
        (folder / ".ibex").mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".ibex" / "search.lock")
        lock.acquire(timeout=0.5)
    except Timeout:
        raise IbexError(f"another `ibex index` is writing to {folder}: wait for it, or stop it") from None
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from error
    manifest = Manifest(f"generation-{secrets.token_hex(8)}")
    try:
        _remove_unused(folder)
        (place := folder / manifest.generation).mkdir()
        yield manifest
        for path in place.rglob("[!.]*"):
            if path.is_file():
                _flush(path)
                manifest.files[path.relative_to(place).as_posix()] = path.stat().st_size
        write_own_json(folder / MANIFEST, asdict(manifest))
    except OSError as error:
        raise IbexError(f"cannot write to {folder}: {error.strerror or error}") from error
    finally:
        _remove_unused(folder)
        lock.release()


def _remove_unused(folder: Path) -> None:
    current = read_manifest(folder)
    for path in folder.iterdir():
        if _GENERATION.fullmatch(path.name) and not (current and path.name == current.generation):
            shutil.rmtree(path, ignore_errors=True)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
