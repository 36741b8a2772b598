"""How well a person's name fits an email address."""

import re
from collections.abc import Iterator
from functools import cache

from anyascii import anyascii

from ibex.entities.names.clues import BITS, FITS
from ibex.web.lexicon import plain, word_list

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Addresses spell the commonest Korean family names in an older way.
_KOREAN_FAMILIES = {
    "김": "kim",
    "이": "lee",
    "박": "park",
    "최": "choi",
    "정": "jung",
    "강": "kang",
    "조": "cho",
}
_WORDS = re.compile(r"[a-z]+")
TELLING_FITS = sum(BITS[name] for name in FITS[:4])


def fit(name: str, address: str) -> tuple[str, ...]:
    """The words of evidence."""
    mailbox, _, host = address.partition("@")
    box = "".join(_WORDS.findall(plain(mailbox)))
    spellings = [name.lower()] if name.isascii() else [plain(name), plain(name.lower().translate(_UMLAUTS))]
    if not spellings[0].isascii():
        spellings += _in_latin_letters(spellings[0])
    best = min([_fit(spelling, box, host) for spelling in spellings])
    if best == len(FITS):
        return ("fit_unknown",) if is_code(address) or not spellings[0].isascii() else ("misfit",)
    parts = _WORDS.findall(spellings[-1]) or [name]
    is_in_parts = not best and not mailbox.isalnum()
    holds = {
        "mailbox_in_parts": is_in_parts,
        # As in "Acme Tools" for acme@acme.example.
        "mailbox_is_host": not is_in_parts and len(box) > 2 and box in host.replace("-", ""),
        # In "Berlin Anna Berg" for anna.berg@, the first word is no part of the name.
        "both_ends_fit": all(part[:3] in box or box.startswith(part[0]) for part in (parts[0], parts[-1])),
        "host_has_name": len(parts[-1]) > 3 and parts[-1] in host.replace(".", ""),
    }
    return FITS[best], *filter(holds.get, holds)


def _in_latin_letters(name: str) -> list[str]:
    if name[0] < "\u2e80":
        return [anyascii(name).lower()]
    # A character is a syllable, and the first is the family name.
    family, *given = (anyascii(each).lower() for each in name.replace(" ", ""))
    family = _KOREAN_FAMILIES.get(name[0], family)
    return [" ".join([family, *given]), " ".join([*given, family])]


def han_names(text: str, address: str) -> Iterator[str]:
    """The Chinese names in a text whose syllables the mailbox spells. No space marks where they end."""
    box = "".join(_WORDS.findall(address.partition("@")[0]))
    for family, syllable in _han_families():
        rest = box.removeprefix(syllable) if box.startswith(syllable) else box.removesuffix(syllable)
        for found in (
            re.finditer(f"{family}[\u4e00-\u9fff]{{1,2}}", text) if rest != box and family in text else ()
        ):
            given = [anyascii(each).lower() or "?" for each in found[0][1:]]
            for size in (2, 1):
                if rest in ("".join(given[:size]), "".join(each[0] for each in given[:size])):
                    yield found[0][: 1 + size]
                    break


@cache
def _han_families() -> list[tuple[str, str]]:
    characters = sorted(
        each for each in word_list("family") if len(each) == 1 and "\u4e00" <= each <= "\u9fff"
    )
    return [(each, anyascii(each).lower()) for each in characters]


def is_code(address: str) -> bool:
    """Whether the mailbox is too short, or has digits, so that any name might be its owner's."""
    mailbox = address.partition("@")[0].replace(".", "").replace("-", "").replace("_", "")
    return len(mailbox) < 4 or not mailbox.isalpha()


def mailbox_traits(address: str, sites: tuple[str, ...]) -> tuple[int, ...]:
    """Its length, and whether it is a code, holds a name, holds a common word, and is on the page's site."""
    mailbox, _, host = address.partition("@")
    parts = _WORDS.findall(plain(mailbox))
    names = sum(part in word_list("given") or part in word_list("family") for part in parts)
    words = sum(part in word_list("common") for part in parts)
    return len(mailbox), is_code(address), names, words, host.endswith(sites)


def _is_own_domain(host: str, given: str, family: str) -> bool:
    """As in ann@berg.example and ann@annberg.example. The last letters may be a top-level domain."""
    spellings = (host.partition(".")[0].replace("-", ""), host.replace(".", ""))
    is_spelt = given + family in spellings[0] or not {family, given[0] + family}.isdisjoint(spellings)
    return len(family) > 3 and is_spelt


def _fit(name: str, box: str, host: str) -> int:
    parts = _WORDS.findall(name.replace("'", "").replace("’", ""))
    if len(parts) < 2:
        return len(FITS)
    given, family = parts[0], parts[-1]
    initials = "".join([part[0] for part in parts])
    held = [part for part in parts if len(part) > 2 and part in box]
    rest = box
    for part in held:
        rest = rest.replace(part, "", 1)
    # A given name of two syllables is often shortened to a letter of each.
    spare = initials + given * rest.startswith(given[0])
    # A page often leaves out the middle name whose initial the mailbox has.
    has_middle = len(family) > 3 and len(rest) == 2 and box == given[0] + rest[1] + family
    explained = bool(held) and len(rest) < 4 and (set(rest) <= set(spare) or has_middle)
    tests = (
        (given in held and len(held) > 1)
        or box in (given + family, family + given)
        or (box == given and _is_own_domain(host, given, family))
        or (family in held and len(rest) > 3 and given.startswith(rest)),
        (explained and (given[0] in rest or (given in held and family[0] in rest)))
        or (len(box) > 5 and (given[0] + family).startswith(box)),
        explained and given not in held,
        explained,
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
    return tests.index(True) if True in tests else len(FITS)
