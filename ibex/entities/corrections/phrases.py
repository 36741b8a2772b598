"""Finds runs of words in texts by their digests alone, whatever their case, accents, marks and escapes.

Stored digests depend on `words_of` and `_hashes`: a change to either needs a new format of the file.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from ibex.entities.corrections.digests import Digests

Phrase = tuple[bytes, ...]
MASK = "[forgotten]"
# A URL that is a parameter of another is escaped again.
_ESCAPES = re.compile(r"(?:%(?:25)*[0-9A-Fa-f]{2})+|&#(?:[0-9]{1,7}|[xX][0-9A-Fa-f]{1,6});")
_ESCAPED_AGAIN = re.compile(r"%(?:25)+(?=[0-9A-Fa-f]{2})")
_PIECE = re.compile(rf"{_ESCAPES.pattern}|.", re.DOTALL)
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_NO_LETTERS = re.compile(r"[^\w\u0900-\u0eff]")  # Indic and Thai vowel signs are not `\w`.
_UNSPACED = re.compile(r"[\u3040-\u9fff]")  # Chinese and Japanese: each character counts as a word.
_LOWER_WORDS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256)).lower()
_END = b"\xff"  # Of a text. It is in no UTF-8.
_MOST_CLUES, _CLUE_WORDS = 300, 4
_HOST = re.compile(r"://[^/?#@\s]*+(?!@)")


def words_of(text: str) -> Phrase:
    return tuple(_folded(text).translate(_LOWER_WORDS).split())


def clue_to(phrases: Iterable[Phrase]) -> str | None:
    """A pattern for Arrow that matches each text with one of the phrases, and is far quicker than digests."""
    # Words hold no character that is special in a pattern.
    clues = {b"[^a-z0-9]+".join(phrase[:_CLUE_WORDS]).decode() for phrase in phrases if phrase}
    return "|".join([r"(?i)[^\x00-\x7f]|%|&#", *clues]) if len(clues) <= _MOST_CLUES else None


class Phrases:
    def __init__(self, entries: Iterable[str] = (), lengths: Iterable[int] = ()) -> None:
        self.digests, self.lengths = Digests(entries), set(lengths)  # In words.

    def add(self, phrase: Phrase) -> None:
        if phrase:
            self.digests.add(int(_hashes(phrase).sum()), b" ".join(phrase))
            self.lengths.add(len(phrase))

    def found_in(self, texts: Sequence[str], *, whole: bool = False) -> list[int]:
        """The positions of the texts that hold a phrase or, with `whole`, that are one."""
        if not self.digests:
            return []
        words = (b" %b " % _END).join([*map(_folded, texts), b""]).translate(_LOWER_WORDS).split()
        hashes = _hashes(words)
        ends = np.flatnonzero(hashes == _hashes([_END]))
        starts = [
            start
            for start, stop in self._runs(words, hashes)
            if not whole or words[start - 1] == words[stop] == _END
        ]
        return np.unique(np.searchsorted(ends, starts)).tolist()

    def masked(self, text: str) -> str:
        """A host's name stays: a shop may be called as a person is, and all its URLs would be lost."""
        if not self.found_in([text]):
            return text
        pieces = list(_PIECE.finditer(text))
        folded = [_folded(piece[0]).translate(_LOWER_WORDS) for piece in pieces]
        origins = [piece for piece, letters in zip(pieces, folded, strict=True) for _ in letters]
        found = list(re.finditer(rb"[^ ]+", b"".join(folded)))
        words, hosts = [word[0] for word in found], [host.span() for host in _HOST.finditer(text)]
        kept, position = list[str](), 0
        for first, stop in sorted(self._runs(words, _hashes(words))):
            start, end = origins[found[first].start()].start(), origins[found[stop - 1].end() - 1].end()
            if not any(left <= start and end <= right for left, right in hosts):
                if start >= position:
                    kept += text[position:start], MASK
                position = max(position, end)
        return "".join([*kept, text[position:]])

    def _runs(self, words: Sequence[bytes], hashes: np.ndarray) -> Iterator[tuple[int, int]]:
        totals = np.append(np.uint64(0), hashes.cumsum())
        for length in self.lengths:
            sums = totals[length:] - totals[:-length]
            for start in self.digests.suspects(sums):
                if self.digests.holds(int(sums[start]), b" ".join(words[start : start + length])):
                    yield start, start + length


def _hashes(words: Sequence[bytes]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, words), np.uint64, len(words))


def _folded(text: str) -> bytes:
    """Leaves the case and the marks of ASCII to one `translate` of many texts."""
    if "%" in text or "&#" in text:
        text = _ESCAPES.sub(lambda found: html.unescape(unquote(_ESCAPED_AGAIN.sub("%", found[0]))), text)
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = _UNSPACED.sub(r" \g<0> ", _NO_LETTERS.sub(" ", text))
    return text.encode()
