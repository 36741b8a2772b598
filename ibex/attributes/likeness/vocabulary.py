"""A field's values beside the seeds', word by word. Only the best fields get this slow step."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from ibex.attributes.likeness.words import Phrases, both
from ibex.attributes.model import Profile
from ibex.web.lexicon import plain, word_list
from ibex.web.people import clean_person

_WORD = re.compile(r"[^\W_]+")
_READ = 60  # Characters of a value.
_FIELD_VALUES, _PROFILE_VALUES, _ALL_PROFILE_VALUES = 4, 12, 600  # The most that are compared in meaning.


class Vocabulary:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        most = min(_PROFILE_VALUES, max(3, _ALL_PROFILE_VALUES // len(profiles)))
        self._phrases, self._starts, self._sizes = _phrases([profile.values[:most] for profile in profiles])
        self._people = np.array([_share_of_people(profile.values) for profile in profiles])
        self._repetition = np.array([1 - profile.layout["variety"] for profile in profiles])
        # The numbers of the profiles, by each of their values, and by each run of words that starts one.
        self._by_value, self._by_opening = defaultdict(set), defaultdict(set)
        for number, profile in enumerate(profiles):
            for openings in filter(None, map(_openings, profile.values)):
                self._by_value[openings[-1]].add(number)
                for opening in openings:
                    self._by_opening[opening].add(number)

    def features(self, fields: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
        """Each is (fields, profiles). A field is given as its values."""
        distinct = [list(dict.fromkeys(values))[:_FIELD_VALUES] for values in fields]
        phrases, starts, sizes = _phrases(distinct)
        alike = both(*phrases.overlap(self._phrases))
        nearest = np.maximum.reduceat(alike, self._starts, axis=1)
        covered = np.maximum.reduceat(alike, starts)
        return {
            "near a known value": np.add.reduceat(nearest, starts) / sizes[:, None],
            "covers the known values": np.add.reduceat(covered, self._starts, axis=1) / self._sizes,
            "starts like a known category": np.sqrt(self._shared_openings(fields)) * self._repetition,
            "both name people": np.outer(list(map(_share_of_people, distinct)), self._people**2),
        }

    def _shared_openings(self, fields: Sequence[Sequence[str]]) -> np.ndarray:
        """The share of values that lengthen or shorten a known one, as "Budget, 2 stars" does "Budget"."""
        shares = np.zeros((len(fields), len(self._sizes)))
        for row, values in enumerate(fields):
            for openings in filter(None, map(_openings, values)):
                shorter = (self._by_value.get(opening, ()) for opening in openings)
                for number in set(chain(self._by_opening.get(openings[-1], ()), *shorter)):
                    shares[row, number] += 1 / len(values)
        return shares


def _phrases(groups: Sequence[Sequence[str]]) -> tuple[Phrases, np.ndarray, np.ndarray]:
    """The values of all groups, with the start and the size of each group."""
    sizes = np.array(list(map(len, groups)))
    return Phrases([value[:_READ] for group in groups for value in group]), np.cumsum(sizes) - sizes, sizes


def _openings(value: str) -> list[str]:
    """Its first word, its first two words, and so on."""
    return list(accumulate(f"{word} " for word in _WORD.findall(value[:_READ].lower())))


def _share_of_people(values: Sequence[str]) -> float:
    names = filter(None, map(clean_person, values))
    return sum(plain(name.split()[0]) in word_list("given") for name in names) / len(values)
