"""Words that have a second spelling: Wi-Fi and wifi, Lönnhagen and Loennhagen.

Beside the terms of such a word, the index holds an alias, which leads from the second spelling to them:
`~en:wifi=en:wi=en:fi`.
"""

import re
import unicodedata

import regex

from ibex.search.text.words import UNSPACED, term_of, words

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_HYPHEN = re.compile("[-‐‑&]")
_COMPOUND = regex.compile(rf"(?V1)(?<!{_LETTER}){_LETTER}++(?:{_HYPHEN.pattern}{_LETTER}++)++")
_MOST_PIECES = 3  # Longer runs are addresses and file names.
LONGEST_PARTICLE = 2  # A piece that means nothing alone.
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "æ": "ae", "œ": "oe"})
_HAS_SPELLINGS = re.compile(
    f"{_HYPHEN.pattern}|[{''.join(map(chr, _WRITTEN_OUT))}\u0308\u030a]", re.IGNORECASE
)


def compounds(chunk: str) -> list[tuple[tuple[int, int], list[str]]]:
    """Where each is, and its words. Numbers alone, as in 2-3, make none."""
    if not _HYPHEN.search(chunk):
        return []
    found = [(match.span(), words(match[0])) for match in _COMPOUND.finditer(chunk)]
    return [
        (span, pieces)
        for span, pieces in found
        if 1 < len(pieces) <= _MOST_PIECES and not all(map(str.isdigit, pieces))
    ]


def written_out(word: str) -> str:
    """As it is typed on a keyboard without its letters."""
    return word.translate(_WRITTEN_OUT)


def aliases(chunk: str, tag: str) -> list[str]:
    if not _HAS_SPELLINGS.search(chunk):
        return []
    runs = [pieces for _, pieces in compounds(chunk)]
    runs += [run[:2] for run in runs if run[2:] and len(run[0]) <= LONGEST_PARTICLE]  # As in Wi-Fi-enabled.
    spellings = [("".join(run), run) for run in runs]
    if written_out(folded := unicodedata.normalize("NFC", chunk.lower())) != folded:
        spellings += [(written_out(word), [word]) for word in words(chunk)]
    pairs = [(term_of(other, tag), [term_of(word, tag) for word in own]) for other, own in spellings]
    return [alias_start(other) + "=".join(own) for other, own in pairs if [other] != own]


def alias_start(term: str) -> str:
    """What the aliases of a term start with."""
    return f"~{term}="


def is_alias(term: str) -> bool:
    return term.startswith("~")


def sequence_of(term: str) -> list[str]:
    """The terms that stand in a page's text for a term, an alias, or a phrase with spaces between terms."""
    return term.split("=")[1:] if is_alias(term) else term.split(" ")
