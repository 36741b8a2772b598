"""Words that are names, and words that are not."""

import gzip
import re
import unicodedata
from functools import cache
from importlib.resources import files

_LETTERS_WITHOUT_MARKS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "ı": "i"})
_MARKS = re.compile("[\u0300-\u036f]")


def plain(word: str) -> str:
    """Lower case and without accents, as in an address."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFD", word.casefold().translate(_LETTERS_WITHOUT_MARKS))
    return unicodedata.normalize("NFC", _MARKS.sub("", decomposed))


@cache
def word_list(kind: str) -> frozenset[str]:
    """The plain spellings of "given" names, of "family" names, or of "common" words."""
    packed = files(__package__).joinpath(f"{kind}.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())


@cache
def not_names() -> frozenset[str]:
    """Words that are often capitalised beside a name, and are no part of it."""
    return frozenset(files(__package__).joinpath("not_names.txt").read_text(encoding="utf-8").split())
