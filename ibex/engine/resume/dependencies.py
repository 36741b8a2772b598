"""The files that some code depends on: the modules that it imports, and the data that lies beside them."""

import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from ibex.engine.resume.syntax import syntax_of

IBEX = Path(__file__).resolve().parents[2]
# These schedule work, find inputs or fetch bytes, and cannot alter a row. Nor can what only they import.
# A module that is missing here costs a needless reading at worst, and never a stale row.
_NEVER_FOLLOWED = (
    "ibex.userfiles.",
    "ibex.support.extras.",
    *(f"ibex.engine.{name}." for name in ("job", "store", "edits.protocols", "mapping.kept_records")),
    *(f"ibex.engine.resume.{name}." for name in ("journal", "plan")),
    *(f"ibex.archive.inputs.{name}." for name in ("finding", "versions")),
    *(f"ibex.archive.remote.{name}." for name in ("http", "s3", "s3_client", "sources")),
)
_ROOT, _ENGINE = IBEX.parent, IBEX / "engine"
_NO_DATA = (".py", ".pyc", ".pyi", ".md", ".orig", ".typed", "~")
_INIT = "__init__.py"


def code_digests(places: Iterable[Path]) -> list[tuple[str, str]]:
    """The name and digest of each file that counts. A place is a module, any other file, or a folder."""
    imports, data_in = _Imports(), cache(_data_in)
    waiting = [file for place in places for file in _files_in(place.resolve())]
    digests: dict[Path, str] = {}
    while waiting:
        if (file := waiting.pop()) in digests:
            continue
        if file.suffix != ".py":
            digests[file] = xxh3_128_hexdigest(file.read_bytes())
            continue
        digests[file] = imports.syntax(file).digest
        waiting += imports.files_used_by(file)
        # Beside a user's script lie crawls and results, so there only what `Job.code` names counts.
        if file.is_relative_to(IBEX):
            waiting += data_in(file.parent)
    # A user's file may be moved or renamed.
    return sorted(
        (file.name if file.is_relative_to(IBEX) else "", digest) for file, digest in digests.items()
    )


def is_library(file: Path) -> bool:
    """Whether the file belongs to Python or to an installed package other than ibex."""
    file = file.resolve()
    homes = (Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib"))
    return not file.is_relative_to(IBEX) and any(map(file.is_relative_to, homes))


class _Imports:
    """Finds modules by their files and imports none, so an import inside a function is followed too."""

    def __init__(self) -> None:
        self.syntax = cache(syntax_of)
        self._files_of = cache(self._find)
        # pathlib is slow, and the same few questions are asked for each of some thousand names.
        self._entries_of = cache(lambda folder: {each.name: each for each in folder.iterdir()})
        self._is_folder = cache(Path.is_dir)
        self._is_engine = cache(lambda file: file.is_relative_to(_ENGINE))
        self._package_in = cache(_package_in)

    def files_used_by(self, file: Path) -> Iterator[Path]:
        root, package = self._package_in(file.parent)
        has_neighbours = not (file.is_relative_to(IBEX) or is_library(file))  # A user's own modules.
        for name in self.syntax(file).uses:
            name = _absolute(name, package)
            top = name.partition(".")[0]
            if top == IBEX.name:
                # A job's module calls the whole runner. Its parts that touch rows are named by the caller.
                found = self._files_of(name, _ROOT)
                yield from (each for each in found if self._is_engine(file) or not self._is_engine(each))
            elif top in package[:1] or has_neighbours:
                yield from self._files_of(name, root)

    def _find(self, name: str, root: Path) -> list[Path]:
        """The modules behind a dotted name, if it starts in `root`."""
        parts, folder, passed = name.split("."), root, list[Path]()
        is_ibex = parts[0] == IBEX.name
        if f"{name}.".startswith(_NEVER_FOLLOWED):
            return []
        for depth, part in enumerate(parts):
            if depth and is_ibex and (home := self._home_of(parts[:depth], part, folder)):
                return self._files_of(".".join([home, *parts[depth + 1 :]]), root)
            entries = self._entries_of(folder)
            if module := entries.get(f"{part}.py"):
                return [*passed, module]
            if part not in entries or not self._is_folder(entries[part]):
                break
            folder = entries[part]
            if not is_ibex and (init := self._entries_of(folder).get(_INIT)):
                passed.append(init)
        init = self._entries_of(folder).get(_INIT)
        return [*passed, init] if init and folder != root else passed

    def _home_of(self, package: list[str], name: str, folder: Path) -> str | None:
        """Where a public name comes from. The package's other names may be another feature's."""
        init = self._entries_of(folder).get(_INIT)
        if not init or not (home := self.syntax(init).imported.get(name)):
            return None
        home = _absolute(home, package)
        return None if f"{home}.".startswith(".".join([*package, name, ""])) else home


def _package_in(folder: Path) -> tuple[Path, list[str]]:
    """Where the imports of the folder's modules start, and their package."""
    root = next(each for each in (folder, *folder.parents) if not (each / _INIT).exists())
    if folder.is_relative_to(IBEX):
        root = _ROOT
    return root, list(folder.relative_to(root).parts)


def _absolute(name: str, package: list[str]) -> str:
    rest = name.lstrip(".")
    level = len(name) - len(rest)
    return ".".join([*package[: len(package) - level + 1], rest]).rstrip(".") if level else name


def _files_in(place: Path) -> Iterator[Path]:
    if place.is_dir():
        yield from (file for file in place.rglob("*") if file.suffix == ".py" or _is_data(file))
    elif place.is_file():
        yield place


def _data_in(folder: Path) -> list[Path]:
    """The data files in a package, and in its folders that are no packages."""
    below = (_data_in(each) for each in folder.iterdir() if each.is_dir() and not any(each.glob("*.py")))
    return [*filter(_is_data, folder.iterdir()), *chain.from_iterable(below)]


def _is_data(file: Path) -> bool:
    is_litter = file.name.startswith(".") or file.name.endswith(_NO_DATA) or file.parent.name == "__pycache__"
    return not is_litter and file.is_file()
