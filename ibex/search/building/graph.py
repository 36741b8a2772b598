"""The second pass: turn links into incoming anchor text, importance, and each page's neighbours."""

from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibex.search.building.collection import RELEASE_EVERY, REPLACED, Collection
from ibex.search.store.records import Records, RecordWriter
from ibex.web.opic import opic

MOST_ANCHORS = 30
# A menu repeats one text on every page of a site. A few of those say as much as all.
MOST_REPEATS = 3


def write_graph(collection: Collection, place: Path) -> NDArray[np.float64]:
    """Returns each page's OPIC score, in multiples of that of a page with no links to it."""
    shown_as, links = collection.shown_as, Records(place / "links.json")
    anchors: dict[int, list[str]] = defaultdict(list)
    sources, targets = array("i"), array("i")
    for number in links.filled():
        if (source := shown_as[number]) == REPLACED:
            continue
        linked = set()
        for key, text in links[number]:
            if (found := collection.target(key)) is not None and (target := shown_as[found]) != source:
                linked.add(target)
                if text and len(texts := anchors[target]) < MOST_ANCHORS and texts.count(text) < MOST_REPEATS:
                    texts.append(text)
        if source == number:  # The links of a copy are no further votes.
            sources.extend([source] * len(linked))
            targets.extend(sorted(linked))
        if number % RELEASE_EVERY == 0:
            links.release()
    with RecordWriter(place / "incoming.json") as incoming:
        for number in range(len(shown_as)):
            is_known = number in anchors or number in collection.copies
            incoming.add(is_known and (anchors.get(number, ()), collection.copies.get(number, ())))
    edges = np.asarray(sources), np.asarray(targets)
    np.save(place / "link_starts.npy", np.searchsorted(edges[0], np.arange(len(shown_as) + 1)))
    np.save(place / "link_targets.npy", edges[1])
    np.save(place / "links_in.npy", np.bincount(edges[1], minlength=len(shown_as)).astype(np.int32))
    scores = opic(len(shown_as), [edges]) if len(sources) else np.ones(len(shown_as))
    return scores / scores.min()
