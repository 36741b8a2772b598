"""What a Python file says, without its comments, docstrings and layout."""

import ast
import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson
from xxhash import xxh3_128_hexdigest


class Syntax(NamedTuple):
    digest: str
    imported: dict[str, str]  # What each imported name stands for. A relative one starts with its dots.
    uses: list[str]  # Dotted names, as far as the code spells them: `ibex.articles.Extractor`.


def syntax_of(file: Path) -> Syntax:
    """Parsing all of a job's modules would slow every start, so results are kept under the source's hash."""
    source = file.read_bytes()
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "ibex", "syntax")
    is_package = file.name == "__init__.py"
    kept = folder / xxh3_128_hexdigest(_own_source() + bytes([is_package]) + source)
    with suppress(OSError, ValueError):  # One that was cut short is no JSON.
        return Syntax(*orjson.loads(kept.read_bytes()))
    syntax = _parse(source, is_package)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(orjson.dumps(tuple(syntax)))
    return syntax


@cache
def _own_source() -> bytes:
    return Path(__file__).read_bytes()


def _parse(source: bytes, is_package: bool) -> Syntax:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return Syntax(xxh3_128_hexdigest(source), {}, [])
    # A package's lazy names are imported for type checkers only, and are used all the same.
    walk = _Walk(keeps_docstrings=b"__doc__" in source, keeps_type_imports=is_package)
    walk.add(tree)
    uses = set()
    for name, bound, loaded in walk.imports:
        chains = [chain for chain in walk.chains if chain[0] == name]
        uses |= {".".join([bound, *chain[1:]]) for chain in chains} or {loaded}
    imported = {name: bound for name, bound, _ in walk.imports}
    return Syntax(xxh3_128_hexdigest(" ".join(walk.words).encode()), imported, sorted(uses))


class _Walk:
    """Spells a tree out. Unlike `ast.dump`, it leaves out the empty fields that each Python version adds."""

    def __init__(self, keeps_docstrings: bool, keeps_type_imports: bool) -> None:
        self._keeps_docstrings, self._keeps_type_imports = keeps_docstrings, keeps_type_imports
        self.words: list[str] = []
        self.imports: list[tuple[str, str, str]] = []  # A name, what it stands for, and what was loaded.
        self.chains: set[tuple[str, ...]] = set()

    def add(self, node: object) -> None:
        if isinstance(node, list):
            for each in node:
                self.add(each)
        elif not isinstance(node, ast.AST):
            self.words.append(ascii(node))
        elif isinstance(node, ast.Constant):
            self.words.append(f"Constant {node.value!a}")
        elif chain := _chain(node):
            self.chains.add(chain)
            self.words.append(".".join(chain))
        elif not self._is_idle(node):
            self._note_imports(node)
            self.words.append(f"{type(node).__name__}(")
            for field, value in ast.iter_fields(node):
                before = len(self.words)
                if value is not None:
                    self.add(value)
                if len(self.words) > before:
                    self.words.append(f"={field}")
            self.words.append(")")

    def _is_idle(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Expr):
            return isinstance(node.value, ast.Constant) and not self._keeps_docstrings
        if isinstance(node, ast.If) and not node.orelse:
            return _chain(node.test)[-1:] == ("TYPE_CHECKING",) and not self._keeps_type_imports
        return False

    def _note_imports(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for each in node.names:
                top = each.name.partition(".")[0]
                self.imports.append((each.asname or top, each.name if each.asname else top, each.name))
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            for each in node.names:
                self.imports.append((each.asname or each.name, start + each.name, start + each.name))


def _chain(node: ast.AST) -> tuple[str, ...]:
    """The parts of `a.b.c`, and none for any other node."""
    if isinstance(node, ast.Attribute):
        return (*start, node.attr) if (start := _chain(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()
