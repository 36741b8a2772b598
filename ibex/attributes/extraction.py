"""`ibex attributes extract` and `evaluate`. The map outlines pages; `reducing` reads whole sites."""

from __future__ import annotations

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Unpack

import orjson
import pyarrow as pa

from ibex import engine
from ibex.attributes.labels import address_key, attribute_key, read_labels
from ibex.attributes.model import Model
from ibex.attributes.outline import outline_of
from ibex.attributes.scoring import Evaluation, score
from ibex.attributes.stated import stated_by
from ibex.errors import UsageError
from ibex.userfiles import FilePath
from ibex.web import Page

if TYPE_CHECKING:
    from ibex.engine import Parts, RunKeywords, RunSummary, Table

NAME = "attributes"
PAGES = pa.schema(
    [
        ("site", pa.string()),
        ("order", pa.int64()),  # A hash of the address, so that any run of pages is a fair sample.
        ("size", pa.int64()),
        ("date", pa.string()),
        ("type", pa.string()),  # Of the main item in the page's markup.
        ("stated", pa.binary()),
        ("url", pa.string()),
        ("outline", pa.binary()),
    ]
)


def extract(
    inputs: FilePath | Iterable[FilePath],
    *,
    out: FilePath,
    model: FilePath | None = None,
    bootstrap: bool = False,
    **options: Unpack[RunKeywords],
) -> RunSummary:
    """Write each page's attributes to `out`/attributes. Without a model, schema.org markup teaches."""
    if bootstrap and model is None:
        raise UsageError("bootstrapping needs a model; without one, sites with markup are the seeds already")
    learnt = None if model is None else Model.load(model)
    job = engine.Job(
        NAME,
        partial(_outline_rows, learnt is not None),
        {"pages": PAGES},
        partial(_reduce, learnt, bootstrap),
        settings={"model": learnt and hashlib.sha256(learnt.to_bytes()).hexdigest(), "bootstrap": bootstrap},
        code=["ibex.attributes"],
        slow_reduce=True,
    )
    return engine.map_shards(job, inputs, out, engine.RunOptions.of(**options))


def _outline_rows(has_model: bool, page: Page, counts: Counter[str]) -> Iterator[tuple[str, tuple]]:
    kind, stated = stated_by(page)
    counts["pages_with_markup"] += bool(stated)
    # When markup supplies the labels, it must stay out of the text that they are looked for in.
    outline = outline_of(page.url, page.tree, stated if has_model else {}).pack()
    markup = b"" if has_model or not stated else orjson.dumps(stated)
    order = zlib.crc32(page.url.encode(errors="replace"))
    size = len(outline) + len(markup)
    yield "pages", (page.domain, order, size, page.date or "", kind, markup, page.url, outline)


def _reduce(model: Model | None, bootstrap: bool, parts: Parts) -> dict[str, Table]:
    from ibex.attributes.reducing import attribute_table  # Here, so that mapping never loads pandas.

    return {NAME: attribute_table(parts, model, bootstrap)}


def evaluate(folder: FilePath, labels: FilePath) -> Evaluation:
    """Score the attributes in a result folder against labels."""
    from ibex.attributes.spelling import means_the_same  # Here, so that mapping never loads the learner.

    wanted = read_labels(labels)
    spelling = {address_key(label.url): label.url for label in wanted}
    names = {attribute_key(label.attribute): label.attribute for label in wanted}
    given = []
    for batch in engine.open_result(folder, NAME).dataset(NAME).to_batches():
        for url, name, value, confidence in zip(*batch.to_pydict().values(), strict=True):
            if (key := address_key(url)) in spelling:
                given.append((-confidence, (spelling[key], names.get(attribute_key(name), name), value)))
    result = [row for _, row in sorted(given)]
    surest = {(url, name): value for url, name, value in reversed(result)}
    rows = []
    for label in wanted:
        url = spelling[address_key(label.url)]
        value = surest.get((url, label.attribute), "")
        rows.append((url, label.attribute, value if means_the_same(label.value, value) else label.value))
    return score(result, rows)
