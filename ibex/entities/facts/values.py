"""From a text to a year, a list of people, or the name of a journal or company."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ibex.web import letters, squeeze
from ibex.web.lexicon import not_names, plain, word_list
from ibex.web.people import clean_person

MOST_AUTHORS, MOST_ALIASES = 100, 20
ET_AL = "et al."  # Ends a list of authors that is not whole.
_LONGEST_NAME, _LONGEST_LIST = 200, 3000
YEAR = r"(?:1[5-9]\d\d|20[0-3]\d)"
MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|[ey]|ust|t|t?ember|ober)?"
_YEAR = re.compile(rf"(?<!\d)({YEAR})(?:[01]\d[0-3]\d)?(?!\d)")
_NO_NAME = re.compile(r"://|www\.|\S@\S|[{}<>]|^/|^\W*$|^[\d\W]{5,}$|^\w*_\w*$|^[0-9a-f-]{20,}$")
_PLACEHOLDERS = frozenset(
    {"na", "none", "null", "undefined", "unknown", "default", "generic", "other", "others", "various"}
    | {"unbranded", "nobrand", "noname", "admin", "administrator", "staff", "unbekannt", "sonstige", "etal"}
)

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſΆ-ΫЀ-Я]"
_PARTICLE = r"(?:(?:van|von|de[nrl]?|della|d[iaou]s?|l[ae]|ten|ter|[ae]l)[ -]|d['’])"
_FAMILY_WORD = rf"{_CAPITAL}(?:['’]{_CAPITAL})?[^\W\d_A-Z][\w'’‐-]*+"
_FAMILY = rf"{_PARTICLE}*+{_FAMILY_WORD}(?: {_PARTICLE}*+{_FAMILY_WORD}){{0,2}}"
_INITIALS = rf"{_CAPITAL}(?:\.? ?[‐-]?{_CAPITAL}(?![^\W\d_A-Z])){{0,3}}(?!\w)\.?"
_BETWEEN = r"(?:,? Jr\.?)?(?:[ ,;&·]|and |und )*+"
_FAMILY_FIRST = re.compile(rf"({_FAMILY}) ?,? ({_INITIALS}){_BETWEEN}")
_INITIALS_FIRST = re.compile(rf"({_INITIALS}) ?({_FAMILY}){_BETWEEN}")
_INITIAL = re.compile(r"([^\W\d_])[. ]*+([‐-]?)")
_AND_OTHERS = re.compile(r"[ ,]*(?:et\.? al\b|u\. ?a\.|and others|…|\.\.\.).*")
_NEXT_LABEL = re.compile(r" [\w-]{3,30}: ")
_SEPARATOR = re.compile(r" ?[;&·|/、，] ?|,? (?:and|und|et|with) ")
_ROLE = re.compile(
    r" ?\((?:[Aa]ut\w+|\w+ Author)\)|(?<=[^\W\d]) ?[\d*†‡]+(?:, ?\d+|[a-h]{1,3}\b)*|, \d{4}-\d*"
    r"| ?\([\d, ]+\)| [a-h](?= ?,|$)|,? \[?author\]?\.?$| (?:編?著|지음)$"
)
_BESIDE_A_NAME = re.compile(
    r"https?://\S+|\S+@\S+|\+\d+|\[\.\.\.\]|\b(?:[MB]\.?(?:D|A|S|Sc)|Ph\.? ?D)\b\.?"
    r"| (?:[a-z]{1,2}|e?-?mail)(?= ?,|$)| (?=Universi|Institut|Department|Authors? [Ii]nfo)"
)
# After a family name alone, "M.D." would be initials.
_DEGREES = re.compile(r"([\w.] [\w'’-]{2,}+)(?:, (?:Ph\.? ?D|M\.?D|D\.?O|[MB]\.?Sc?|MPH|MBA|RN)\b\.?)+")
_NEXT_PERSON = re.compile(r"[,;&·•|，、]| (?:and|und|et|e|y|és|och|og|en) ")
_ABBREVIATION = re.compile(r"[a-z]{2}(?<!Prof)\. ")
_LONGEST_MARK = 3
_WORD = re.compile(r"\w+")
_LEFT_OUT = frozenset({"the", "of", "and", "in", "for", "on"})  # Of a journal's abbreviation.
ORGANISATION = re.compile(
    r"Uni[vw]ers|Institut|Istituto|College|Depart[ae]?ment|Fa[ck]ult|Hospital|Laborator|Organi[sz]ation|Ministr"
)
_FAMILY_IN_CAPITALS = re.compile(rf"(?:^|(?<=; )){_CAPITAL}{{3,}}(?=, {_CAPITAL}[^\W\d_A-Z])")


def year_in(text: str) -> int | None:
    return int(found[1]) if (found := _YEAR.search(text, 0, _LONGEST_NAME)) else None


def proper_name(text: str) -> str | None:
    """None for a placeholder, a code, or an address of any kind."""
    if len(text) > _LONGEST_NAME:
        return None
    name = squeeze(html.unescape(text) if "&" in text else text).strip(" ,;:|")
    return None if _NO_NAME.search(name) or letters(name) in _PLACEHOLDERS else name


def agrees_with(key: str, title: str) -> bool:
    """Whether a name with the letters `key` is the title, give or take a subtitle or a variant."""
    other = letters(title)
    return bool(other) and (key in other or other in key)


def abbreviates(short: str, journal: str) -> bool:
    starts, words = (
        [word for word in _WORD.findall(each.lower()) if word not in _LEFT_OUT] for each in (short, journal)
    )
    return len(words) == len(starts) > 1 and all(map(str.startswith, words, starts))


def people_in(text: str) -> list[str]:
    """The names, given name first, if the text is a list of people and nothing else."""
    if not 3 < len(text) < _LONGEST_LIST:
        return []
    others = (
        _AND_OTHERS.search(text) if any(sign in text for sign in ("al", "…", ". a", "..", "oth")) else None
    )
    text = text[: others.start() if others else None].strip(" ,;:")
    names = _with_initials(text) or _in_full(_FAMILY_IN_CAPITALS.sub(lambda found: found[0].title(), text))
    return [] if len(names) == 1 and _is_phrase(names[0]) else _ended(names, bool(others))


def _ended(names: list[str], has_others: bool = False) -> list[str]:
    return [*names[:MOST_AUTHORS], ET_AL] if names and (has_others or len(names) > MOST_AUTHORS) else names


def leading_people(text: str, may_be_unknown: bool = False) -> list[str]:
    """The names in a byline, between their addresses and degrees, and up to an affiliation or a link."""
    names: list[str] = []
    text, has_others = _AND_OTHERS.subn("", _BESIDE_A_NAME.sub(",", _ROLE.sub("", text[:_LONGEST_LIST])))
    for piece in _NEXT_PERSON.split(text):
        if len(piece := piece.strip()) > _LONGEST_MARK:
            name = None if _ABBREVIATION.search(piece) else clean_person(piece)
            if not name or ORGANISATION.search(name) or not_names().intersection(plain(name).split()):
                break
            names.append(name)
    return _ended(names, has_others > 0) if may_be_unknown or any(map(is_known_name, names[:3])) else []


def _with_initials(text: str) -> list[str]:
    for pattern, family, initials in (_FAMILY_FIRST, 1, 2), (_INITIALS_FIRST, 2, 1):
        names, at = [], 0
        while found := pattern.match(text, at):
            names.append(f"{_dotted(found[initials])} {found[family]}")
            at = found.end()
        # "A Novel" is a subtitle.
        if names and at >= len(text.rstrip(".")) and not (len(names) == 1 and text.startswith("A ")):
            return names
    return []


@lru_cache(maxsize=4096)
def _dotted(initials: str) -> str:
    return "".join(f"{letter}.{hyphen or ' '}" for letter, hyphen in _INITIAL.findall(initials)).strip()


def _in_full(text: str) -> list[str]:
    """A translator may follow, with the role in brackets, and so may where the authors work."""
    names: list[str] = []
    text = _ROLE.sub("", text)
    for piece in _SEPARATOR.split(_DEGREES.sub(r"\1", text) if ", " in text else text):
        for part in _given_first([part for part in map(str.strip, piece.split(",")) if len(part) > 1]):
            if part.endswith(")") or ORGANISATION.search(part):
                if not names:
                    return []
                if part.startswith("(") and len(names) > 1:
                    names.pop()
            elif part[-1].isupper() and (initialled := _with_initials(part)):
                names += initialled
            elif name := clean_person(part):
                names.append(name)
            else:
                return []
    return names


def _given_first(parts: list[str]) -> list[str]:
    """As in "Lee, Ann", and in "Lee, Ann, Berg, Jon"."""
    names: list[str] = []
    while len(parts) > 1 and not all(" " in each for each in parts[:2]) and not parts[1].endswith(")"):
        family, given, *parts = parts
        names.append(f"{given.rstrip('.') if given[-3:].islower() and len(given) > 3 else given} {family}")
    return names + parts


def is_known_name(name: str) -> bool:
    """Whether it reads as a person's with no label to say so. A subtitle has capitals too."""
    first, *others = plain(name).split()
    if first.endswith("."):
        return True
    if first == "a":
        return False
    is_word = any(
        each in word_list("common") and each not in word_list("family") and each not in word_list("given")
        for each in others
        if len(each) > 3  # Not a particle or an initial.
    )
    if first.partition("-")[0] in word_list("given"):
        return not is_word
    return (
        bool(others)
        and others[-1] in word_list("family")
        and word_list("common").isdisjoint([first, *others])
    )


def _is_phrase(name: str) -> bool:
    """As "Author Guidelines" is, which has the shape of a name."""
    words = plain(name).split()
    is_named = words[0] in word_list("given") or words[-1] in word_list("family")
    words = [word for word in words if not word.endswith(".")] or words  # "View PDF" has no initials.
    return (
        words[0] == "author" or words[-1] == "by" or (word_list("common").issuperset(words) and not is_named)
    )


def stated_authors(texts: Iterable[str]) -> list[str]:
    """Of texts that are said to be authors. Each may be a person, a list, or an organisation."""
    names: list[str] = []
    for text in texts:
        if len(names) > MOST_AUTHORS:
            break
        if _AND_OTHERS.fullmatch(text := squeeze(text[:_LONGEST_LIST])):
            return _ended(list(dict.fromkeys(names)), True)
        family, comma, given = text.partition(", ")
        if comma and "," not in given and " " not in family and ";" not in given and not given.isupper():
            text = f"{given} {family}" if given.replace(" ", "").isalpha() else text
        is_one = (
            text.replace(" ", "").isalpha()
            and " and " not in text
            and " et al" not in text
            and not text[-2:].isupper()
        )
        names += ([] if is_one else people_in(text)) or filter(None, [proper_name(text)])
    return _ended(list(dict.fromkeys(names)))


def synonyms_in(texts: Iterable[str]) -> list[str]:
    """A chemical's name may hold a comma, so commas separate only where nothing else does."""
    texts = (_NEXT_LABEL.split(text[:_LONGEST_LIST], maxsplit=1)[0] for text in texts)
    lists = (text.split(";" if ";" in text else ", ") for text in texts)
    names = (proper_name(each.rstrip(". ")) for listed in lists for each in listed)
    return [name for name in dict.fromkeys(names) if name and len(name) > 2][:MOST_ALIASES]


def value_of(field: str, texts: list[str]) -> Any:
    """A fact from the texts that a page gives for it."""
    if field == "authors":
        return stated_authors(texts)
    if field == "aliases":
        return synonyms_in(texts)
    return next(filter(None, map(year_in if field == "year" else proper_name, texts)), None)
