"""Chinese, Japanese and Korean names, which no space sets apart and addresses spell in Latin letters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from anyascii import anyascii

from ibex.web.lexicon import word_list
from ibex.web.model import BREAK
from ibex.web.model.blocks import plain_text

_HAN = "[\u4e00-\u9fff]"
_LONGEST_SYLLABLE = 6
_REPORTER = ("기자", "記者", "记者")
_BYLINE = 12  # Characters before the word for a reporter.
# Addresses spell the commonest Korean family names in an older way.
_KOREAN_FAMILIES = dict(
    zip("김이박최정강조", ("kim", "lee", "park", "choi", "jung", "kang", "cho"), strict=True)
)


def in_latin_letters(name: str) -> list[str]:
    """With the family name first, and last. Each character is a syllable."""
    family, *given = (anyascii(each).lower() for each in name.replace(" ", ""))
    family = _KOREAN_FAMILIES.get(name[0], family)
    return [" ".join([family, *given]), " ".join([*given, family])]


def possible_owners(text: str, mailbox: str) -> Iterator[str]:
    """The first bylines in a text, and the Chinese names whose syllables a mailbox spells."""
    for title in _REPORTER:
        if (at := text.find(title)) >= 0:
            yield plain_text(text[max(0, at - _BYLINE) : at + len(title)].rpartition(BREAK)[2])
    box = re.sub("[^a-z]", "", mailbox)
    for size in range(1, min(len(box), _LONGEST_SYLLABLE + 1)):
        for family, given in ((box[:size], box[size:]), (box[-size:], box[:-size])):
            if characters := _han_families().get(family):
                yield from _spelt(dict.fromkeys(re.findall(f"[{characters}]{_HAN}{{1,2}}", text)), given)


def _spelt(runs: Iterable[str], given: str) -> Iterator[str]:
    """A given name has one or two syllables, which a mailbox has whole or as initials."""
    for run in runs:
        syllables = [anyascii(each).lower() for each in run[1:]]
        for some in (syllables, syllables[:1]):
            if given in ("".join(some), "".join(each[:1] for each in some)):
                yield run[: 1 + len(some)]
                break


@cache
def _han_families() -> dict[str, str]:
    """The characters of family names, by their syllable."""
    families: dict[str, str] = defaultdict(str)
    for name in sorted(filter(re.compile(_HAN).fullmatch, word_list("family"))):
        families[anyascii(name).lower()] += name
    return dict(families)
