"""Pages that a language model wrote in the designs of real sites, with their model-labelled names.

In `written/*.txt`, a page is a line `@ URL`, a line `= IDENTIFIER NAME || OTHER NAME` for each answer, and
its HTML. The name `-` says that the page gives none. `{isbn1}`, `{gtin1}` and `{cas1}` stand for valid
numbers; `{isbn1-}` has hyphens, and `{isbn1x}` ten digits.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from ibex.ids import BUILT_IN, load_types
from scripts.training.names import invented_ids

_FOLDER = Path(__file__).with_name("written")
_NUMBER = re.compile(r"\{(isbn|gtin|cas)(\d+)([-x]?)\}")


class Written(NamedTuple):
    url: str
    html: str
    answers: dict[str, list[str]]


def written_pages() -> Iterator[Written]:
    sources = "\n".join(path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.txt")))
    for source in re.split(r"(?m)^@ ", sources)[1:]:
        url, *lines = _with_numbers(source).splitlines()
        answers = {}
        while lines[0].startswith("= "):
            identifier, names = lines.pop(0)[2:].split(" ", 1)
            identifier = identifier.zfill(14) if identifier.isdigit() and identifier[0] != "9" else identifier
            answers[identifier.lower()] = [name for name in names.split(" || ") if name != "-"]
        yield Written(url, "\n".join(lines), answers)


def written_names() -> Iterator[tuple[str, str, str]]:
    """Each name, with its page's URL and what it names."""
    kinds = load_types(BUILT_IN).values()
    for page in written_pages():
        for identifier, names in page.answers.items():
            thing = next((kind.thing for kind in kinds if kind.normalize(identifier) == identifier), "")
            yield from ((page.url, thing, name) for name in names[:1])


def _with_numbers(source: str) -> str:
    def number(match: re.Match[str]) -> str:
        code = getattr(invented_ids, match[1])(Random(source[:200] + match[2]))
        if match[3] == "x":
            check = sum(weight * int(digit) for weight, digit in enumerate(code[3:12], start=1)) % 11
            return code[3:12] + "0123456789X"[check]
        return f"{code[:3]}-{code[3]}-{code[4:8]}-{code[8:12]}-{code[12]}" if match[3] else code

    return _NUMBER.sub(number, source)
