"""Quick tests that rule out a page, or a field far from the headline, before the full comparison."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count, islice

import numpy as np

from ibex.attributes.likeness.content import Content
from ibex.attributes.likeness.features import hint_of
from ibex.attributes.likeness.knowledge import LOOSE, Knowledge
from ibex.attributes.likeness.words import Phrases, phrase, row_of
from ibex.attributes.model import Seed
from ibex.attributes.templates.columns import Column, Grid
from ibex.attributes.templates.locators import MAX_LABEL_LENGTH, is_label, label_key, prefix_key
from ibex.attributes.templates.nodes import CHROME, H1, LINK, MARKUP, PageNodes
from ibex.attributes.templates.values import captions_in
from ibex.web import letters

_EXACT, _MATCH, _HINT = 0.95, 0.6, 0.3  # Degrees of likeness between captions.
_SENTENCE, _PROSE = 100, 500  # Characters.
_WORD = re.compile(r"[^\W\d_]{4,}")
_BETWEEN_FIELDS = re.compile(r" [|•·] |: ")
_NEAREST = 80  # Columns round the headline that are compared whatever their caption.
_NEAR_HEADLINE, _LONGEST_VALUE = 25, 150  # Nodes, and characters.
_LEAST_EVIDENCE = 0.46
# Any article has one of these.
_BYLINE = "by author written von par por date published publication posted updated last"


def may_be_relevant(page: PageNodes, known: Knowledge, is_alone: bool) -> bool:
    """Whether a page may be of the seeds' kind. One with no others of its template needs more evidence."""
    captions = _Captions(page, known)
    has_a_sign = (
        known.captioned.sum() < 2  # Then the seeds give no reason to expect captions.
        or sum(length for length in map(len, page.texts) if length > _SENTENCE) < _PROSE
        or not known.usual_words.isdisjoint(map(row_of, _WORD.findall(page.texts[0].lower())))
        or captions.suggest_the_kind()
    )
    return has_a_sign and (not is_alone or _evidence(page, known, captions) >= _LEAST_EVIDENCE)


def _evidence(page: PageNodes, known: Knowledge, captions: "_Captions") -> float:
    """How well the four best attributes are matched, each by a caption or by a text near the headline."""
    nodes = {0}.union(*(range(node, node + _NEAR_HEADLINE) for node in _headlines(page) or [1]))
    near = (page.texts[node] for node in sorted(nodes) if node < len(page.texts))
    texts = dict.fromkeys(part for text in near if len(text) < _PROSE for part in _BETWEEN_FIELDS.split(text))
    content = Content([[text] for text in texts if 0 < len(text) < _LONGEST_VALUE] or [["-"]])
    by_value = content.compare(known.content).meaning
    by_caption = 0.7 * captions.likeness.max(axis=0, initial=0) ** 4
    return float(np.sort(np.maximum(known.pool(by_value).max(axis=0), by_caption))[-4:].mean())


def lacks_captions(page: PageNodes, seed: Seed) -> bool:
    """Whether a page of the seed's site has hardly any of the captions that the labelled pages have."""
    own = (label for profile in seed.profiles.values() for label in profile.labels)
    expected = {letters(label_key(label)) for label in (*own, *seed.other_labels)}
    texts = (part for text in page.texts for part in (text, prefix_key(text), *captions_in(text)))
    shown = expected.intersection(letters(label_key(text)) for text in texts)
    return len(expected) >= 3 and 4 * len(shown) < len(expected)


class _Captions:
    """The texts of a page that may be captions, compared with those of the seeds when first needed."""

    def __init__(self, page: PageNodes, known: Knowledge) -> None:
        self._page, self._known = page, known

    @cached_property
    def _shown(self) -> list[str]:
        return _captions(self._page, [not flag & (LINK | CHROME | MARKUP) for flag in self._page.place_flags])

    @cached_property
    def _related(self) -> list[str]:
        return list(filter(self._known.may_match, self._shown))

    @cached_property
    def likeness(self) -> np.ndarray:
        """For each attribute: to each of the related captions, and then to the names in the markup."""
        page, known = self._page, self._known
        stated = filter(known.may_match, _captions(page, [bool(flag & MARKUP) for flag in page.place_flags]))
        if not (captions := [*map(known.spelt_out, self._related), *stated]):
            return np.zeros((0, len(known.attributes)))
        return np.maximum(*known.caption_likeness(Phrases(captions)))

    def suggest_the_kind(self) -> bool:
        known = self._known
        if len(known.other_captions.intersection(map(letters, filter(is_label, self._shown)))) >= 2:
            return True
        if not len(self.likeness):
            return False
        if (self.likeness.max(axis=0) >= LOOSE)[known.captioned].all():
            return True
        match = self.likeness[: len(self._related)]
        close = np.flatnonzero(match.max(axis=1) >= LOOSE)
        if not all(map(_is_byline, known.captions)):
            close = close[np.array([not _is_byline(self._related[at]) for at in close], bool)]
        telling = match[close].max(axis=0, initial=0)
        return bool(
            telling.max() >= _EXACT
            or (telling >= LOOSE).sum() >= 2
            or (
                telling.max() >= _MATCH
                and (match.max(axis=0) >= _MATCH).sum() >= min(2, known.captioned.sum() - 1)
            )
        )


def _captions(page: PageNodes, at_places: Sequence[bool]) -> list[str]:
    captions: list[str] = []
    if not any(at_places):
        return captions
    for text in dict.fromkeys(compress(page.texts, map(at_places.__getitem__, page.place_of))):
        if 1 < len(text) <= MAX_LABEL_LENGTH and text.count(" ") < 4 and not text[0].isdigit():
            captions.append(text)
        if ":" in text or (len(text) < _SENTENCE and (" " in text or "：" in text)):
            captions += captions_in(text)
    return captions


def _is_byline(caption: str) -> bool:
    return set(phrase(caption)) <= set(phrase(_BYLINE))


def without_distant(grid: Grid, columns: list[Column], known: Knowledge) -> list[Column]:
    """Far from the headline, a field needs a caption, or some hint of an attribute."""
    if len(columns) <= _NEAREST:
        return columns
    nodes = np.array([column.nodes[0] for column in columns])
    steps = np.full(len(nodes), np.inf)
    for number in np.unique(grid.page_of[nodes]).tolist():
        here = grid.page_of[nodes] == number
        if headlines := _headlines(grid.pages[number]):
            steps[here] = np.abs(nodes[here, None] - grid.starts[number] - headlines).min(axis=1)
        else:
            steps[here] = 0
    # Menus lie just above the headline, and partial columns come in many overlapping versions.
    steps *= np.where(grid.flags[nodes] & CHROME, 4, 1) * len(grid.pages) / [len(c.nodes) for c in columns]
    keep = (steps <= np.sort(steps)[_NEAREST]) | (grid.flags[nodes] & MARKUP > 0) | (nodes == 0)
    firm = 0.8 if len(grid.pages) > 1 else 1  # On one page, any text may be the caption of the next.
    keep |= [c.repeats < 1.5 and (c.firmness >= firm or c.locator.by == "prefix") for c in columns]
    far = np.flatnonzero(~keep)
    if len(far):
        keep[far] = _hints(grid, [columns[at] for at in far], known) >= _HINT
    return [columns[at] for at in np.flatnonzero(keep)]


def _headlines(page: PageNodes) -> list[int]:
    """Main headings, and the first texts that make up much of the page's title."""
    title, texts = page.texts[0], page.texts
    in_title = compress(count(), map(title.__contains__, texts))
    titled = (node for node in in_title if node and 4 * len(texts[node]) > len(title))
    is_h1 = [flags & H1 for flags in page.place_flags]
    return [*islice(titled, 3), *islice(compress(count(), map(is_h1.__getitem__, page.place_of)), 3)]


def _hints(grid: Grid, columns: Sequence[Column], known: Knowledge) -> np.ndarray:
    captions = [column.locator.key if column.locator.by == "prefix" else column.label for column in columns]
    by_caption = np.maximum(*known.caption_likeness(Phrases(list(map(known.spelt_out, captions)))))
    classes = Phrases([hint_of(grid.neighbourhood(column.nodes[0])) for column in columns])
    by_class = classes.overlap(known.names)[1] - _HINT
    texts = (grid.texts[column.nodes[0]] for column in columns)
    by_text = [text in known.familiar or text.count(":") > 1 for text in texts]
    return np.maximum(np.maximum(by_caption, by_class).max(axis=1), by_text)
