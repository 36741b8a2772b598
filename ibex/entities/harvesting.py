"""`harvest` and `merge`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

from ibex.engine import Job, RunKeywords, RunOptions, Table, map_shards, merge_runs, open_result, status
from ibex.engine.masking import ADDRESSES, ORCIDS
from ibex.engine.store import Store
from ibex.entities.corrections.loading import LedgerLoader
from ibex.entities.extraction import Extraction, named_rows
from ibex.entities.names.model import crawl_weights
from ibex.entities.schemas import CANDIDATE_ROWS, MENTION_ROWS
from ibex.entities.summary import HarvestSummary
from ibex.errors import UsageError
from ibex.ids import IdType, installed_types, load_types

if TYPE_CHECKING:
    import pyarrow as pa

    from ibex.engine import Parts

Location = str | os.PathLike[str]


def harvest(
    inputs: Location | Iterable[Location],
    out: Location,
    *,
    types: str | Iterable[str] | None = None,
    offers: bool = False,
    **options: Unpack[RunKeywords],
) -> HarvestSummary:
    """Find the identifiers in web archives, name them, and write the tables to `out`.

    `types` holds names of types, or paths of `.py` files that define one. A rerun reads only what is new.
    `offers` adds a table of the things for sale, with their prices.
    """
    job = harvest_job(types, offers)
    return HarvestSummary.of_run(map_shards(job, inputs, out, RunOptions.of(**options)))


def merge(folders: Iterable[Location], out: Location, **options: Unpack[RunKeywords]) -> HarvestSummary:
    """Combine harvests into what one harvest of all their archives would give. No archive is read."""
    folders = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not folders:
        raise UsageError("give at least one harvest to merge")
    # No page is read, so the types' names are enough, and a user's own file is neither needed nor run.
    settings = [open_result(folder, "harvest").settings for folder in folders]
    names, has_offers = settings[0]["types"], [bool(each.get("offers")) for each in settings]
    if any(has_offers) and not all(has_offers):
        raise UsageError(
            f"{folders[has_offers.index(True)]} has offers and {folders[has_offers.index(False)]} has none: "
            "run `ibex harvest --offers` on the latter, then merge"
        )
    loader = LedgerLoader(names, folders)
    job = replace(_job(names, installed_types(names)), edits=loader)
    run = merge_runs(_with_offers(job) if any(has_offers) else job, folders, out, RunOptions.of(**options))
    return HarvestSummary.of_run(run, loader.conflicts, list(_left_behind(folders, out)))


def _left_behind(folders: Sequence[Location], out: Location) -> Iterator[str]:
    for folder in folders:
        others = [job for job in status(folder).jobs if job != "harvest"]
        if others and str(Store.at(folder)) != str(Store.at(out)):
            yield (
                f"{folder} also holds the results of {' and '.join(others)}, which are not merged: "
                f"to have them in {out}, make them there from all the archives"
            )


def harvest_job(specs: str | Iterable[str] | None = None, offers: bool = False) -> Job:
    types = load_types(specs)
    job = _job(sorted(types), types)
    return _with_offers(job) if offers else job


def _with_offers(job: Job) -> Job:
    # Here, so that a harvest without offers loads none of their code.
    from ibex.entities.offers.extraction import OfferExtraction, rows_with_offers
    from ibex.entities.offers.table import OFFERS

    assert isinstance(job.extract, Extraction)
    return replace(
        job,
        extract=OfferExtraction(job.extract),
        finish=rows_with_offers,
        parts={**job.parts, "offers": OFFERS},
        reduce=partial(_reduce_with_offers, job.reduce, OFFERS),
        settings={**job.settings, "offers": True},
        tables=(*job.tables, "offers"),
    )


def _reduce_with_offers(
    reduce: Callable[[Parts], Mapping[str, Table]], schema: pa.Schema, parts: Parts
) -> dict[str, Table]:
    return {**reduce(parts), "offers": Table(parts.read("offers"), schema, ["url", "date"])}


def _job(names: list[str], loaded: Mapping[str, IdType]) -> Job:
    types = [loaded[name] for name in names if name in loaded]
    return Job(
        name="harvest",
        extract=Extraction.of(types),
        finish=named_rows,
        parts={"mentions": MENTION_ROWS, "candidates": CANDIDATE_ROWS},
        reduce=partial(_reduce, types=names, weights=crawl_weights()),
        settings={"types": names},
        code=[kind.file or kind.spec for kind in types],
        covers=names,
        kinds=("html", "json", "xml", "text", "pdf"),
        tables=("entities", "mentions", "candidates"),
        masks_addresses=ADDRESSES * ("email" not in names) | ORCIDS * ("orcid" not in names),
        edits=LedgerLoader(names),
    )


def _reduce(parts: Parts, types: Sequence[str], weights: Mapping[str, float]) -> dict[str, Table]:
    # Here, so that a run with nothing new loads no Dask.
    from ibex.entities.elect.graph import reduce_harvest

    return reduce_harvest(parts, types, weights)
