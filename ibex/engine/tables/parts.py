"""What the map phase wrote, as Dask frames for a job's reductions."""

import hashlib
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial, reduce
from typing import Any

import dask.dataframe as dd
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.dataframe.utils import make_meta

from ibex.archive import Problem
from ibex.engine.mapping.mapper import LONGEST_CAUSE, cause_of
from ibex.engine.masking import masked_table
from ibex.engine.resume.journal import Done, Span
from ibex.engine.resume.spans import partitions_of, read_spans
from ibex.engine.store import Store
from ibex.engine.tables.frames import Compute, collect, from_items, read_arrow, write_arrow


@dataclass(frozen=True)
class Failures:
    """Failures in a reduction that cost one subject, such as a site, and not the run.

    Picklable. Workers note them in a folder, and the run lists them with its other problems.
    """

    folder: Store

    @contextmanager
    def costing_only(self, subject: str, url: str) -> Iterator[None]:
        try:
            yield
        except MemoryError:  # No fault of the subject's: a rerun with more memory must not pass it over.
            raise
        except Exception as error:
            cause = cause_of(error)[:LONGEST_CAUSE].encode(errors="replace").decode()
            line = orjson.dumps(asdict(Problem(subject, None, url, "raised", cause)))
            # Named by content, so that a task which runs twice reports once.
            with (self.folder / hashlib.sha256(line).hexdigest()).open("wb") as file:
                file.write(line)

    def problems(self) -> list[dict[str, Any]]:
        found = [(self.folder / name).read_json() for name in self.folder.files()]
        return sorted(found, key=lambda problem: (problem["uri"], problem["url"], problem["cause"]))


class Parts:
    def __init__(
        self,
        schemas: Mapping[str, pa.Schema],
        entries: list[Done],
        folder: Store,
        scratch: Store,
        compute: Compute,
        failures: Failures,
        masks_addresses: int = False,
    ) -> None:
        self.failures, self._masks_addresses = failures, masks_addresses
        self._schemas, self._entries = schemas, entries
        self._folder, self._scratch, self._compute = folder, scratch, compute

    def read(self, name: str, columns: Sequence[str] | None = None) -> dd.DataFrame:
        """The part in partitions of bounded size, in the order of the input. No page is split between two."""
        schema = self._schemas[name]
        if columns is not None:
            schema = pa.schema([schema.field(column) for column in columns])
        has_erased_rows = any(entry.erased for entry in self._entries)
        load: Callable[[Any], pd.DataFrame] = partial(
            _read_partition, self._folder, schema, self._masks_addresses, has_erased_rows
        )
        return from_items(load, partitions_of(self._entries, name), schema.empty_table().to_pandas())

    def rows(self, name: str) -> int:
        return sum(span.stop - span.start for entry in self._entries for span in entry.spans.get(name, ()))

    def keep(self, frame: dd.DataFrame) -> dd.DataFrame:
        """Compute the frame now and read it from disk afterwards: to cut a long graph, or to use it twice."""
        (files,) = self._compute([collect(frame, partial(_keep_partition, self._scratch))])
        return from_items(_read_kept, files, make_meta(frame))


def _read_partition(
    folder: Store, schema: pa.Schema, masks_addresses: int, has_erased_rows: bool, spans: list[Span]
) -> pd.DataFrame:
    rows = read_spans(folder, spans, schema)
    if has_erased_rows and all(column.null_count for column in rows.columns):
        rows = rows.filter(reduce(pc.or_, (column.is_valid() for column in rows.columns)))
    return (masked_table(rows, masks_addresses) if masks_addresses else rows).to_pandas(use_threads=False)


def _keep_partition(scratch: Store, partition: pd.DataFrame) -> Store:
    file = scratch / f"{uuid.uuid4().hex}.arrow"
    write_arrow(file, pa.Table.from_pandas(partition, nthreads=1))
    return file


def _read_kept(file: Store) -> pd.DataFrame:
    return read_arrow(file).to_pandas(use_threads=False)
