"""Results for a terminal, for programs, and for scorers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, TextIO
from urllib.parse import quote

from ibex import stats
from ibex.search.results import Hit, Results
from ibex.support.display import json_text, printable

_TAG = "ibex"
RUN_START = rf"\S+ Q0 \S+ 1 \S+ {_TAG}\n"


def write_results(results: Results, format: str, file: TextIO, query_id: str | None = None) -> None:
    """As `table` or `json`. With a `query_id`, the JSON takes one line, so that many make JSON Lines."""
    if format == "json":
        named = {} if query_id is None else {"query_id": query_id}
        print(json_text(named | asdict(results), indent=query_id is None), file=file)
        return
    marks = ("\x1b[1m", "\x1b[0m") if file.isatty() else ("**", "**")
    blocks = [] if query_id is None else [printable(f"Query {query_id}: {results.query}")]
    blocks += map(_card_text, results.entities)
    blocks += ["\n".join(_hit_lines(hit, marks)) for hit in results.hits]
    file.writelines(f"{block}\n\n" for block in blocks)


def write_run(query_id: str, ranking: Iterable[tuple[str, float]], file: TextIO) -> None:
    """Scorers sort by score and ignore the rank, so equal scores are stepped down to keep the order."""
    lines, earlier, query_id = [], float("inf"), _one_column(query_id)
    for rank, (name, score) in enumerate(ranking, start=1):
        earlier = min(score, earlier - 1e-5)
        lines.append(f"{query_id} Q0 {_one_column(name)} {rank} {earlier:.6f} {_TAG}\n")
    file.writelines(lines)


def _one_column(name: str) -> str:
    return name if name.isalnum() else printable(re.sub(r"\s", lambda space: quote(space[0]), name))


def _card_text(card: dict[str, Any]) -> str:
    variants = {"variants": [f"one of {card['variants']:,} with this name"]} if card["variants"] > 1 else {}
    return stats.card_text(card | {"attributes": card["attributes"] | variants})


def _hit_lines(hit: Hit, marks: tuple[str, str]) -> Iterator[str]:
    yield f"{hit.rank}. {printable(hit.title)}"
    yield f"   {printable(hit.url or hit.id)}"
    yield "   " + "".join(
        printable(text).join(marks) if marked else printable(text) for text, marked in hit.pieces()
    )
    if hit.near_copies:
        yield f"   Near copies folded: {len(hit.near_copies)}"
    for label, text in ("Translation", hit.translation), ("Summary", hit.summary):
        if text:
            yield f"   {label}: {printable(text)}"
