"""How well a person's name fits an email address."""

import re

from anyascii import anyascii

from ibex.entities.names.clues import BITS, FITS
from ibex.entities.people.east_asian import in_latin_letters
from ibex.web.lexicon import plain, word_list

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WORDS = re.compile(r"[a-z]+")
TELLING_FITS = sum(BITS[name] for name in FITS[:4])


def fit(name: str, address: str) -> tuple[str, ...]:
    """The words of evidence."""
    mailbox, _, host = address.partition("@")
    box = "".join(_WORDS.findall(plain(mailbox)))
    spellings = [name.lower()] if name.isascii() else [plain(name), plain(name.lower().translate(_UMLAUTS))]
    if not spellings[0].isascii():
        spellings += (
            in_latin_letters(spellings[0]) if name[0] > "\u2e80" else [anyascii(spellings[0]).lower()]
        )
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
