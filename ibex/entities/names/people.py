"""People's names in a text, and how well one fits an address."""

import gzip
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from ibex.entities.names.cleaning import Cleaned
from ibex.web import letters
from ibex.web.people import clean_person

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я"
_WORD = (
    rf"(?:[{_CAPITAL}]\.(?:-?[{_CAPITAL}]\.)*|[{_CAPITAL}][^\W\d_]*+(?:['’-][^\W\d_]++)*+(?![\w@]|\.\w+@))"
)
_RUN = re.compile(
    rf"(?<![\w@.-]){_WORD}(?:\s(?:(?:van|von|de[nrl]?|d[aiou]s?|l[ae]|te[nr]|bin|al)\s){{0,2}}{_WORD}){{1,8}}"
)
_HONORIFIC_BEFORE = re.compile(
    r"\b(?:Dr|Prof|Mrs?|Ms|Herrn?|Frau|Mme|Dott|Mag|Ing|Professor)\.?\s(?:[a-z]+\.\s)*$"
)
_LETTERS_WITHOUT_MARKS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "ı": "i"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def plain(word: str) -> str:
    """Lower case and without accents, as in an address."""
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFD", word.casefold().translate(_LETTERS_WITHOUT_MARKS))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


@cache
def _known(kind: str) -> frozenset[str]:
    return frozenset(
        gzip.decompress(files(__package__).joinpath(f"{kind}_names.txt.gz").read_bytes()).decode().split()
    )


@cache
def _not_names() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("not_names.txt").read_text(encoding="utf-8").split())


def as_person(text: str) -> Cleaned | None:
    """None unless the whole text is a person's name."""
    name = clean_person(text)
    if name is None:
        return None
    words = re.split(r"[\s-]+", plain(name))
    if not _not_names().isdisjoint(words):
        return None
    traits = ["honorific"] if _HONORIFIC_BEFORE.search(text.partition(name[:3])[0]) else []
    if len(words) == 1 or name[0] > "\u2e80":
        known = name[0] in _known("family") or name[:2] in _known("family")
        traits.append("known_family_name" if known else "unknown_names")
    elif words[0] in _known("given") or words[0].endswith("."):
        traits.append("known_given_name")
        traits += ["known_family_name"] * (words[-1] in _known("family"))
    else:
        traits.append("known_family_name" if words[-1] in _known("family") else "unknown_names")
    if name.count(" ") > 1 and sum(len(word) > 3 and word not in _known("given") for word in words[:-1]) > 0:
        traits.append("extra_words")
    return name, letters(name), tuple(traits)


def people_in(line: str) -> Iterator[tuple[str, int, int]]:
    """The runs of capitalised words in a line that may be names, each with the honorific before it."""
    for run in _RUN.finditer(line):
        piece: list[re.Match[str]] = []
        for word in [*re.compile(r"\S+").finditer(line, *run.span()), None]:
            if word and _not_names().isdisjoint(plain(word[0]).split("-")):
                piece.append(word)
                continue
            # In German and in headings, other words have capitals too.
            first = next(
                (n for n, each in enumerate(piece[:-1]) if plain(each[0]).split("-")[0] in _known("given")), 0
            )
            for words in (piece[first:], piece[first : first + 2], piece[-2:])[
                : 1 if len(piece) - first < 3 else 3
            ]:
                if len(words) > 1:
                    start, end = words[0].start(), words[-1].end()
                    honorific = _HONORIFIC_BEFORE.search(line, max(0, start - 30), start)
                    yield line[honorific.start() if honorific else start : end], start, end
            piece = []


def fit(name: str, address: str) -> str:
    """How the name and the address agree, as one word of evidence."""
    mailbox, _, host = address.partition("@")
    box = re.sub(r"[^a-z]", "", mailbox)
    fits = [
        _fit(spelling, mailbox, box, host)
        for spelling in {plain(name), plain(name.lower().translate(_UMLAUTS))}
    ]
    best = min(fits)
    if best < len(_FITS):
        return _FITS[best]
    if not plain(name).isascii() or len(box) < 4 or any(map(str.isdigit, mailbox)):
        return "fit_unknown"
    return "misfit"


_FITS = ("fits_in_full", "fits_family_name", "fits_given_name", "fits_initials", "fits_host", "fits_in_part")


def _fit(name: str, mailbox: str, box: str, host: str) -> int:
    parts = re.findall(r"[a-z]+", name.replace("'", "").replace("’", ""))
    if len(parts) < 2:
        return len(_FITS)
    given, family = parts[0], parts[-1]
    initials = "".join(part[0] for part in parts)
    held = [part for part in parts if len(part) > 2 and part in box]
    rest = box
    for part in held:
        rest = rest.replace(part, "", 1)
    explained = len(rest) < 3 and set(rest) <= set(initials)
    tests = (
        (given in held and len(held) > 1) or box in (given + family, family + given),
        (explained and bool(held) and given not in held)
        or (len(box) > 5 and (given[0] + family).startswith(box)),
        explained and given in held,
        box
        in (
            initials,
            given[0] + family[0],
            given[:2] + family[:2],
            given[0] + family[:2],
            family[:2],
            family[:3],
        ),
        len(family) > 3 and family in host,
        any(len(part) > 3 for part in held)
        or (len(family) > 4 and family[:4] in box)
        or (len(box) > 2 and given.startswith(box)),
    )
    return tests.index(True) if True in tests else len(_FITS)
