"""`harvest` and `merge`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

from ibex.engine import Job, RunKeywords, RunOptions, Table, map_shards, merge_runs, open_result
from ibex.entities.corrections.loading import LedgerLoader
from ibex.entities.extraction import Extraction, named_rows
from ibex.entities.names.model import crawl_weights
from ibex.entities.schemas import CANDIDATE_ROWS, MENTION_ROWS
from ibex.entities.summary import HarvestSummary
from ibex.errors import UsageError
from ibex.ids import IdType, installed_types, load_types

if TYPE_CHECKING:
    from ibex.engine import Parts

Location = str | os.PathLike[str]


def harvest(
    inputs: Location | Iterable[Location],
    out: Location,
    *,
    types: str | Iterable[str] | None = None,
    **options: Unpack[RunKeywords],
) -> HarvestSummary:
    """Find the identifiers in web archives, name them, and write the tables to `out`.

    `types` holds names of types, or paths of `.py` files that define one. A rerun reads only what is new.
    """
    return HarvestSummary.of_run(map_shards(harvest_job(types), inputs, out, RunOptions.of(**options)))


def merge(folders: Iterable[Location], out: Location, **options: Unpack[RunKeywords]) -> HarvestSummary:
    """Combine harvests into what one harvest of all their archives would give. No archive is read."""
    folders = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not folders:
        raise UsageError("give at least one harvest to merge")
    # No page is read, so the types' names are enough, and a user's own file is neither needed nor run.
    names = open_result(folders[0], "harvest").settings["types"]
    loader = LedgerLoader(names, folders)
    job = replace(_job(names, installed_types(names)), edits=loader)
    return HarvestSummary.of_run(merge_runs(job, folders, out, RunOptions.of(**options)), loader.conflicts)


def harvest_job(specs: str | Iterable[str] | None = None) -> Job:
    types = load_types(specs)
    return _job(sorted(types), types)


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
        masks_addresses="email" not in names,
        edits=LedgerLoader(names),
    )


def _reduce(parts: Parts, types: Sequence[str], weights: Mapping[str, float]) -> dict[str, Table]:
    # Here, so that a run with nothing new loads no Dask.
    from ibex.entities.elect.graph import reduce_harvest

    return reduce_harvest(parts, types, weights)
