"""Many texts as arrays of words, each with its shape, its hash and the punctuation before it."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names.passages import BLANK, HERE, ID_LINK_STYLES, STYLES
from ibex.web.model import BREAK

Ints = NDArray[np.intp]
Hashes = NDArray[np.uint64]

# What a character is. A word or a gap has the flags of all its characters.
UPPER, LOWER, DIGIT, LETTER, WIDE, EDGE = (1 << n for n in range(6))
SPACE, STOP, COMMA, COLON, DASH, BAR, OPENS, CLOSES, QUOTE, OTHER = (1 << n for n in range(6, 16))
STYLE, AT_ID, ANY_ID, LINE_END, CURRENCY = (1 << n for n in range(16, 21))
CASED = UPPER | LOWER
_WORD = DIGIT | LETTER | EDGE
_PUNCTUATION = {
    STOP: ".?!。？！．…",
    COMMA: ",;，；、",
    COLON: ":：=",
    DASH: "-‐‑–—−/~_",
    BAR: "|｜•·›>",
    OPENS: "([{（【",
    CLOSES: ")]}）】",
    QUOTE: "\"“”„«»《》『』「」‘’'",
    OTHER | CURRENCY: "$€£¥₹₽",
    STYLE: STYLES,
    AT_ID: HERE,
    ANY_ID: BLANK,
    STYLE | ANY_ID: ID_LINK_STYLES,
    LINE_END: BREAK,
}
_BASE, _MIX = 0x9E3779B97F4A7C15, np.uint64(0xD6E8FEB86659FD93)
_INVERSE = pow(_BASE, -1, 1 << 64)


@cache
def _characters() -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """For each character of the basic plane: its flags, and its plain lower-case form."""
    codes = np.arange(0x10000, dtype=np.uint32)
    characters = codes.view("U1")
    flags = np.full(len(codes), OTHER, np.uint32)
    flags[np.strings.isalnum(characters)] = LETTER
    for first, end in ((0x300, 0x370), (0x900, 0x964), (0x970, 0xE00), (0xE31, 0xE4F)):  # With vowel signs.
        flags[first:end] = LETTER
    for flag, test in ((UPPER, np.strings.isupper), (LOWER, np.strings.islower)):
        flags[test(characters) & (flags == LETTER)] |= flag
    flags[np.strings.isdecimal(characters)] = DIGIT
    flags[0x3040:0xA000] |= WIDE * (flags[0x3040:0xA000] == LETTER).astype(np.uint32)
    flags[0x2190:0x2200] = flags[0x2500:0x27C0] = BAR  # Arrows, boxes and dingbats part fields too.
    flags[np.strings.isspace(characters)] = SPACE
    for flag, members in _PUNCTUATION.items():
        for each in members:
            flags[ord(each)] = flag | (
                SPACE if "\u3000" <= each not in ID_LINK_STYLES or each == BREAK else 0
            )
    plain = codes.astype(np.uint16)
    for code in (*range(0x41, 0x530), *range(0x1E00, 0x1F00)):
        plain[code] = ord(unicodedata.normalize("NFD", chr(code).lower())[0])
    return flags, plain


def mixed(hashes: Hashes) -> Hashes:
    hashes = (hashes ^ (hashes >> np.uint64(32))) * _MIX
    return hashes ^ (hashes >> np.uint64(29))


class Tokens:
    """Each text lies between two edges, which count as words. No value depends on the texts beside it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\0".join(["", *texts, ""])
        codes = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        codes = np.minimum(codes, 0xFFFF)
        flag_of, plain = _characters()
        flags = flag_of.take(codes)
        edge_at = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        flags[edge_at] = EDGE | WIDE
        at = np.flatnonzero(flags & _WORD)
        wide = (flags.take(at) & WIDE) > 0
        is_first = np.ones(len(at), bool)
        is_first[1:] = (np.diff(at) > 1) | wide[1:] | wide[:-1]
        self.letter_starts: Ints = np.append(np.flatnonzero(is_first), len(at))  # And the end of the last.
        self.starts: Ints = at.take(self.letter_starts[:-1])
        self.ends: Ints = self.starts + np.diff(self.letter_starts)
        bounds = np.column_stack([self.starts, self.ends]).ravel()[:-1]
        joined = np.bitwise_or.reduceat(flags, bounds)
        self.flags, self.first_flags = joined[::2], flags.take(self.starts)
        self.gaps = np.zeros(len(self.starts), np.uint32)  # Before each word.
        self.gaps[1:] = joined[1::2] * (self.starts[1:] > self.ends[:-1])
        self.is_edge = (self.flags & EDGE) > 0
        self.edges: Ints = np.flatnonzero(self.is_edge)
        self.text_of: Ints = np.minimum(np.cumsum(self.is_edge) - 1, len(texts) - 1)
        marks = np.flatnonzero(flags & (STYLE | EDGE))
        self.styles = (codes.take(marks) & 7).take(np.searchsorted(marks, self.starts, "right") - 1)
        # With these sums, the hash of any run of letters takes one subtraction.
        self._powers = np.cumprod(np.full(len(at) + 1, _INVERSE, np.uint64))
        weights = np.cumprod(np.full(len(at), _BASE, np.uint64))
        self._sums = np.zeros(len(at) + 1, np.uint64)
        np.cumsum(plain.take(codes.take(at)) * weights, out=self._sums[1:])
        self.lengths: Ints = self.ends - self.starts
        self.hashes = self._hash(self.letter_starts[:-1], self.letter_starts[1:])

    def _hash(self, first: Ints, end: Ints) -> Hashes:
        return mixed((self._sums.take(end) - self._sums.take(first)) * self._powers.take(first))

    def hashes_of(self, first: Ints, end: Ints) -> Hashes:
        """Of runs of words. Case, accents, spaces and punctuation do not count."""
        return self._hash(self.letter_starts.take(first), self.letter_starts.take(end))

    def text_hashes(self) -> Hashes:
        return self.hashes_of(self.edges[:-1] + 1, self.edges[1:])

    def endings(self) -> Hashes:
        """The hash of each word's last letters, which tell of words that were never seen."""
        end = self.letter_starts[1:]
        return mixed(self._hash(end - np.minimum(self.lengths, 4), end) + _MIX)
