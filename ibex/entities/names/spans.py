"""The candidates: runs of words that a passage's punctuation, tags or capitals set apart."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names import tokens as t
from ibex.entities.names.passages import CUT, MARKED
from ibex.entities.names.tokens import Ints, Tokens
from ibex.ids.protocol import THINGS

Mask = NDArray[np.bool_]

WHOLE_TEXT, SENTENCE, CLAUSE, STYLED, QUOTED, CAPITALS, LIKE_PATH, BEFORE_ID = (1 << n for n in range(8))
SHAPES = ("whole_text", "sentence", "clause", "styled", "quoted", "capitals", "like_path", "before_id")
_MOST_WORDS = 60
_CHEMICAL_WORDS = 6
_CLAUSES, _SENTENCES = 3, 3  # In one candidate.
# Small words that tell what stands beside them: an author, the volume of a chapter, a list, a book's title.
_CUES = {
    "by": "by von par door di de van od av af της του",
    "in": "in dans en",
    "and": "and und et y",
    "book": "book books novel memoir cookbook buch roman livre libro livro boek",
}


@cache
def _cue_hashes(cue: str) -> NDArray[np.uint64]:
    tokens = Tokens(_CUES[cue].split())
    return tokens.hashes[~tokens.is_edge]


class Spans:
    """Each span is the words from `first` to before `end`. `cuts` and `things` are given for each word."""

    def __init__(self, tokens: Tokens, cuts: Ints, things: NDArray, in_path: Mask) -> None:
        is_book, is_product, is_chemical = (
            things == THINGS.index(each) for each in ("book", "product", "chemical")
        )
        self._tokens = tokens
        gaps, is_edge = tokens.gaps, tokens.is_edge
        # A script without capitals must not look like running text.
        self.is_capital = (tokens.first_flags & (t.LETTER | t.LOWER)) == t.LETTER
        self.is_initial = (tokens.lengths <= 2) & ((tokens.flags & (t.UPPER | t.LOWER)) == t.UPPER)
        self.is_number = (tokens.flags & (t.LETTER | t.DIGIT)) == t.DIGIT
        self.is_year = self.is_number & (tokens.lengths == 4)
        self.cues = {cue: (tokens.hashes == _cue_hashes(cue)[:, None]).any(axis=0) for cue in _CUES}
        is_family_name = np.roll(self.is_capital & ((gaps & (t.OPENS | t.COLON)) == 0), -2)
        is_by = self.cues["by"] = (
            self.cues["by"] & ~self.is_capital & np.roll(self.is_capital, -1) & is_family_name
        )
        at_edge = is_edge | np.roll(is_edge, 1)
        is_set_off = (gaps & (t.SPACE | t.STYLE)) > 0
        self.new_style = tokens.styles != np.roll(tokens.styles, 1)
        self.is_stop = is_set_off & ((gaps & t.STOP) > 0)
        # Before these words a span may start or end.
        strong = (
            at_edge
            | ((gaps & (t.ANY_ID | t.LINE_END | t.BAR)) > 0)
            | (self.is_stop & (~np.roll(self.is_initial, 1) | ~self.is_initial))
            | (is_set_off & ((gaps & t.QUOTE) > 0))
            | (np.roll(self.is_year, 1) & ((gaps & (t.CLOSES | t.COMMA)) > 0))
            | (self.is_year & ((gaps & t.OPENS) > 0))
        )
        punctuation = t.COMMA | t.COLON | t.DASH | t.OPENS | t.CLOSES | t.STOP
        weak = strong | ((gaps & (t.STYLE | t.AT_ID)) > 0) | (is_set_off & ((gaps & punctuation) > 0))
        weak |= (gaps & t.OPENS) * (
            (np.roll(tokens.flags, 1) & t.WIDE) > 0
        ) > 0  # Such scripts have no spaces.
        weak |= (is_book & (is_by | np.roll(is_by, 1))) | np.roll(self.cues["in"] & weak, 1)
        is_cut, is_read = cuts == CUT, (cuts == CUT) | (cuts == MARKED)
        edges = tokens.edges
        found = [
            (edges[:-1] + 1, edges[1:], WHOLE_TEXT),
            (*_between(is_edge | (strong & is_cut), _SENTENCES), SENTENCE),
            (*_between(is_edge | (weak & is_cut), _CLAUSES), CLAUSE),
            (*self._styled(is_read), STYLED),
            (*self._quoted(at_edge, is_read), QUOTED),
            (*self._runs(self.is_capital & is_read & is_book, strong), CAPITALS),
            (
                *self._runs(
                    self.is_capital & is_read & (is_book | is_product), strong | self._after_owner(), 0
                ),
                CAPITALS,
            ),
            (*self._runs(((tokens.flags & t.CASED) == t.UPPER) & is_read & is_book, strong, 0), CAPITALS),
            (*self._runs(in_path & is_read, at_edge), LIKE_PATH),
            (*self._before_id(weak & np.roll(is_chemical & is_cut, 1)), BEFORE_ID),
        ]
        first, end = (np.concatenate([each[side] for each in found]) for side in (0, 1))
        shapes = np.repeat([each[2] for each in found], [len(each[0]) for each in found])
        kept = self._plausible(first, end, shapes, cuts, is_book | is_product, is_product | is_chemical)
        kept = kept[~(is_chemical & _is_before_another(tokens)).take(first.take(kept))]
        places = first[kept] * (_MOST_WORDS + 1) + (end - first)[kept]
        order = np.argsort(places, kind="stable")
        distinct = np.flatnonzero(np.diff(places.take(order), prepend=-1))
        self.first, self.end = first[kept].take(order[distinct]), end[kept].take(order[distinct])
        self.shapes = np.bitwise_or.reduceat(shapes[kept].take(order), distinct) if len(order) else shapes[:0]

    def _plausible(
        self, first: Ints, end: Ints, shapes: Ints, cuts: Ints, is_sold: Mask, has_codes: Mask
    ) -> Ints:
        tokens, size = self._tokens, end - first

        def count(mask: Mask, skip: int = 0) -> Ints:
            sums = np.concatenate([[0], np.cumsum(mask)])
            return sums.take(end) - sums.take(np.minimum(first + skip, end))

        initials, numbers = count(self.is_initial), count(self.is_number)
        letters = tokens.letter_starts.take(end) - tokens.letter_starts.take(first)
        # The names of models and of chemicals are full of numbers and initials.
        is_piece = (shapes != WHOLE_TEXT) & ~has_codes.take(first)
        is_piece &= count(((tokens.first_flags & t.LOWER) > 0) & (tokens.lengths > 6)) == 0
        # As in "the-salt-road": a piece of an address or a file's name.
        is_slug = (size > 2) & (count(tokens.gaps == t.DASH, 1) == size - 1) & (count(self.is_capital) == 0)
        return np.flatnonzero(
            (size > 0)
            & ~(is_slug & is_sold.take(first))
            & (size <= _MOST_WORDS)
            & (letters > 1)
            & ~self.cues["by"].take(first)
            & (cuts.take(first) <= CUT)
            & (count(tokens.is_edge) + count((tokens.gaps & (t.ANY_ID | t.LINE_END)) > 0, 1) == 0)
            & ((numbers < size) | (letters < 6))
            & ~(
                is_piece
                & (((initials > 1) & (3 * initials >= size)) | (2 * (numbers + initials) > size) & (size > 1))
            )
        )

    def _styled(self, is_read: Mask) -> tuple[Ints, Ints]:
        """Links, italics and bold type, each as far as it reaches."""
        tokens, found = self._tokens, []
        for bit in (1, 2, 4):
            has = ((tokens.styles & bit) > 0) & is_read & ~tokens.is_edge
            changes = np.flatnonzero(np.diff(has, prepend=False, append=False))
            found.append(changes.reshape(-1, 2))
        first, end = np.concatenate(found).T
        return first, end

    def _quoted(self, at_edge: Mask, is_read: Mask) -> tuple[Ints, Ints]:
        gaps = self._tokens.gaps
        quotes = np.flatnonzero(((gaps & t.QUOTE) > 0) & (((gaps & (t.SPACE | t.STYLE)) > 0) | at_edge))
        kept = is_read.take(quotes[:-1])
        return quotes[:-1][kept], quotes[1:][kept]

    def _after_owner(self) -> Mask:
        """The words that follow a possessive, as in "Woolf's Orlando"."""
        tokens = self._tokens
        return np.roll((tokens.lengths == 1) & (tokens.gaps == t.QUOTE), 1)

    def _runs(self, members: Mask, parts: Mask, most_between: int = 2) -> tuple[Ints, Ints]:
        """Members that follow each other, with only a few short words and no break between them."""
        at = np.flatnonzero(members & ~self._tokens.is_edge)
        breaks = np.cumsum(parts).take(at)
        letters = self._tokens.letter_starts
        between = letters.take(at[1:]) - letters.take(at[:-1] + 1)
        parted = (np.diff(at) > most_between + 1) | (between > 3 * (np.diff(at) - 1)) | (np.diff(breaks) > 0)
        first, last = np.append(at[:1], at[1:][parted]), np.append(at[:-1][parted], at[-1:])
        return first[last > first], last[last > first] + 1

    def _before_id(self, bounds: Mask) -> tuple[Ints, Ints]:
        """In "rinsed in acetone (CAS 67-64-1)", nothing marks where the name starts."""
        gaps = self._tokens.gaps
        marks, text_of = np.flatnonzero(gaps & t.AT_ID), self._tokens.text_of
        ends = np.maximum(1, marks[:, None] - np.arange(5))
        ends = ends[bounds.take(ends) & (text_of.take(ends - 1) == text_of.take(marks - 1)[:, None])]
        # A systematic name is one word in print, but many between its commas, hyphens and brackets.
        starts = np.append(0, np.flatnonzero(gaps & (t.SPACE | t.STYLE)))
        earlier = np.searchsorted(starts, ends)[:, None] - np.arange(1, _CHEMICAL_WORDS + 1)
        return starts.take(np.maximum(0, earlier)).ravel(), np.repeat(ends, _CHEMICAL_WORDS)


def _is_before_another(tokens: Tokens) -> Mask:
    """The words that another identifier parts from their own. In a list of chemicals they name that other."""
    ids = np.cumsum((tokens.gaps & t.ANY_ID) > 0)
    marks = np.flatnonzero(tokens.gaps & t.AT_ID)
    before_own = np.zeros(len(tokens.edges), np.intp)
    before_own[tokens.text_of.take(marks - 1)] = ids.take(marks - 1)
    return ids < before_own.take(tokens.text_of)


def _between(bounds: Mask, most: int) -> tuple[Ints, Ints]:
    at = np.flatnonzero(bounds)
    steps = range(1, most + 1)
    return np.concatenate([at[:-step] for step in steps]), np.concatenate([at[step:] for step in steps])
