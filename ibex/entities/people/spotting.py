"""Names in text."""

import re
from collections.abc import Iterator
from functools import cache
from string import digits

from ibex.web import letters
from ibex.web.lexicon import not_names, plain, word_list
from ibex.web.people import clean_person

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ŽȘȚΆ-ΏΑ-ΩЀ-Я"
_PARTICLES = r"(?:(?:van|von|de[nrl]?|d[aiou]s?|l[ae]|te[nr]|bin|[ae]l|ap)\s){0,2}"
# The number of an affiliation may touch a name.
_REST_OF_WORD = (
    rf"(?:\.(?:-?[{_CAPITAL}]\.)*|[^\W\d_]++(?:['’-][^\W\d_]{{2,}}+)*+(?=\d{{0,2}}(?![\w@]|\.\w))"
    r"|['’][^\W\d_]{2,}+)"
)
_RUN = re.compile(
    rf"[{_CAPITAL}](?<![\w@.-].){_REST_OF_WORD}"
    rf"(?:(?:\s{_PARTICLES}|(?<=\.))[{_CAPITAL}]{_REST_OF_WORD}){{1,8}}"
)
_AFTER_INITIAL = re.compile(r"\.(?=\w\w)")  # As in "J.Graf".
_HONORIFIC = re.compile(r"\b(?:Dr|Prof|Mrs?|Ms|Herrn?|Frau|Mme|Dott|Mag|Ing|Professor)\.?\s(?:[a-z]+\.\s)*$")
ANNOUNCED = re.compile(
    r"(?:联系人|聯絡人|姓名|通[讯信]作者|作者简介|担当者?|담당자?) ?[:：] ?"
    r"([\u4e00-\u9fff]{1,2} [\u4e00-\u9fff]{1,3}|[\u4e00-\u9fff\uac00-\ud7af]{2,4})(?!\w)"
    r"|(?<!\w)([\u4e00-\u9fff\uac00-\ud7af]{2,4}) (?:\w{1,3} ?)?(?:기자|특파원|記者|记者)"
)
_PATRONYMICS = ("вич", "вна", "ична")


def _is_no_name(words: list[str], mailbox: str) -> bool:
    """A short word such as "East" is a family name after all if the mailbox ends with it."""
    found = not_names().intersection(words)
    return bool(found) and not all(
        3 < len(word) < 6 and mailbox.rstrip(digits).endswith(word) for word in found
    )


def is_mere_phrase(text: str, address: str) -> bool:
    """Common words in capitals, such as "Reply Cancel", are no name unless the address spells one."""
    words = plain(text).split()
    return not _mere_words().isdisjoint(words[-2:]) and not any(word[:3] in address for word in words)


@cache
def _mere_words() -> frozenset[str]:
    return word_list("common") - word_list("given") - word_list("family")


def as_person(text: str, mailbox: str) -> tuple[str, list[str]] | None:
    """The name and its traits. None unless the whole text is a person's name."""
    name = clean_person(text)
    if name is None:
        return None
    words = plain(name).replace("-", " ").split()
    if _is_no_name(words, mailbox):
        return None
    given, family = word_list("given"), word_list("family")
    if any(word in given and mailbox.startswith(word) for word in words[1 + (words[0] in given) : -1]):
        return None  # As in "Berlin Von Anna Berg" for anna.berg@.
    traits = ["honorific"] if _HONORIFIC.search(text.partition(name[:3])[0]) else []
    if name[0] > "\u2e80":
        # A Korean name has three syllables at most, unless its family name has two.
        is_known = name[:2] in family or (
            name[0] in family and (name[0] < "\uac00" or len(letters(name)) < 4)
        )
        traits += (
            ["known_family_name"] if is_known else ["unknown_names", *["common_word"] * (name[0] >= "\uac00")]
        )
    else:
        first = "known_given_name" if words[0] in given else "initial_first" if words[0].endswith(".") else ""
        traits += filter(
            None, [first, "known_family_name" if words[-1] in family else "" if first else "unknown_names"]
        )
    if any(len(word) > 3 and word not in given and word not in family for word in plain(name).split()[1:-1]):
        traits.append("extra_words")
    if not _mere_words().isdisjoint(words):
        traits.append("common_word")
    if name.isupper():
        traits.append("all_capitals")
    return name, traits


def people_in(line: str, mailbox: str) -> Iterator[tuple[str, bool]]:
    """The runs of capitalised words that may be names, and whether each is only part of its run."""
    for run in _RUN.finditer(line):
        honorific = run.start() and _HONORIFIC.search(line, max(0, run.start() - 30), run.start())
        prefix, piece = honorific[0] if honorific else "", list[str]()
        for word in [*_AFTER_INITIAL.sub(". ", run[0]).split(), ""]:
            if word and not _is_no_name(plain(word).split("-"), mailbox):
                piece.append(word)
                continue
            if len(piece) > 1:
                yield from ((prefix + " ".join(words), is_cut) for words, is_cut in _readings(piece))
            prefix, piece = f"{word} " if _HONORIFIC.match(f"{word} ") else "", []


def _readings(words: list[str]) -> Iterator[tuple[list[str], bool]]:
    """In German and in headings, other words have capitals too."""
    given = word_list("given")
    first = next((place for place, word in enumerate(words[:-1]) if plain(word).split("-")[0] in given), 0)
    if len(words) == 3 and words[2].endswith(_PATRONYMICS):
        yield words, False
        return
    yield words[first:], False
    if first:
        yield words, True
    if len(words) - first > 2 and not words[first + 1].endswith(".") and words[first + 1][0].isupper():
        yield words[first : first + 2], True
        yield words[-2:], True
