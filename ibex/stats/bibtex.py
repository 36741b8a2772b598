"""Works as BibTeX entries, in which crawled text stays text."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import TextIO
from urllib.parse import quote

from ibex.stats.works import KEY_START, Author, Work

OUR_START = rf"@[a-z]+\{{{KEY_START}"
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)
# BibTeX counts a brace even after a backslash. Not every reader knows these commands, so they come second.
_UNPAIRED_ESCAPES = _ESCAPES | {ord("{"): r"\textbraceleft{}", ord("}"): r"\textbraceright{}"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)")
_PARTS_NAMES = re.compile(r"(?i),|\band\b")
# Styles print an identifier verbatim, so it cannot be escaped. These signs would start a command or end it.
_UNSAFE_VERBATIM = re.compile(r"[\\{}^$\s]")


def write_bibtex(works: Iterable[Work], file: TextIO) -> int:
    count = 0
    for work in works:
        fields = "".join(f"  {name} = {{{value}}},\n" for name, value in _fields(work).items() if value)
        kind = (
            "book" if work.type == "isbn" else "article" if work.journal and work.type != "issn" else "misc"
        )
        file.write(f"@{kind}{{{work.key},\n{fields}}}\n\n")
        count += 1
    return count


def _fields(work: Work) -> dict[str, str]:
    identifier = _UNSAFE_VERBATIM.sub(lambda unsafe: quote(unsafe[0]), work.id)
    return {
        "author": " and ".join([*map(_name, work.authors), *["others"] * work.et_al]),
        # The second pair of braces keeps its capitals.
        "title": work.title and f"{{{_text(work.title)}}}",
        "journal": _text(work.journal),
        "year": str(work.year or ""),
        "publisher": _whole(_text(work.publisher)),
        **(
            {"eprint": identifier, "archiveprefix": "arXiv"}
            if work.type == "arxiv"
            else {work.type: identifier}
        ),
    }


def _text(text: str) -> str:
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text))]
    is_paired = min(depths) == depths[-1] == 0
    return _LIGATURE.sub("{}", text.translate(_ESCAPES if is_paired else _UNPAIRED_ESCAPES))


def _whole(text: str) -> str:
    return f"{{{text}}}" if _PARTS_NAMES.search(text) else text


def _name(author: Author) -> str:
    if not author.given:
        return f"{{{_text(author.family)}}}"
    return ", ".join(_whole(_text(part)) for part in (author.family, author.suffix, author.given) if part)
