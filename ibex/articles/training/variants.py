"""Harder versions of a labelled page, for the kinds of page that labelled sets hold too few of."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.features import Evidence
from ibex.articles.body.measures import Measures
from ibex.articles.hints import TAG_HINTS
from ibex.articles.layout import Layout
from ibex.articles.reading import Reading
from ibex.learning.forest import Floats


def variants(
    reading: Reading, labels: Floats, random: np.random.Generator
) -> Iterator[tuple[Evidence, Floats]]:
    """The page with its article cut short, so that all else outweighs it; and perhaps with no class names."""
    body = np.flatnonzero(labels > 0.5)
    sizes = reading.measures.size[body].cumsum()
    cut = body[1:][sizes[:-1] > random.uniform(300, 1500)]
    if not len(cut) or reading.headline is None or reading.headline >= cut[0]:
        return
    kept = np.ones(len(labels), bool)
    kept[cut[0] : cut[-1] + 1] = False
    layout = _only(reading.layout, kept)
    if random.random() < 0.3:
        layout.boxes = [
            (parent, tag, TAG_HINTS.get(tag, 0), first, "") for parent, tag, _, first, _ in layout.boxes
        ]
    yield Evidence(Measures(layout), reading.headline), labels[kept]


def _only(layout: Layout, kept: NDArray[np.bool_]) -> Layout:
    moved = [0, *kept.cumsum().tolist()]
    return Layout(
        [block for block, keep in zip(layout.blocks, kept, strict=True) if keep],
        [(parent, tag, hints, moved[first], classes) for parent, tag, hints, first, classes in layout.boxes],
        [moved[end] for end in layout.ends],
    )
