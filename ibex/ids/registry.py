"""Find types by name, by entry point, or by the path of a user's file."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

from ibex.errors import UsageError
from ibex.ids.protocol import IdType

BUILT_IN = ("isbn", "gtin", "cas", "doi", "email")
# Built in too, but harvested only on request. A user's type of the same name outranks one.
OPTIONAL = ("issn", "orcid", "pmid", "arxiv")
ALL = "all"
ENTRY_POINTS = "ibex.ids"


def load_types(specs: str | Iterable[str] | None = None) -> dict[str, IdType]:
    """Load each name or `.py` path. With none given: the default types, and those of installed packages.
    "all" stands for these and the optional ones."""
    if specs is None:
        specs = [*BUILT_IN, *_installed()]
    elif isinstance(specs, str):
        specs = specs.split(",")
    given = list(filter(None, (str(spec).strip() for spec in specs)))
    named = [spec for spec in given if spec.lower() != ALL]
    wants_all = len(named) < len(given)
    types: dict[str, IdType] = {}
    for spec in [*BUILT_IN, *_installed(), *named] if wants_all else named:
        loaded = _load(spec)
        if types.setdefault(loaded.name, loaded).spec != loaded.spec:
            raise UsageError(f"{spec}: another type is already called {loaded.name}")
    if wants_all:
        types |= {name: _load(name) for name in OPTIONAL if name not in types}
    if not types:
        known = ", ".join([*BUILT_IN, *OPTIONAL])
        raise UsageError(f"no identifier type was given; the built-in ones are {known}")
    return types


def installed_types(names: Collection[str]) -> dict[str, IdType]:
    """Those of the named types that are built in or installed. It never runs a file, so the names may come
    from a stranger's harvest."""
    return {name: kind for name, kind in load_types(ALL).items() if name in names}


def readings(
    text: str, types: Mapping[str, IdType], expected: Collection[str] | None = None
) -> list[tuple[str, str]]:
    """Each (type, canonical ID) that a text can be read as, whatever its spelling.

    Any number might be a PMID. So a type without a check needs its label or link, unless the match is the
    whole text and the type is among those `expected` (default: all).
    """
    found: list[tuple[str, str]] = []
    for kind in types.values():
        ids = [
            canonical
            for canonical, match in kind.find(text) or kind.find(unquote(text))
            if kind.is_telling(match)
            or (match[0] == text.strip() and (expected is None or kind.name in expected))
        ]
        found += [(kind.name, canonical) for canonical in ids[:1]]
    return found


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.module for point in entry_points(group=ENTRY_POINTS)}


def _load(spec: str) -> IdType:
    name = spec.lower()
    installed = {} if name in BUILT_IN else _installed()
    if name in OPTIONAL and name in installed:
        spec = name
    elif name in (*BUILT_IN, *OPTIONAL) and spec not in installed:
        return IdType.of(import_module(f"ibex.ids.{name}"), name)
    if spec not in installed and not spec.endswith(".py"):
        known = ", ".join(dict.fromkeys([*BUILT_IN, *OPTIONAL, *installed, ALL]))
        raise UsageError(f"unknown identifier type {spec!r}: choose from {known}, or give a .py file")
    with _blamed_on(spec):
        if spec in installed:
            return IdType.of(import_module(installed[spec]), spec)
        path = Path(spec).resolve()
        return load_source(str(path), path.read_text(encoding="utf-8-sig"))


def load_source(spec: str, source: str) -> IdType:
    """Load a user's file from its text, which is what workers are sent: they may not see the file."""
    module = sys.modules[spec] = ModuleType(spec)  # Dataclasses look their module up.
    with _blamed_on(spec):
        exec(compile(source, spec, "exec"), vars(module))
        return replace(IdType.of(module, spec), source=source)


@contextmanager
def _blamed_on(spec: str) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{spec}: cannot load this type: {type(error).__name__}: {error}") from error
