"""The chosen blocks, and their text with its breaks."""

import numpy as np

from ibex.articles.layout import Layout
from ibex.articles.reading import Located

KEEP_FROM = 0.3  # Below a half: a lost paragraph is worse than a stray one.
_HOPELESS = 0.05
_CELLS = ("td", "th")
_ITEMS = ("li", "dt", "dd", *_CELLS)
_OPENING = 60


def body_blocks(page: Located) -> list[int]:
    """The likely blocks, each once. A page with none keeps its likeliest."""
    measures = page.reading.measures
    likely = np.flatnonzero(page.chances >= min(max(page.chances.max() / 2, _HOPELESS), KEEP_FROM))
    seen: dict[str, tuple[int, str]] = {}
    kept = []
    for place, group in zip(likely.tolist(), measures.groups[0][likely].tolist(), strict=True):
        text, box, *_ = page.reading.layout.blocks[place]
        if len(text) > _OPENING and measures.box_tags[box] not in ("pre", *_CELLS):
            # Pages repeat their text in another box, for small screens or for machines. A refrain stays.
            first_group, first_text = seen.setdefault(text[:_OPENING], (group, text))
            if first_group != group and text.startswith(first_text):
                continue
        kept.append(place)
    return kept


def text_of_blocks(layout: Layout, places: list[int]) -> str:
    """A blank line between paragraphs, a line break between items, rows and lines, and a tab between cells."""
    parts: list[str] = []
    previous_box = previous_item = previous_row = 0
    for place in places:
        text, box, *_ = layout.blocks[place]
        item = _item_of(layout, box)
        row, tag, *_ = layout.boxes[item]
        cells_before = 0
        if tag in _CELLS and item != previous_item:
            cells_before = _cells_between(layout, previous_item if row == previous_row else row, item)
        if box == previous_box:
            parts.append("\n")
        elif not item or not previous_item or item == previous_item:
            parts.append("\n\n")
        else:
            parts.append("\t" if tag in _CELLS and row == previous_row else "\n")
        parts += ("\t" * cells_before, text)
        previous_box, previous_item, previous_row = box, item, row
    return "".join(parts[1:]).rstrip()


def _item_of(layout: Layout, box: int) -> int:
    """The list item or cell that the box is, or that wraps it closely; 0 for neither."""
    for _ in range(3):
        parent, tag, _hints, _first, _classes = layout.boxes[box]
        if tag in _ITEMS:
            return box
        box = parent
    return 0


def _cells_between(layout: Layout, after: int, cell: int) -> int:
    """Empty cells keep their place, so that columns stay aligned."""
    row = layout.boxes[cell][0]
    return sum(box[0] == row for box in layout.boxes[after + 1 : cell])
