"""The chosen blocks, and their text with its breaks."""

import html
from collections import Counter
from collections.abc import Iterable

import numpy as np

from ibex.articles.hints import HINT_NAMES
from ibex.articles.layout import Layout, lay_out
from ibex.articles.reading import Located
from ibex.web import parse_html

KEEP_FROM = 0.3  # Below a half: a lost paragraph is worse than a stray one.
_HOPELESS = 0.05
_INVISIBLE = HINT_NAMES.index("invisible")
_CONSENT = HINT_NAMES.index("consent")
_MAX_NOTICE = 1500  # Characters. More may be a privacy policy.
_CELLS = ("td", "th")
_ITEMS = ("li", "dt", "dd", *_CELLS)
_MAX_CELL_BLOCKS = 3
_OPENING = 60


def body_blocks(page: Located) -> list[int]:
    """The likely blocks, each once. A page with none keeps its likeliest."""
    measures = page.reading.measures
    evidence = page.reading.evidence
    # On a page with little else, the cookie notice is what looks most like an article.
    notice = evidence.hints[_CONSENT] >= 0
    chances = (
        page.chances * ~(notice & evidence.foreign)
        if measures.size[notice].sum() < _MAX_NOTICE
        else page.chances
    )
    is_likely = chances >= min(max(chances.max() / 2, _HOPELESS), KEEP_FROM)
    # Text that the markup hides goes, unless it is most of the article, which a script would then reveal.
    is_hidden = is_likely & (evidence.hints[_INVISIBLE] >= 0)
    if measures.size[is_hidden].sum() < measures.size[is_likely].sum() / 2:
        is_likely &= ~is_hidden
    likely = np.flatnonzero(is_likely)
    seen: dict[str, tuple[int, str]] = {}
    kept = []
    for place, group in zip(likely.tolist(), measures.groups[0][likely].tolist(), strict=True):
        text, box, _, _, _ = page.reading.layout.blocks[place]
        if len(text) > _OPENING and measures.box_tags[box] not in ("pre", *_CELLS):
            # Pages repeat their text in another box, for small screens or for machines. A refrain stays.
            first_group, first_text = seen.setdefault(text[:_OPENING], (group, text))
            if first_group != group and text.startswith(first_text):
                continue
        kept.append(place)
    return kept


def text_of_blocks(layout: Layout, places: Iterable[int]) -> str:
    """Blank lines between paragraphs, line breaks between items, rows and lines, and tabs between cells."""
    parts: list[str] = []
    columns: dict[int, int] = {}
    previous_box = previous_item = previous_row = -1
    for place in places:
        text, box, _, _, _ = layout.blocks[place]
        item = _item_of(layout, box)
        row, tag, _, _, _ = layout.boxes[item]
        is_next_cell = tag in _CELLS and item != previous_item
        if is_next_cell:
            columns = columns or _columns(layout)
        if is_next_cell and row == previous_row:
            parts += ("", "\t" * (columns[item] - columns.get(previous_item, 0)))
        else:
            is_line = box == previous_box or (item and previous_item > 0 and item != previous_item)
            parts += ("\n" if is_line else "\n\n", "\t" * columns[item] if is_next_cell else "")
        parts.append(text)
        previous_box, previous_item, previous_row = box, item, row
    return "".join(parts[1:]).rstrip()


def declared_body(page: Located) -> str:
    """The text that the markup carries, as pages do whose body a script puts in place."""
    body = next((item.get("articleBody") for item in page.reading.declared.articles), None)
    if not isinstance(body, str):
        return ""
    if "</" not in body:
        return html.unescape(body).encode(errors="replace").decode().strip()
    layout = lay_out(parse_html(body.encode(errors="replace")))
    return text_of_blocks(layout, range(len(layout.blocks)))


def _item_of(layout: Layout, box: int) -> int:
    """The list item or cell that the box is, or that wraps it closely; 0 for neither."""
    for _ in range(3):
        parent, tag, _, first, _ = layout.boxes[box]
        if tag in _ITEMS:
            # A cell with many blocks lays out the page, and is no part of a table of data.
            return box if tag not in _CELLS or layout.ends[box] - first <= _MAX_CELL_BLOCKS else 0
        box = parent
    return 0


def _columns(layout: Layout) -> dict[int, int]:
    """Each cell's place in its row, so that empty cells keep the columns aligned."""
    counts: Counter[int] = Counter()
    columns = {}
    for box, (row, tag, _, _, _) in enumerate(layout.boxes):
        if tag in _CELLS:
            columns[box] = counts[row]
            counts[row] += 1
    return columns
