"""What a module must define to be a type of identifier, and what it may."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ibex.errors import UsageError

THINGS = ("thing", "book", "paper", "product", "chemical", "person")
JOURNAL = "journal"  # The name model takes it for a thing, and is offered only texts that may name a journal.
_REPEATS = 4096  # A page repeats an identifier in its text, links and data.
_BEFORE_MARK = 64  # How far a match may reach.
_REST_OF_WORD = re.compile(r'[^\s"]{0,420}')


def _always(_: str) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class IdType:
    name: str
    pattern: re.Pattern[str]
    normalize: Callable[[str], str | None]
    spec: str  # Loads this type again, on any worker.
    thing: str = "thing"  # What it identifies, which decides what a good name looks like.
    is_journal: bool = False
    is_checked: bool = True  # Whether a match is more than any number of the right length.
    has_own_shape: bool = False  # Whether so few other numbers match that one label does for a whole page.
    label: re.Pattern[str] | None = None  # What pages call it.
    implied: re.Pattern[str] | None = None  # Text that ends with a match, and does as well as its label.
    stands_alone: Callable[[str], bool] = _always  # Whether a match counts without its label.
    has_name: Callable[[str], bool] = _always
    # Hyperscan patterns, one of which ends within each match that stands alone. `~` is where tags may be,
    # and `~+` where one must.
    clues: Sequence[str] | None = None
    # A character in every match. Only the words that hold it are searched, which is far faster.
    mark: str | None = None
    source: str | None = None  # Of a type that was loaded from a file.
    file: str | None = None  # Of one that was imported.

    @classmethod
    def of(cls, module: Any, spec: str) -> "IdType":
        missing = [name for name in ("NAME", "PATTERN", "normalize") if not hasattr(module, name)]
        if missing:
            raise UsageError(f"{spec}: an identifier type must define {', '.join(missing)}")
        if not re.fullmatch(r"[a-z][a-z0-9_]*", str(module.NAME)):
            raise UsageError(f"{spec}: NAME must be lower-case letters, digits and _, not {module.NAME!r}")
        thing, label = getattr(module, "THING", "thing"), getattr(module, "LABEL", None)
        if thing not in (known := (*THINGS, JOURNAL)):
            raise UsageError(f"{spec}: THING must be one of {', '.join(known)}, not {thing!r}")
        clues = getattr(module, "CLUES", None)
        return cls(
            name=module.NAME,
            pattern=re.compile(module.PATTERN),
            normalize=lru_cache(_REPEATS)(module.normalize),
            spec=spec,
            thing="thing" if thing == JOURNAL else thing,
            is_journal=thing == JOURNAL,
            is_checked=getattr(module, "CHECKED", True),
            has_own_shape=getattr(module, "HAS_OWN_SHAPE", False),
            label=None if label is None else re.compile(label),
            implied=re.compile(module.IMPLIED) if hasattr(module, "IMPLIED") else None,
            stands_alone=getattr(module, "stands_alone", _always),
            has_name=getattr(module, "has_name", _always),
            clues=[clues] if isinstance(clues, str) else clues,
            mark=getattr(module, "MARK", None),
            file=getattr(module, "__file__", None),
        )

    @property
    def needs_label(self) -> bool:
        """Whether some of its matches count only under a label."""
        return self.stands_alone is not _always

    @property
    def is_always_named(self) -> bool:
        return self.has_name is _always

    def start_page(self) -> None:
        """Canonical forms are remembered for one page only."""
        self.normalize.cache_clear()  # type: ignore[attr-defined]

    def follows_label(self, before: str, spelling: str) -> bool:
        """Whether the characters before a match hold its label, or do as well."""
        return bool(self.label and self.label.search(before)) or self.is_implied(before + spelling)

    def is_implied(self, text: str, after: str = "") -> bool:
        """Of a text that ends with a match, and of what follows that."""
        found = self.implied and self.implied.search(text + after)
        return bool(found and (not after or found.end() == len(text)))

    def is_telling(self, match: re.Match[str]) -> bool:
        """Whether a check, a label or a link sets a match apart from any other number."""
        before = match.string[: match.start()]
        return self.is_checked or self.stands_alone(match[0]) or self.follows_label(before, match[0])

    def find(self, text: str) -> list[tuple[str, re.Match[str]]]:
        """Each valid identifier in a text, in canonical form, with its match."""
        search = self.pattern.search if self.mark is None else self._search_at_marks
        found, position, size = [], 0, len(text)
        while position < size and (match := search(text, position)):
            start, end = match.span()
            if canonical := self.normalize(match[0]):
                found.append((canonical, match))
            # An invalid match may overlap a valid one.
            position = end if canonical and end > start else start + 1
        return found

    def _search_at_marks(self, text: str, position: int) -> re.Match[str] | None:
        while (at := text.find(self.mark or "", position)) >= 0:
            first = max(position, at - _BEFORE_MARK)
            start = max(first, text.rfind(" ", first, at) + 1, text.rfind('"', first, at) + 1)
            end = _REST_OF_WORD.match(text, at).end() if start < at else at  # type: ignore[union-attr]
            if match := self.pattern.search(text, start, end):
                return match
            position = max(at + 1, end - _BEFORE_MARK)
        return None
