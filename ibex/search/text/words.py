"""From text to terms. A term is a stem under its stemmer's tag, such as `en:comput`."""

import re
import unicodedata

import regex

from ibex.search.text.stemming import stemmer_for

LONGEST_WORD = 64

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_JOINERS = "\u200c\u200d\xad"
# U.S.A. is the word USA. A part of a host's name, as in a.b.example, is no abbreviation.
_DOTTED = r"(?<![\w.])[\p{Lu}\p{Ll}](?:\.[\p{Lu}\p{Ll}])++(?!\.?\w)"
WORD = regex.compile(
    rf"(?V1)([{UNSPACED}&&{_LETTER}]+)|\b[a-zA-Z](?:\+\+|#)(?!\w)|{_DOTTED}"
    rf"|[[\p{{L}}\p{{N}}]--{UNSPACED}][[{_LETTER}{_JOINERS}]--{UNSPACED}]*"
)
# What WORD finds in lower-case ASCII, at a third of the cost.
_ASCII_WORD = re.compile(r"\b[a-z](?:\+\+|#)(?!\w)|(?<![\w.])[a-z](?:\.[a-z])++(?!\.?\w)|[a-z0-9]+", re.ASCII)
_CHARACTER = regex.compile(r"\X")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+")
# Writers differ over the nukta and the candrabindu, and over digits.
_SPELLINGS = {
    **dict.fromkeys(map(ord, _JOINERS + "\u093c\u0307")),
    0x901: 0x902,
    **{zero + n: 48 + n for zero in (0x660, 0x6F0, *range(0x966, 0xD67, 0x80)) for n in range(10)},
}


def words(text: str) -> list[str]:
    """In lower case. Scripts without spaces give each character, and each pair of neighbours."""
    if text.isascii():
        if text.isalnum():
            return [text[:LONGEST_WORD].lower()]
        return [word.replace(".", "")[:LONGEST_WORD] for word in _ASCII_WORD.findall(text.lower())]
    found = []
    for match in WORD.finditer(unicodedata.normalize("NFKC", text).casefold().translate(_SPELLINGS)):
        if match[1]:
            earlier = ""
            for character in _CHARACTER.findall(match[1]):
                found += [earlier + character, character] if earlier else [character]
                earlier = character
        else:
            found.append(match[0].replace(".", "")[:LONGEST_WORD])
    return found


def term_of(word: str, tag: str) -> str:
    stem = stemmer_for(tag)(word) or word
    if not stem.isascii():
        stem = unicodedata.normalize("NFD", stem)
        stem = unicodedata.normalize("NFC", stem if stem.isalnum() else _ACCENTS.sub("", stem))
    return f"{tag}:{stem}"


def terms(text: str, tag: str) -> list[str]:
    return [term_of(word, tag) for word in words(text)]
