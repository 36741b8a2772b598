"""Which tags show text, and how texts are tidied and compared."""

import re
import unicodedata

HIDDEN_TAGS = frozenset({"script", "style", "template", "svg", "head", "iframe", "noembed", "noframes"})
# Each starts a new line or cell, so the words on its two sides never join.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p
    pre section select summary table tbody td textarea tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LEAST_OVERLAP = 0.6
_ASCII_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_ASCII_LOWER = bytes(range(256)).lower()
_PUNCTUATION = re.compile(r"[^\w\u0900-\u0eff]+|_")  # Indic and Thai vowel signs are not `\w`.


def squeeze(text: str) -> str:
    """Make each run of white space one space."""
    return " ".join(text.split())


def without_tags(text: str) -> str:
    """For the odd <i> or <sub> in a title that data or an attribute holds."""
    return _TAG.sub("", text)


def letters(text: str) -> str:
    """What is left of a text without case, spacing and punctuation: equal for spellings of one name."""
    if text.isascii():
        return text.encode().translate(_ASCII_LOWER, _ASCII_PUNCTUATION).decode()
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text).casefold())


def is_same_name(first: str, second: str) -> bool:
    """Of two names' letters: one holds the other and is not much longer, as by a subtitle."""
    short, long = (first, second) if len(first) < len(second) else (second, first)
    return bool(short) and len(short) >= _LEAST_OVERLAP * len(long) and short in long
