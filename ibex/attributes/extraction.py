"""`ibex attributes extract` and `evaluate`. The map outlines pages; `reducing` reads whole sites."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Unpack

from ibex import engine
from ibex.attributes.labels import address_key, attribute_key, read_labels
from ibex.attributes.model import Model
from ibex.attributes.page_rows import PAGES, outline_rows
from ibex.attributes.scoring import Evaluation, score
from ibex.errors import UsageError
from ibex.userfiles import FilePath, utf8_path

if TYPE_CHECKING:
    from ibex.engine import Parts, RunKeywords, Table

NAME = "attributes"


@dataclass(frozen=True)
class AttributesSummary(engine.RunSummary):
    has_model: bool

    def __str__(self) -> str:
        if self.has_model or not self.pages or any(self.rows[NAME].values()):
            return super().__str__()
        return (
            f"{super().__str__()}\nNo page has schema.org markup about its main item. "
            "Label about ten pages of one site, run `ibex attributes learn`, and pass its model with --model."
        )


def extract(
    inputs: FilePath | Iterable[FilePath],
    *,
    out: FilePath,
    model: FilePath | None = None,
    bootstrap: bool = False,
    **options: Unpack[RunKeywords],
) -> AttributesSummary:
    """Write each page's attributes to `out`/attributes. Without a model, schema.org markup teaches."""
    if bootstrap and model is None:
        raise UsageError("bootstrapping needs a model; without one, sites with markup are the seeds already")
    learnt = None if model is None else Model.load(model)
    job = engine.Job(
        NAME,
        partial(outline_rows, learnt is not None),
        {"pages": PAGES},
        partial(_reduce, learnt, bootstrap),
        settings={"model": learnt and hashlib.sha256(learnt.to_bytes()).hexdigest(), "bootstrap": bootstrap},
        slow_reduce=True,
    )
    summary = engine.map_shards(job, inputs, out, engine.RunOptions.of(**options))
    return AttributesSummary(**vars(summary), has_model=learnt is not None)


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
    for url, name, value, confidence in _stored_rows(folder):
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


def _stored_rows(folder: FilePath) -> Iterator[tuple]:
    with utf8_path(str(engine.open_result(folder, NAME).store)) as place:
        for batch in engine.open_result(place, NAME).dataset(NAME).to_batches():
            yield from zip(*batch.to_pydict().values(), strict=True)
