"""A model made ready for comparing: its profiles as arrays, built once for all sites."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ibex.attributes.likeness.content import Content
from ibex.attributes.likeness.vocabulary import Vocabulary
from ibex.attributes.likeness.words import Phrases, both, stems_near, stems_of
from ibex.attributes.model import LAYOUT_MEASURES, Model, Profile
from ibex.attributes.templates.kinds import KINDS, kind_of
from ibex.attributes.templates.locators import is_label
from ibex.support.memo import Memo
from ibex.web import letters

_KIND_NAMES = {"date": "date", "money": "price", "phone": "phone", "address": "website"}
_ABBREVIATION = re.compile(r"\b(?:([b-df-hj-np-tv-xz]{2,4})\b|([a-z]{2,5})\.)", re.IGNORECASE)
LOOSE = 0.4  # The least likeness between captions that means anything.
_FAR = 5.0  # The distance between attributes that no seed shows together.


def kinds_named(attribute: str) -> list[str]:
    """The kinds of value that an attribute's name suggests: "cost" suggests money."""
    near = Phrases([attribute]).overlap(Phrases(list(_KIND_NAMES.values())))[1][0]
    return [kind for kind, nearness in zip(_KIND_NAMES, near, strict=True) if nearness > 0.55]


class Knowledge:
    """Arrays have a row for each attribute, or for each profile, with those of one attribute together."""

    def __init__(self, model: Model) -> None:
        self.model, self.attributes = model, model.attributes
        groups = [
            [seed.profiles[name] for seed in model.seeds if name in seed.profiles] for name in self.attributes
        ]
        profiles = [profile for group in groups for profile in group]
        self._sizes = np.array(list(map(len, groups)))
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.may_match = Memo(self._may_match, 1 << 12).__getitem__  # Most sites have "Home" and "Share".
        self._prepare_context(groups)
        self._prepare_content(groups, profiles)
        self.vocabulary = Vocabulary(profiles)
        self.layout = {name: np.array([p.layout[name] for p in profiles]) for name in LAYOUT_MEASURES}
        self.joins = bool(self.layout["joined"].any())
        self.several = [any(profile.several for profile in group) for group in groups]
        self.distances = np.array([[_distance(group, name) for name in self.attributes] for group in groups])
        self.twins = np.array(
            [[any(name in p.twins for p in group) for name in self.attributes] for group in groups]
        )

    def _prepare_context(self, groups: Sequence[Sequence[Profile]]) -> None:
        labels = [[label for profile in group for label in profile.labels] for group in groups]
        self.names = Phrases(self.attributes)
        self.name_meaning = self.names.meanings()
        self.labels, self.label_starts = _grouped(labels)
        self.captioned = np.array(list(map(bool, labels)))
        self.captions = [label for group in labels for label in group]
        self.hints, self.hint_starts = _grouped(
            [[hint for p in group for hint in p.hints] for group in groups]
        )
        self.other_labels = _grouped([[label for seed in self.model.seeds for label in seed.other_labels]])[0]
        self.other_captions = {
            letters(x) for seed in self.model.seeds for x in seed.other_labels if is_label(x)
        }
        spoken = [name.replace("_", " ") for name in self.attributes] + [x for group in labels for x in group]
        self._by_initial = defaultdict(list)
        for word in dict.fromkeys(re.findall(r"\w+", " ".join(spoken))):
            self._by_initial[word[0].lower()].append(word)
        self.familiar = {spelling for text in spoken for spelling in (text, text.title(), text.capitalize())}

    def _prepare_content(self, groups: Sequence[Sequence[Profile]], profiles: Sequence[Profile]) -> None:
        self.content = Content([profile.values for profile in profiles])
        self.others = Content(
            [values for seed in self.model.seeds for values in seed.other_values] or [["-"]]
        )
        self.values = [{value.lower() for profile in group for value in profile.values} for group in groups]
        self.all_values = set().union(*self.values)
        self.longest = max(200, 3 * max(len(value) for profile in profiles for value in profile.values))
        self.familiar |= {value for profile in profiles for value in profile.values}
        # Words that many values of an attribute have, such as a unit, and that other fields mostly lack.
        rows = np.unique(self.content.word_rows)
        shares = self.content.word_shares(rows)
        telling = (shares.max(axis=0, initial=0) >= 0.2) & (
            (self.others.word_shares(rows) > 0).mean(axis=0) < 0.1
        )
        self.word_rows, self.word_shares = rows[telling], (shares * (shares >= 0.2))[:, telling]
        self.usual_words = set(rows[telling & (shares.max(axis=0, initial=0) >= 0.3)].tolist())
        named = [kinds_named(name) for name in self.attributes]
        self.named_kinds = np.array([[kind in kinds for kind in KINDS] for kinds in named])
        self.kinds = sorted({kind_of(profile.values) for profile in profiles}.union(*named) - {""})

    @cached_property
    def _caption_stems(self) -> set[str]:
        return stems_near([*self.attributes, *self.captions], LOOSE)

    def _may_match(self, caption: str) -> bool:
        """False if the caption is not even loosely like an attribute's. Ten times quicker than comparing."""
        return not self._caption_stems.isdisjoint(stems_of(self.spelt_out(caption)))

    def caption_likeness(self, captions: Phrases) -> tuple[np.ndarray, np.ndarray]:
        """For each caption and attribute: how like it is to the name, and to the seeds' nearest caption."""
        to_labels = np.maximum.reduceat(both(*captions.overlap(self.labels)), self.label_starts, axis=1)
        return both(*captions.overlap(self.names)), to_labels

    def spelt_out(self, label: str) -> str:
        """The label with "Wt" or "Pub." replaced by the word of ours that it stands for."""

        def expand(short: re.Match[str]) -> str:
            words = self._by_initial.get(short[0][0].lower(), ())
            if short[1]:
                return next((word for word in words if _holds_in_order(word, short[1])), short[0])
            return next((word for word in words if word.lower().startswith(short[2].lower())), short[0])

        return _ABBREVIATION.sub(expand, label) if 0 < len(label) < 16 else label

    def pool(self, by_profile: np.ndarray) -> np.ndarray:
        """One column an attribute: half the likeness to its nearest seed, and half to all of them."""
        if len(self._sizes) == by_profile.shape[1]:
            return by_profile
        mean = np.add.reduceat(by_profile, self._starts, axis=1) / self._sizes
        return (mean + np.maximum.reduceat(by_profile, self._starts, axis=1)) / 2


def _holds_in_order(word: str, consonants: str) -> bool:
    rest = iter(word.lower())
    return all(letter in rest for letter in consonants.lower())


def _distance(profiles: Sequence[Profile], other: str) -> float:
    return float(
        np.mean([profile.distances[other] for profile in profiles if other in profile.distances] or [_FAR])
    )


def _grouped(groups: Sequence[Sequence[str]]) -> tuple[Phrases, np.ndarray]:
    groups = [list(dict.fromkeys(group)) or [""] for group in groups]
    return Phrases([text for group in groups for text in group]), np.cumsum([0, *map(len, groups)])[:-1]
