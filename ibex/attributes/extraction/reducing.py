"""Bring each site's pages together, in batches of bounded size, and read them."""

import pickle
from collections.abc import Iterator
from functools import partial
from itertools import groupby

import dask.dataframe as dd
import orjson
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import make_meta

from ibex.attributes.extraction.markup import with_confidence
from ibex.attributes.extraction.page_rows import StoredPage
from ibex.attributes.extraction.seed_sites import Verticals, best_seed_sites, seed_sites_among
from ibex.attributes.extraction.sites import read_site
from ibex.attributes.likeness.ranking import shipped_weights
from ibex.attributes.model import Model
from ibex.attributes.templates.reading import Found
from ibex.engine import Failures, Parts, Table
from ibex.support.cycle_collector import rare_collections

ATTRIBUTES = pa.schema(
    [("url", pa.string()), ("attribute", pa.string()), ("value", pa.string()), ("confidence", pa.float64())]
)
BATCH_BYTES = 8 << 20  # Of packed nodes: some hundreds of pages.
_LEAST_WITHOUT_MODEL = 0.5  # Markup names many attributes that nobody asked for, and most sites lack them.
_PAGES_PER_TASK = 250
_ENOUGH_TASKS = 32
_LATER_VALUE = 0.99  # Each further item of a list is a little less sure, which also keeps the page's order.
_SEED_SITES = pd.DataFrame({"seed_site": pd.Series(dtype=object)})


def attribute_table(parts: Parts, model: Model | None, bootstrap: bool) -> Table:
    pages = _by_site(parts)
    seed_sites = []
    if model is None or bootstrap:
        pages = parts.keep(pages)
        found = pages.map_partitions(
            partial(_find_seed_sites, model, parts.failures), meta=_SEED_SITES
        ).repartition(npartitions=1)
        seed_sites = [parts.keep(found.map_partitions(_best_of, meta=_SEED_SITES))]
    meta = ATTRIBUTES.empty_table().to_pandas()
    rows = dd.map_partitions(partial(_read_partition, model, parts.failures), pages, *seed_sites, meta=meta)
    return Table(rows, ATTRIBUTES, sort_by=("url", "attribute"))


def _by_site(parts: Parts) -> dd.DataFrame:
    """Pages with a `batch` column. All pages of one site and batch are in one partition."""
    pages = parts.read("pages")
    meta = make_meta(pages).assign(batch=0)
    partitions = max(2 * pages.npartitions - 1, min(parts.rows("pages") // _PAGES_PER_TASK, _ENOUGH_TASKS))
    if pages.npartitions == 1:
        numbered = pages.map_partitions(_number_batches, None, meta=meta)
    else:
        sizes = parts.read("pages", ["site", "size"]).groupby("site").sum(split_out=1 + partitions // 128)
        large = parts.keep(sizes[sizes["size"] > BATCH_BYTES].reset_index().repartition(npartitions=1))
        # A shuffle makes several copies of each partition that it takes in.
        slices = pages.repartition(npartitions=4 * pages.npartitions)
        numbered = dd.map_partitions(_number_batches, slices, large, meta=meta)
    return numbered if partitions == 1 else numbered.shuffle(["site", "batch"], npartitions=partitions)


def _number_batches(pages: pd.DataFrame, sizes: pd.DataFrame | None) -> pd.DataFrame:
    totals = (pages if sizes is None else sizes).groupby("site")["size"].sum()
    batches = pages["site"].map(totals).fillna(0).astype("int64") // (BATCH_BYTES + 1) + 1
    return pages.assign(batch=pages["order"] % batches)


def _batches(pages: pd.DataFrame) -> Iterator[tuple[str, int, list[StoredPage]]]:
    """Each batch with the latest capture of each page, in an order that no partitioning changes."""
    columns = ["site", "batch", "order", "date", "url", "type", "stated", "outline"]
    rows = sorted(zip(*(pages[column].tolist() for column in columns), strict=True))
    for (site, batch), group in groupby(rows, key=lambda row: row[:2]):
        # Saved pages may claim one address, and no date says that one replaces another.
        latest = {row[4] if row[3] else row[4:]: StoredPage(*row[4:]) for row in group}
        yield site, batch, list(latest.values())


@rare_collections()
def _find_seed_sites(model: Model | None, failures: Failures, pages: pd.DataFrame) -> pd.DataFrame:
    sites = [(site, stored) for site, batch, stored in _batches(pages) if batch == 0]
    return pd.DataFrame(
        {
            "seed_site": [
                pickle.dumps(seed_site) for seed_site in seed_sites_among(sites, model, failures.costing_only)
            ]
        },
        dtype=object,
    )


def _best_of(seed_sites: pd.DataFrame) -> pd.DataFrame:
    best = best_seed_sites(list(map(pickle.loads, seed_sites["seed_site"])))
    return pd.DataFrame({"seed_site": list(map(pickle.dumps, best))}, dtype=object)


@rare_collections()
def _read_partition(
    model: Model | None, failures: Failures, pages: pd.DataFrame, seed_sites: pd.DataFrame = _SEED_SITES
) -> pd.DataFrame:
    verticals = Verticals(model, list(map(pickle.loads, seed_sites["seed_site"])))
    rows = []
    for site, _, stored in _batches(pages):
        readings: list[tuple[str, Found]] = []
        with failures.costing_only(site, stored[0].url):
            marked = (page for page in stored if page.stated)
            readings += [(x.url, with_confidence(orjson.loads(x.stated), x.unpack())) for x in marked]
            if known := verticals.of(site):
                page_nodes = [page.unpack() for page in stored if not page.stated]
                least = 0 if model else _LEAST_WITHOUT_MODEL
                readings += [
                    (page.url, {name: reading for name, reading in found.items() if reading[1] >= least})
                    for page, found in read_site(site, page_nodes, known, shipped_weights())
                ]
        rows += [
            (url, name, value, round(confidence * _LATER_VALUE**rank, 4))
            for url, found in readings
            for name, (values, confidence) in found.items()
            for rank, value in enumerate(values)
        ]
    columns = list(zip(*rows, strict=True)) or [()] * len(ATTRIBUTES)
    return pa.table(list(map(list, columns)), schema=ATTRIBUTES).to_pandas()
