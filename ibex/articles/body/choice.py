"""Which blocks are the content, given the chance of each."""

from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.measures import Measures, running
from ibex.articles.hints import HINT_NAMES
from ibex.articles.reading import Located, Reading
from ibex.learning.forest import Floats

KEEP_FROM = 0.3  # Below a half: a lost paragraph is worse than a stray one.
_HOPELESS, _SURE = 0.05, 0.75
_LEAST_SIZE = 35  # Characters. Less is the notice of a page that a script fills.
_INVISIBLE = HINT_NAMES.index("invisible")
_CONSENT = HINT_NAMES.index("consent")
_MAX_NOTICE = 1500  # Characters. More may be a privacy policy.
_OPENING, _LARGEST_CELL = 60, 300
_MOSTLY, _LEAST_CELLS = 0.6, 4
_ASIDE = ("side", "widget")
_INTRODUCTION = 3  # Blocks before a table.
_HEAD = 5  # Its first blocks: a caption or a title may stand above the header.


def article_blocks(page: Located) -> list[int]:
    """The likely blocks, each once. A page with none keeps its likeliest."""
    size, chances = page.reading.measures.size, _without_notices(page)
    is_likely = chances >= min(max(chances.max() / 2, _HOPELESS), KEEP_FROM)
    # Text that the markup hides goes, unless it is most of the article, which a script would then reveal.
    is_hidden = is_likely & (page.reading.evidence.hints[_INVISIBLE] >= 0)
    if size[is_hidden].sum() < size[is_likely].sum() / 2:
        is_likely &= ~is_hidden
    return _each_once(page, _with_whole_tables(page, is_likely))


def other_blocks(page: Located, may_repeat: bool) -> list[int]:
    """The likeliest blocks, as many as give the best balance of precision and recall to be expected."""
    size, chances = page.reading.measures.size, _without_notices(page)
    order = np.argsort(-chances)
    found, taken = (chances * size)[order].cumsum(), size[order].cumsum()
    loads_files = any(map(page.reading.document.blocks.data.get, ("script", "link")))
    if loads_files and found[-1] < _LEAST_SIZE and chances.max() < _SURE:
        return []
    is_chosen = _with_whole_tables(page, chances >= chances[order[(found / (taken + found[-1])).argmax()]])
    return is_chosen.nonzero()[0].tolist() if may_repeat else _each_once(page, is_chosen)


def _without_notices(page: Located) -> Floats:
    """On a page with little else, the cookie notice is what looks most like content."""
    evidence = page.reading.evidence
    notice = evidence.hints[_CONSENT] >= 0
    is_short = page.reading.measures.size[notice].sum() < _MAX_NOTICE
    return page.chances * ~(notice & evidence.foreign) if is_short else page.chances


def _with_whole_tables(page: Located, is_chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A table of data in the content has all its rows, and a definition has its term."""
    measures, evidence, whole = page.reading.measures, page.reading.evidence, is_chosen.copy()
    tags = measures.box_tags
    if "table" not in tags and "dt" not in tags:
        return whole
    is_mostly = measures.in_boxes(running(measures.size * is_chosen)) > _MOSTLY * measures.box_size
    for box in [box for box, tag in enumerate(tags) if tag in ("table", "dd") and measures.span[box]]:
        first, end = measures.box_first[box], measures.box_end[box]
        if tags[box] == "dd":
            while is_mostly[box] and first and tags[measures.box[first - 1]] == "dt" and not whole[first - 1]:
                whole[first := first - 1] = True
            continue
        is_small = measures.size[first:end].max() < _LARGEST_CELL
        if measures.span[box] >= _LEAST_CELLS and _has_header(measures, box, is_small):
            belongs = is_mostly[box] or _is_introduced(page.reading, is_chosen, first)
        else:  # With no header, it may only lay out the page.
            belongs = is_mostly[box] and is_small
        if belongs:
            whole[first:end] |= evidence.hints[_INVISIBLE, first:end] < 0
    return whole


def _is_introduced(page: Reading, is_chosen: NDArray[np.bool_], first: int) -> bool:
    """Whether content stands just before the block, and in the same part of the page."""
    before = [block for block in range(max(first - _INTRODUCTION, 0), first) if is_chosen[block]]
    if not before or page.evidence.foreign[first]:
        return False
    return all(page.is_within(before[-1], hint) for hint in _ASIDE if page.is_within(first, hint))


def _has_header(page: Measures, table: int, may_be_bold: bool) -> bool:
    """Over two columns or more. A box of links has one heading, or one in each row."""
    first, tags = page.box_first[table], page.box_tags
    last = page.box[first : page.box_end[table]][:_HEAD].max()
    opening = takewhile(lambda box: tags[box] != "table", range(table + 1, last + 1))
    rows = [page.box_parent[box] for box in opening if tags[box] == "th"]
    return len(set(rows)) < len(rows) or (may_be_bold and page.bold[first : first + 2].min() > 0.9)


def _each_once(page: Located, is_chosen: NDArray[np.bool_]) -> list[int]:
    """Pages repeat their text in another box, for small screens or for machines. A refrain stays."""
    measures, chosen = page.reading.measures, is_chosen.nonzero()[0]
    seen: dict[str, tuple[int, str]] = {}
    kept = []
    for place, group in zip(chosen.tolist(), measures.groups[0][chosen].tolist(), strict=True):
        text = measures.texts[place]
        if len(text) > _OPENING and measures.box_tags[measures.box[place]] not in ("pre", "td", "th", "dt"):
            first_group, first_text = seen.setdefault(text[:_OPENING], (group, text))
            if first_group != group and text.startswith(first_text):
                continue
        kept.append(place)
    return kept
