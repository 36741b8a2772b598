"""Other versions of a labelled page, for the kinds of page that labelled sets hold too few of."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ibex.articles.declared import Declared
from ibex.articles.hints import TAG_HINTS
from ibex.articles.reading import Reading
from ibex.learning.forest import Floats
from ibex.web.model import Document


def cut_short(reading: Reading, labels: Floats, random: Generator) -> Iterator[tuple[Reading, Floats]]:
    """All else then outweighs the article. Perhaps it has no class names."""
    kept = _up_to(reading, labels, random.uniform(300, 1500))
    if not kept.all() and reading.headline is not None and reading.headline < kept.argmin():
        yield _only(reading, kept, has_names=random.random() >= 0.3), labels[kept]


def made_plain(reading: Reading, labels: Floats, is_article: bool, random: Generator) -> Reading:
    """As a small site would serve it: shorter, with few menus, and perhaps with no markup or class names."""
    page = reading.measures
    # Cut to its first post or teaser, any page would be a short article.
    kept = _up_to(reading, labels, np.exp(random.uniform(5.5 if is_article else 7.5, 9)))
    # Whole groups go, so that what stays keeps its shape.
    groups = page.groups[1]
    has_content = np.bincount(groups, labels > 0.5)[groups] > 0
    is_near = np.abs(page.place - (reading.headline or 0)) < 4
    kept &= has_content | is_near | (random.random(groups.max() + 1) < random.uniform(0, 0.4))[groups]
    kept[(labels > 0.5).argmax()] = True
    plain = _only(reading, kept, has_names=random.random() < 0.6)
    if random.random() < 0.7:
        url = reading.declared.url if random.random() < 0.5 else ""
        plain.declared = Declared(Document(b""), url)
        plain.declared.title = reading.declared.title
    plain.layout.images = int(plain.layout.images * kept.mean() * random.random())
    return plain


def _up_to(reading: Reading, labels: Floats, size: float) -> NDArray[np.bool_]:
    """Which blocks stay when the content ends after about `size` characters."""
    body = np.flatnonzero(labels > 0.5)
    cut = body[1:][reading.measures.size[body].cumsum()[:-1] > size]
    kept = np.ones(len(labels), bool)
    if len(cut):
        kept[cut[0] : cut[-1] + 1] = False
    return kept


def _only(reading: Reading, kept: NDArray[np.bool_], has_names: bool) -> Reading:
    layout = replace(reading.layout, blocks=list(compress(reading.layout.blocks, kept)))
    first, end = reading.measures.blocks_of([element for element, _ in layout.names])
    before = np.append(0, kept.cumsum())
    layout.names = list(compress(layout.names, (before[end] > before[first]) & has_names))
    if not has_names:
        layout.boxes = [(parent, tag, TAG_HINTS.get(tag, 0), "") for parent, tag, _, _ in layout.boxes]
    variant = copy(reading)
    variant.take(layout)
    return variant
