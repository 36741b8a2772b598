"""Harder versions of a labelled page, for the kinds of page that labelled sets hold too few of."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from ibex.articles.body.features import Evidence
from ibex.articles.body.measures import Measures
from ibex.articles.hints import TAG_HINTS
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
    layout = replace(reading.layout, blocks=list(compress(reading.layout.blocks, kept)))
    if random.random() < 0.3:
        layout.boxes = [(parent, tag, TAG_HINTS.get(tag, 0), "") for parent, tag, _, _ in layout.boxes]
    yield Evidence(Measures(layout), reading.headline), labels[kept]
