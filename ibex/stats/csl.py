"""Works as CSL-JSON, which pandoc and reference managers read."""

from collections.abc import Iterable
from typing import Any, TextIO

from ibex.stats.works import KEY_START, Author, Work
from ibex.support.display import json_text

OUR_START = rf'\[\n(?:\]\n\Z|\{{"id":"{KEY_START})'
_OTHERS = {"literal": "others"}  # Pandoc prints it as "et al.".
_KINDS = {"isbn": "book", "issn": "periodical"}


def write_csl(works: Iterable[Work], file: TextIO) -> int:
    count = 0
    file.write("[")
    for work in works:
        file.write(",\n" if count else "\n")
        file.write(json_text({name: value for name, value in _item(work).items() if value}))
        count += 1
    file.write("\n]\n")
    return count


def _item(work: Work) -> dict[str, Any]:
    on_arxiv = {"number": f"arXiv:{work.id}", "URL": f"https://arxiv.org/abs/{work.id}"}
    return {
        "id": work.key,
        "type": _KINDS.get(work.type, "article-journal" if work.journal else "article"),
        "title": work.title,
        "author": [*map(_name, work.authors), *[_OTHERS] * work.et_al],
        "issued": work.year and {"date-parts": [[work.year]]},
        "container-title": work.journal,
        "publisher": work.publisher,
        **(on_arxiv if work.type == "arxiv" else {work.type.upper(): work.id}),
    }


def _name(author: Author) -> dict[str, str]:
    if not author.given:
        return {"literal": author.family}
    return {part: text for part, text in author._asdict().items() if text}
