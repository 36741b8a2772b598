"""How like each attribute of the seeds each field of a site is, by context, content and layout."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ibex.attributes.likeness.content import Content
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.words import Phrases, both
from ibex.attributes.templates.fields import Field, Layout

_TAG = re.compile(r"(?:^| )[^ .]*")


@lru_cache(maxsize=1 << 12)
def hint_of(neighbourhood: str) -> str:
    """The class names of a neighbourhood, without its tags."""
    return _TAG.sub(" ", neighbourhood).strip()


def likeness(
    known: Knowledge, fields: Sequence[Field], hints: Sequence[str], layout: Layout, content: Content
) -> dict[str, np.ndarray]:
    """Features that broadcast to (fields, attributes). Each is signed so that more is better."""
    features = {
        **_context(known, fields, hints, layout),
        **_content(known, fields, content),
        **_layout(known, layout),
    }
    # One word can label different things, so a label counts for more when the values fit too.
    fits = np.maximum(features["shape"] + features["meaning"] + features["length"] / 3, 0) / 2
    return features | {"label and values match": features["label matches"] * fits}


def _context(
    known: Knowledge, fields: Sequence[Field], hints: Sequence[str], layout: Layout
) -> dict[str, np.ndarray]:
    labels, classes = Phrases([known.spelt_out(field.label) for field in fields]), Phrases(hints)
    firm = layout.measures["firm_label"][:, None]

    def best(by_phrase: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(by_phrase, starts, axis=1)

    in_name = labels.overlap(known.names)[0]
    as_name, as_label = known.caption_likeness(labels)
    match = np.maximum(as_name, as_label)
    as_other = both(*labels.overlap(known.other_labels)).max(axis=1, keepdims=True)
    class_in_name, class_of_name = classes.overlap(known.names)
    class_of_label = best(classes.overlap(known.labels)[1], known.label_starts)
    return {
        "label matches": firm * match,
        "label matches exactly": firm * match**4,
        "label is the name": firm * as_name,
        "label is the seed's": firm * as_label,
        "label lies within the name": firm * in_name,
        "label is a class of the seed": firm * best(labels.overlap(known.hints)[0], known.hint_starts),
        "label is unrelated": -(firm**4) * np.maximum(1 - 3 * match, 0),
        "label is of something else": -(firm**2)
        * as_other**4
        * np.clip(3 * (as_other - np.maximum(match, in_name)), 0, 1),
        "label is of another attribute": -firm * (match.max(axis=1, keepdims=True) - match),
        "has a label": firm**4,
        "class holds the name": np.maximum(class_of_name, class_of_label),
        "class is the name": both(class_in_name, class_of_name),
        "class is the seed's": best(both(*classes.overlap(known.hints)), known.hint_starts),
    }


def _content(known: Knowledge, fields: Sequence[Field], ours: Content) -> dict[str, np.ndarray]:
    theirs = known.content
    alike = ours.compare(theirs)
    shares = ours.word_shares(known.word_rows)
    common = np.sqrt(shares) @ np.sqrt(known.word_shares).T
    words = np.bincount(ours.word_owners, minlength=len(fields)) / ours.sizes
    length_gap = np.abs(ours.length[:, None] - theirs.length)
    shape, spelling = ours.shape @ theirs.shape.T, 1 - alike.quantity  # How much the spelling counts.
    as_other = (ours.meaning @ known.others.meaning.T * 2 + ours.shape @ known.others.shape.T).max(
        axis=1, keepdims=True
    )
    by_profile = {
        "like another field of the seed": -np.maximum(as_other - 2 * alike.words - shape - 0.3, 0) * spelling,
        "meaning": alike.meaning,
        "usual words": np.minimum(common / np.sqrt(np.maximum(words, 1))[:, None], 1),
        "shape": np.maximum(shape, 0.8 * alike.quantity),
        "characters": -np.sqrt(np.maximum(2 - 2 * ours.mix @ theirs.mix.T, 0)) * spelling,
        "length": -np.minimum(length_gap, 3) * spelling,
        "evenness": -np.maximum(ours.length_spread[:, None] - theirs.length_spread, 0),
        "magnitude": alike.magnitude,
        "same kind": alike.kind,
        "other kind": -ours.kinds @ (theirs.kinds < 0.1).T,
    }
    seen_before = np.zeros((len(fields), len(known.values)))
    for index, field in enumerate(fields):
        if not known.all_values.isdisjoint(values := set(map(str.lower, field.values))):
            seen_before[index] = [len(values & seen) / len(values) for seen in known.values]
    return {
        **{name: known.pool(feature) for name, feature in by_profile.items()},
        "known values": np.sqrt(seen_before),
        "kind fits the name": ours.kinds @ known.named_kinds.T,
        "meaning fits the name": np.maximum(ours.meaning @ known.name_meaning.T, 0),
    }


def _layout(known: Knowledge, layout: Layout) -> dict[str, np.ndarray]:
    ours, theirs = {name: measure[:, None] for name, measure in layout.measures.items()}, known.layout
    by_profile = {
        "both in the title": ours["in_title"] * theirs["in_title"],
        "title alike": -np.abs(ours["leads_title"] - theirs["leads_title"]),
        "both h1": ours["h1"] * np.maximum(theirs["h1"], theirs["headline"]),
        "both headings": np.maximum(ours["h1"], ours["heading"])
        * np.maximum(theirs["h1"], theirs["heading"]),
        "both the headline": ours["headline"] * theirs["headline"],
        "only one the headline": -ours["headline"] * (1 - theirs["headline"]),
        "link alike": -np.abs(ours["link"] - theirs["link"]),
        "variety alike": -np.abs(ours["variety"] - theirs["variety"]),
        "never varies": -1.0 * (ours["variety"] == 0) * np.sqrt(theirs["variety"]),
        "joined alike": -np.abs(ours["joined"] - theirs["joined"]),
    }
    return {
        **{name: known.pool(feature) for name, feature in by_profile.items()},
        "in the title": ours["in_title"],
        "copies": ours["copies"],
        "early": -ours["depth"],
        "near the headline": -ours["from_headline"] / 4 * (1 - ours["markup"]) - ours["markup"] / 2,
        "coverage": np.log(ours["coverage"]),
        "one of many": -ours["repeats"] / 2,
        "in a list of varying length": -ours["unevenness"] * 1.5,
        "not the first": -ours["later"],
        "part of a node": -ours["part"],
        "bold": ours["bold"],
        "struck out": -ours["struck"],
        "in navigation": -ours["chrome"],
        "is the title tag": -ours["title"],
    }
