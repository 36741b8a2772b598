"""An index folder. Each build writes a new generation, and one rename makes it the current one."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from ibex.errors import IbexError, UsageError
from ibex.support.format_numbers import require_format
from ibex.userfiles import FilePath

if TYPE_CHECKING:
    from ibex.engine.folder import JobFolder

FORMAT = 2  # Of the manifest, of the files that it lists, and of the ranker.
# The name of a whole build in `ibex status`. The runner's job, which reads the archives for it, is `index`.
JOB = "search"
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
    require_format(path, content.pop("format", None), FORMAT, remedy)
    return content


def write_own_json(path: Path, content: dict[str, Any]) -> None:
    job = _job_folder(path.parent)
    (job.out / path.name).write_json({"tool": "ibex", "format": FORMAT, **content}, job.scratch, durable=True)


def _job_folder(folder: Path) -> "JobFolder":
    # Here, since a search only reads, and need not wait for the engine to load.
    from ibex.engine.folder import JobFolder
    from ibex.engine.store import Store

    return JobFolder(Store.at(folder), JOB)


def read_manifest(folder: Path) -> Manifest | None:
    content = read_own_json(folder / MANIFEST, "build the index again in a new folder")
    return None if content is None else Manifest(**content)


def check_files(folder: Path, manifest: Manifest) -> None:
    for name, size in manifest.files.items():
        path = folder / manifest.generation / name
        if not path.is_file() or path.stat().st_size != size:
            raise IbexError(f"{path} is missing or cut short: run `ibex index` again with --replace")


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """For one build at a time. Whatever is not the current generation goes, before and after."""
    from ibex.engine.resume.lock import locked
    from ibex.engine.store import storage_errors

    job, is_new = _job_folder(folder), not folder.exists()
    with storage_errors(job.out, "write to"), ExitStack() as held:
        with storage_errors(job.out, "write to", UsageError):
            job.refuse_file()
            read_manifest(folder), job.read_record()  # Each refuses a stranger's file.
            held.enter_context(locked(job.state / "lock", "index", job.out))
        _remove_unused(folder)
        if is_new:
            held.callback(_remove_if_unwritten, folder)
        held.callback(_remove_unused, folder)
        yield


@contextmanager
def new_generation(folder: Path) -> Iterator[Manifest]:
    """Yields a manifest to fill in, and publishes it if the block ends well."""
    manifest = Manifest(f"generation-{secrets.token_hex(8)}")
    (place := folder / manifest.generation).mkdir()
    yield manifest
    for path in place.rglob("[!.]*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
            manifest.files[path.relative_to(place).as_posix()] = path.stat().st_size
    write_own_json(folder / MANIFEST, asdict(manifest))


def _remove_if_unwritten(folder: Path) -> None:
    """A mistyped input must leave no folder behind."""
    if all(path.is_dir() or path.name == "lock" for path in folder.rglob("*")):
        shutil.rmtree(folder, ignore_errors=True)


def _remove_unused(folder: Path) -> None:
    current = read_manifest(folder)
    for path in folder.iterdir():
        if _GENERATION.fullmatch(path.name) and not (current and path.name == current.generation):
            shutil.rmtree(path, ignore_errors=True)
