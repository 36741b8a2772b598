"""Names anywhere on a page that an email address spells out."""

import html
import re
from collections.abc import Iterator

from stringzilla import find, rfind

from ibex.entities.people.fit import TELLING_FITS, fit
from ibex.entities.people.spotting import as_person, people_in
from ibex.web import BLOCK_TAGS

_PLACES = 3  # Of one word, on each side of the address.
_REACH, _WINDOW = 1_000_000, 160
_LETTERS = re.compile(r"[a-z]+")
# A given and a family name in two fields of a script, or in two elements, are one name.
_TO_FAMILY_NAME = r"""[\w\s,:{}"\\#]{1,20}?(?:last|family|sur)[_-]?name\\*"[\s,:"\\_]{1,8}"""
_BETWEEN_NAMES = re.compile(
    rf'"{_TO_FAMILY_NAME}|\\\\*+"{_TO_FAMILY_NAME}'  # Each branch starts with a fixed character, for speed.
    rf"""|</?(?!(?:{"|".join(sorted(BLOCK_TAGS))}|a|sup)\b)\w[^<>]*>""",
    re.IGNORECASE,
)
_CITATION_AUTHOR = re.compile(r'<meta name="?citation_author"? content="([^",]++)(?:,([^"]++))?"[^<>]*>')
_BETWEEN_COLUMNS = re.compile(r" (?<=[a-z] ) {2,}+(?=[A-Z])")  # Of preformatted text.
_ESCAPE = re.compile(r"\\\\*+u(00[c-f][0-9a-f]|01[0-7][0-9a-f])", re.IGNORECASE)


def names_fitting(address: str, source: bytes, position: int) -> Iterator[tuple[str, str]]:
    """Each with how it fits, those nearest to a position first."""
    seen: set[str] = set()
    read: list[int] = []
    words = _words_to_find(address)
    for word in words:
        for place in _places(source, word, position):
            if source[place - 1 : place].isalpha() or any(
                abs(place - other) < _WINDOW // 2 for other in read
            ):
                continue
            read.append(place)
            text = source[max(0, place - _WINDOW) : place + _WINDOW].decode(errors="ignore")
            if "_author" in text:
                text = _CITATION_AUTHOR.sub(lambda tag: f"; {tag[2] or ''} {tag[1]};", text)
            if "   " in text:
                text = _BETWEEN_COLUMNS.sub("; ", text)
            text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), _BETWEEN_NAMES.sub(" ", text))
            for run, is_cut in people_in(" ".join(html.unescape(text).split())):
                if (
                    not is_cut
                    and run not in seen
                    and any(each in run.encode(errors="ignore") for each in words)
                ):
                    seen.add(run)
                    person = as_person(run)
                    if person and (how := fit(person[0], address)[0]) in TELLING_FITS:
                        yield run, how


def _words_to_find(address: str) -> list[bytes]:
    """How the parts of the mailbox would start as names. Short, since a name may go on with an accent."""
    parts = [part for part in _LETTERS.findall(address.partition("@")[0]) if len(part) > 2]
    starts = parts[1::-1] if len(parts) > 1 else [part[skip:] for part in parts for skip in (1, 0, 2)]
    return [start[:5].capitalize().encode() for start in starts if len(start) > 2]


def _places(source: bytes, word: bytes, position: int) -> list[int]:
    places = []
    before = after = position
    for _ in range(_PLACES):
        if before >= 0 and (before := rfind(source, word, max(0, position - _REACH), before)) >= 0:
            places.append(before)
        if after >= 0 and (after := find(source, word, after + 1, position + _REACH)) >= 0:
            places.append(after)
    return sorted(places, key=lambda place: abs(place - position))
