"""`ibex attributes extract`. The map stores the nodes of each page; `reducing` reads whole sites."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Unpack

from ibex import engine
from ibex.attributes.extraction.page_rows import PAGES, page_rows
from ibex.attributes.model import Model
from ibex.errors import UsageError
from ibex.userfiles import FilePath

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
    """Write each page's attributes to `out`/attributes. Without a model, schema.org markup is used."""
    if bootstrap and model is None:
        raise UsageError("bootstrapping needs a model; without one, sites with markup are the seeds already")
    learnt = None if model is None else Model.load(model)
    job = engine.Job(
        NAME,
        partial(page_rows, learnt is not None),
        {"pages": PAGES},
        partial(_reduce, learnt, bootstrap),
        settings={"model": learnt and hashlib.sha256(learnt.to_bytes()).hexdigest(), "bootstrap": bootstrap},
        slow_reduce=True,
    )
    summary = engine.map_shards(job, inputs, out, engine.RunOptions.of(**options))
    return AttributesSummary(**vars(summary), has_model=learnt is not None)


def _reduce(model: Model | None, bootstrap: bool, parts: Parts) -> dict[str, Table]:
    from ibex.attributes.extraction.reducing import (
        attribute_table,
    )  # Here, so that mapping never loads pandas.

    return {NAME: attribute_table(parts, model, bootstrap)}
