"""What a feature hands to the runner, and the options that every run takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from ibex.engine.cluster import Cluster, DaskCluster, Slurm
from ibex.errors import UsageError
from ibex.support.politeness import HOST_CONNECTIONS, HOST_PATIENCE_SECONDS, PAGE_DELAY_SECONDS

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pyarrow as pa

    from ibex.archive import Selection, Shard
    from ibex.engine.edits.protocols import Edits
    from ibex.engine.folder import JobFolder, Record
    from ibex.engine.store import Location
    from ibex.engine.tables.parts import Parts
    from ibex.web import Kind, Page


@dataclass(frozen=True)
class Table:
    frame: dd.DataFrame
    schema: pa.Schema  # Includes the `partition_by` column.
    sort_by: Sequence[str] = ()  # Over all files; other columns break ties. Without it, the frame's order.
    partition_by: str | None = None  # Written as folders, such as "type=isbn".
    partition_values: Sequence[str] = ()  # Each gets a zero-row file if it has no rows.


@dataclass(frozen=True)
class Job:
    name: str  # Jobs with different names can share one folder.
    extract: Callable[[Page, Counter[str]], Iterable[Any]]  # Yields (part name, row), or drafts for `finish`.
    parts: Mapping[str, pa.Schema]
    reduce: Callable[[Parts], Mapping[str, Table]]
    settings: Mapping[str, Any] = field(default_factory=dict)  # JSON. Work is reused only under equal ones.
    code: Sequence[str] = ()  # Packages, modules or files that rows depend on, besides `extract`'s imports.
    covers: Sequence[str] = ()  # A rerun that would drop one of these needs `replace`.
    kinds: Sequence[Kind] = ("html",)
    tables: Sequence[str] = ()  # The keys that `reduce` returns. Default: the job's name.
    row_format: int = 1  # Raise it when `reduce` can no longer use rows that an earlier release stored.
    slow_reduce: bool = False  # It runs Python code on each row, so even a small one gains from workers.
    # What is hidden inside URLs in all that the run writes: True for email addresses, or flags of `masking`.
    masks_addresses: int = False
    # Makes the rows of many pages at once, from drafts. Each has a `size`, which bounds how many wait.
    finish: Callable[[Sequence[Any]], Iterable[tuple[str, tuple]]] | None = None
    # Loads the user's edits, if there are any, given the held folder and its record.
    edits: Callable[[JobFolder, Record | None], Edits | None] | None = None

    @property
    def table_names(self) -> Sequence[str]:
        return self.tables or (self.name,)


class RunKeywords(TypedDict, total=False):
    workers: int | None
    cluster: Cluster | Slurm | DaskCluster | None
    limit: int | None
    base_url: str | None
    replace: bool
    progress: bool
    host_connections: int
    host_patience: float
    delay: float
    domain: str | Sequence[str]
    domains: Location | Iterable[str] | None
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    lang: str | Sequence[str]
    pdf: bool | None
    keep_records: Location | None


@dataclass(frozen=True)
class RunOptions:
    cluster: Cluster = field(default_factory=Cluster)
    limit: int | None = None
    base_url: str | None = None
    replace: bool = False
    progress: bool = False
    host_connections: int = HOST_CONNECTIONS  # To one remote host, over all workers.
    host_patience: float = HOST_PATIENCE_SECONDS  # With a host that refuses every request.
    delay: float = PAGE_DELAY_SECONDS  # Between two web pages of one host.
    domain: str | Sequence[str] = ()
    domains: Location | Iterable[str] | None = None  # A file of them, or the names.
    include: str | Sequence[str] = ()
    exclude: str | Sequence[str] = ()
    lang: str | Sequence[str] = ()
    keep_records: Location | None = None
    pdf: bool | None = None  # None: only PDFs that are inputs themselves, for a job whose `kinds` has them.

    def __post_init__(self) -> None:
        for name, value in (("limit", self.limit), ("host_connections", self.host_connections)):
            if value is not None and value < 1:
                raise UsageError(f"{name} must be at least 1, not {value}")
        for name, seconds in (("host_patience", self.host_patience), ("delay", self.delay)):
            if not seconds >= 0:
                raise UsageError(f"{name} must be at least 0, not {seconds}")

    @cached_property
    def selection(self) -> Selection:
        from ibex.archive import Selection

        return Selection.of(
            domain=self.domain,
            domains=self.domains,
            include=self.include,
            exclude=self.exclude,
            lang=self.lang,
            pdf=self.pdf,
        )

    def shards(self, inputs: Location | Iterable[Location]) -> list[Shard]:
        from ibex.archive import list_shards

        return list_shards(
            inputs,
            base_url=self.base_url,
            limit=self.limit,
            selection=self.selection,
            connections=self.host_connections,
        )

    @classmethod
    def of(cls, **keywords: Unpack[RunKeywords]) -> RunOptions:
        rest: dict[str, Any] = dict(keywords)
        workers, cluster = rest.pop("workers", None), rest.pop("cluster", None)
        if workers is not None and cluster is not None:
            raise UsageError("give either workers or cluster, not both")
        return cls(Cluster(workers=workers) if cluster is None else Cluster.of(cluster), **rest)
