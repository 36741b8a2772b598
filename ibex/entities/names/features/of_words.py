"""The features that a candidate has from its words, and from the words and lines around it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names import tokens as t
from ibex.entities.names.candidates import Candidates
from ibex.entities.names.features import groups
from ibex.entities.names.features.groups import Columns
from ibex.entities.names.lexicon import SCALE, Lexicon, phrase_buckets
from ibex.entities.names.passages import REFERENCES
from ibex.entities.names.tokens import Ints
from ibex.learning.forest import Floats

_WINDOW = 3  # Words on each side.


def of_words(candidates: Candidates, lexicon: Lexicon) -> Columns:
    words = _Words(candidates, lexicon)
    yield "phrase_sites", lexicon.phrases.take(phrase_buckets(candidates.keys)) / SCALE
    of_passages = lexicon.phrases.take(phrase_buckets(candidates.tokens.text_hashes()))
    yield "passage_sites", of_passages.take(candidates.passages) / SCALE
    parts = (_within, _at_the_ends, _in_the_passage, _up_to_the_id, _in_other_lines)
    yield from chain.from_iterable(part(candidates, words) for part in parts)


class _Words:
    """What each word is, and running sums of that, so that any run of words takes one subtraction."""

    def __init__(self, candidates: Candidates, lexicon: Lexicon) -> None:
        tokens, spans = candidates.tokens, candidates.spans
        flags, gaps = tokens.flags, tokens.gaps
        is_set_off = (gaps & (t.SPACE | t.STYLE)) > 0
        self.values: dict[str, NDArray] = {
            "capital": spans.is_capital,
            "upper": ((flags & t.CASED) == t.UPPER) & (tokens.lengths > 2),
            "lower": (tokens.first_flags & t.LOWER) > 0,
            "initial": spans.is_initial,
            "number": (flags & t.DIGIT) > 0,
            "year": spans.is_year,
            "comma": (gaps & t.COMMA) > 0,
            "stop": spans.is_stop,
            "colon": (gaps & t.COLON) > 0,
            "dash": ((gaps & (t.DASH | t.BAR)) > 0) & ((gaps & t.SPACE) > 0),
            "currency": (gaps & t.CURRENCY) > 0,
            "and": spans.cues["and"],
            "by": spans.cues["by"],
            "glued": (gaps > 0) & ~is_set_off,  # As in a file's name.
            "link": tokens.styles & 1,
            "italic": tokens.styles >> 1 & 1,
            "bold": tokens.styles >> 2,
            "echo": candidates.echo,
            "quote": ((gaps & t.QUOTE) > 0) & is_set_off,
            "in": spans.cues["in"] & (spans.is_stop | ((gaps & (t.COMMA | t.QUOTE)) > 0) | spans.is_capital),
            "id": (gaps & t.ANY_ID) > 0,
            **candidates.in_reference,
            **dict(zip(groups.LEXICON, lexicon.of_words(tokens).T, strict=True)),
        }
        self._rows = {name: number for number, name in enumerate(self.values)}
        self._sums = np.zeros((len(self.values), len(flags) + 1), np.int32)
        for row, values in zip(self._sums, self.values.values(), strict=True):
            np.cumsum(values, dtype=np.int32, out=row[1:])

    def total(self, name: str, first: Ints, end: Ints) -> Floats:
        sums = self._sums[self._rows[name]]
        return (sums.take(end) - sums.take(first)).astype(np.float32)

    def likeness(self, kinds: Sequence[str], first: Ints, end: Ints) -> Columns:
        """The mean of the lexicon's log odds."""
        divisor = (SCALE * np.maximum(1, end - first)).astype(np.float32)
        return ((kind, self.total(kind, first, end) / divisor) for kind in kinds)


def _within(candidates: Candidates, words: _Words) -> Columns:
    first, end, letter_starts = candidates.first, candidates.end, candidates.tokens.letter_starts
    size = end - first
    share = (1 / size).astype(np.float32)
    yield "words", size
    yield "one_word", size == 1
    yield "letters", letter_starts.take(end) - letter_starts.take(first)
    for name in (*groups.WORD_SHAPES, *groups.JOINTS, *groups.TYPEFACES, "echo"):
        yield f"{name}_share", words.total(name, first, end) * share
    for name in groups.PUNCTUATION:  # These few are counted. The gap before the first word is not within.
        yield f"{name}_share", words.total(name, first + 1, end)
    yield from ((f"like_{kind}", values) for kind, values in words.likeness(groups.LEXICON, first, end))
    for name in REFERENCES:
        held, whole = (
            words.total(name, first, end),
            candidates.reference_sizes[name].take(candidates.subjects),
        )
        yield f"{name}_share", held * share
        yield f"{name}_covered", np.where(whole, held / np.maximum(whole, 1), -1)


def _at_the_ends(candidates: Candidates, words: _Words) -> Columns:
    tokens, spans, first, end = candidates.tokens, candidates.spans, candidates.first, candidates.end
    values = words.values
    yield "first_word_person", values["person"].take(first) / SCALE
    yield "first_word_button", values["button"].take(first) / SCALE
    yield "last_word_person", values["person"].take(end - 1) / SCALE
    yield "least_known", np.minimum(values["known"].take(first), values["known"].take(end - 1)) / SCALE
    for side, word in (("first", first), ("last", end - 1), ("previous", first - 1), ("next", end)):
        yield from (
            (f"{side}_word_{kind}", values[kind].take(word) / SCALE) for kind in ("lower_case", "chemical")
        )
        yield from (
            (f"{side}_word_{name}", values[name].take(word)) for name in ("capital", "initial", "number")
        )
    for gap, side, at, word in (("left", "previous", first, first - 1), ("right", "next", end, end)):
        flags = tokens.gaps.take(at)
        yield from ((f"{gap}_gap_{name}", (flags & flag) > 0) for name, flag in groups.GAPS.items())
        yield f"{side}_word_source", values["source"].take(word) / SCALE
        yield f"{side}_word_new_style", spans.new_style.take(at)
        for name, mask in {"year": spans.is_year, "edge": tokens.is_edge, **spans.cues}.items():
            yield f"{side}_word_{name}", mask.take(word)


def _in_the_passage(candidates: Candidates, words: _Words) -> Columns:
    first, end, edges, passages = (
        candidates.first,
        candidates.end,
        candidates.tokens.edges,
        candidates.passages,
    )
    for kind, values in words.likeness(groups.LEXICON, edges[:-1] + 1, edges[1:]):
        yield f"passage_like_{kind}", values.take(passages)
    opening, closing = edges.take(passages) + 1, edges.take(passages + 1)
    yield "share_of_passage", (end - first) / (closing - opening)
    for side, low, high in (("before", opening, first), ("after", end, closing)):
        yield f"{side}_words", high - low
        yield from ((f"{side}_{name}", words.total(name, low, high)) for name in groups.ON_EACH_SIDE)
    windows = {
        "previous": (np.maximum(opening, first - _WINDOW), first),
        "next": (end, np.minimum(closing, end + _WINDOW)),
    }
    for side, window in windows.items():
        for kind, values in words.likeness(groups.KINDS_BESIDE, *window):
            yield f"{side}_words_{kind}", values


def _up_to_the_id(candidates: Candidates, words: _Words) -> Columns:
    tokens, first, end = candidates.tokens, candidates.first, candidates.end
    marks = np.flatnonzero(tokens.gaps & t.AT_ID)
    here = np.full(len(tokens.edges), -1)
    here[tokens.text_of.take(marks - 1)] = marks
    here = here.take(candidates.passages)
    nearest = np.clip(here, first, end)
    yield "words_to_id", np.where(here < 0, 0, np.maximum(here - nearest, 0))
    yield "words_from_id", np.where(here < 0, 0, np.maximum(nearest - here, 0))
    yield "next_to_id", here == end
    low, high = np.minimum(nearest, here) + 1, np.maximum(nearest, here)
    for feature, name in (("stops_to_id", "stop"), ("ids_to_id", "id")):
        yield feature, np.where(here < 0, -1, np.maximum(0, words.total(name, low, high)))


def _in_other_lines(candidates: Candidates, words: _Words) -> Columns:
    """A title often stands above its authors, and a link in prose often has no title at all."""
    edges, passages = candidates.tokens.edges, candidates.passages
    distance, start = candidates.places("distance").astype(np.intp), candidates.subject_of_passage << 32
    lines = np.where(candidates.places("repeats") > 0, start + distance, -1 << 40)
    order = np.argsort(lines, kind="stable")
    for side, wanted in (("previous", start + distance - 1), ("next", start + distance + 1), ("id", start)):
        line = order.take(np.searchsorted(lines.take(order), wanted), mode="clip")
        first = edges.take(line) + 1
        end = np.where(lines.take(line) == wanted, edges.take(line + 1), first)
        yield f"{side}_line_words", (end - first).take(passages)
        yield f"{side}_line_year", words.total("year", first, end).take(passages)
        for kind, values in words.likeness(groups.KINDS_OF_LINES, first, end):
            yield f"{side}_line_{kind}", values.take(passages)
