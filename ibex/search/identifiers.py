"""The IDs in a query. They are recognised with or without a harvest, and never searched piece by piece."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from ibex.search.entities import Entities
from ibex.search.store.postings import Postings
from ibex.search.text.words import term_of, words

if TYPE_CHECKING:
    from ibex.ids import IdType

# Without a harvest, most queries need not wait for the types to load.
_MAY_HOLD_ID = re.compile(r"\d(?:\D?\d){4}|@")
# A shorter number passes a check digit by chance, and is an ID only if the harvest knows it.
_SHORTEST_BARE_NUMBER = 10
_MOST_GROUPS = 5  # Of digits, as in 978-0-261-10236-1.
_LONGEST_PADDING = 6


@dataclass(frozen=True)
class AskedId:
    key: str  # Its type, a space, and its canonical form.
    is_harvested: bool
    phrases: Sequence[str]  # How the pages of the index spell one that is not.


class _Reading(NamedTuple):
    key: str
    spelling: str
    chunks: range  # Those of the query that it stands in.


class IdReader:
    def __init__(
        self, entities: Entities | None, harvested: Sequence[str], postings: Postings, tags: Sequence[str]
    ) -> None:
        self._entities, self._harvested, self._postings, self._tags = entities, harvested, postings, tags

    @cached_property
    def _types(self) -> Mapping[str, "IdType"]:
        from ibex.ids import installed_types, load_types

        return load_types() | installed_types(self._harvested)

    def split(self, text: str) -> tuple[list[AskedId], str]:
        """The IDs, and the rest of the text without them and their labels."""
        if not (self._entities or _MAY_HOLD_ID.search(text)):
            return [], text
        chunks = text.split()
        found: dict[str, AskedId] = {}
        taken: set[int] = set()
        # Where readings overlap, those that the harvest knows win, and else the longest.
        readings = sorted(
            self._readings(chunks), key=lambda each: (not self._has(each.key), -len(each.spelling), each.key)
        )
        for key, spelling, places in readings:
            is_harvested = self._has(key)
            if is_harvested or (taken.isdisjoint(places) and not _is_short_number(spelling)):
                taken.update(places)
                found[key] = AskedId(key, is_harvested, () if is_harvested else self._phrases(key, spelling))
        if not found:
            return [], text
        kinds = {key.partition(" ")[0] for key in found}
        rest = [
            chunk for n, chunk in enumerate(chunks) if n not in taken and not self._is_label(chunk, kinds)
        ]
        starts = {each.key: each.chunks.start for each in readings}
        return [found[key] for key in sorted(found, key=starts.__getitem__)], " ".join(rest)

    def spotter(self, keys: Collection[str]) -> Callable[[str], dict[str, list[str]]]:
        """A function from a text to those of its chunks that spell any of the keys, and which."""
        from ibex.ids import readings

        # Reading is slow, and every spelling shares the characters before the check digit.
        ends = {key.partition(" ")[2].replace("-", "")[-5:-1].lower() for key in keys}

        def keys_in(text: str) -> dict[str, list[str]]:
            bare = text.replace("-", "").lower()
            if not (present := [end for end in ends if end in bare]):
                return {}
            telling = re.compile("|".join(map(re.escape, present)))
            chunks = set(compress(text.split(" "), map(telling.search, bare.split(" "))))
            return {
                chunk: [key for key in map(" ".join, readings(chunk, self._types)) if key in keys]
                for chunk in chunks
            }

        return keys_in

    def _readings(self, chunks: Sequence[str]) -> Iterator[_Reading]:
        # An ID may have spaces in it, and yet two IDs side by side must not be read as one.
        parts = {(" ".join(chunks), range(len(chunks)))}
        parts |= {
            (part, range(n, n + 1)) for n, chunk in enumerate(chunks) for part in (chunk, unquote(chunk))
        }
        for part, places in parts:
            for kind in self._types.values():
                for canonical, match in kind.find(part):
                    first, last = (part.count(" ", 0, end) for end in match.span())
                    yield _Reading(f"{kind.name} {canonical}", match[0], places[first : last + 1] or places)
            # The IDs of a type that is not installed here are found in their stored form only.
            for name in self._harvested:
                if name not in self._types and self._has(key := f"{name} {part}"):
                    yield _Reading(key, part, places)

    def _has(self, key: str) -> bool:
        return self._entities is not None and self._entities.has(key)

    def _is_label(self, chunk: str, kinds: Collection[str]) -> bool:
        labels = [self._types[kind].label for kind in kinds if kind in self._types]
        return chunk.lower().strip(":") in kinds or any(label and label.match(chunk) for label in labels)

    def _phrases(self, key: str, spelling: str) -> list[str]:
        name, _, canonical = key.partition(" ")
        runs = {tuple(words(spelling)), tuple(words(canonical))} - {()}
        numbers = _numbers(self._types[name], canonical)
        found = set()
        for tag in self._tags:
            found |= {" ".join(term_of(word, tag) for word in run) for run in runs}
            found |= {phrase for number in numbers for phrase in self._groupings(number, tag, [])}
        return sorted(filter(self._postings.pages_with, found))

    def _groupings(self, digits: str, tag: str, before: list[str]) -> Iterator[str]:
        """The ways in which pages cut a number into groups. One that no page starts is not followed up."""
        for size in range(1 if len(before) + 1 < _MOST_GROUPS else len(digits), len(digits) + 1):
            run = [*before, term_of(digits[:size], tag)]
            if self._postings.pages_with(" ".join(run)):
                yield from self._groupings(digits[size:], tag, run) if digits[size:] else [" ".join(run)]


def _is_short_number(spelling: str) -> bool:
    return spelling.isdigit() and len(spelling) < _SHORTEST_BARE_NUMBER


def _numbers(kind: "IdType", canonical: str) -> list[str]:
    """The forms of an ID that is one number: with or without its prefix or padding, as its type allows."""
    if not canonical.isdigit():
        return []
    forms = [canonical[start:-1] + check for start in range(_LONGEST_PADDING + 1) for check in "0123456789X"]
    return [
        form.lower() for form in forms if kind.pattern.fullmatch(form) and kind.normalize(form) == canonical
    ]
