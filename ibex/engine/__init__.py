"""The one runner behind every page job: clusters, resumable work, Parquet tables and progress."""

from typing import TYPE_CHECKING

from ibex.engine.cluster import Cluster, Slurm
from ibex.engine.job import Job, RunKeywords, RunOptions, Table
from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.engine.database import Database as Database
    from ibex.engine.database import quoted as quoted
    from ibex.engine.folder import write_record as write_record
    from ibex.engine.merge.merging import merge_runs as merge_runs
    from ibex.engine.reporting.estimating import Estimate as Estimate
    from ibex.engine.reporting.estimating import estimate as estimate
    from ibex.engine.reporting.progress import Progress as Progress
    from ibex.engine.reporting.status import Status as Status
    from ibex.engine.reporting.status import status as status
    from ibex.engine.reporting.summary import RunSummary as RunSummary
    from ibex.engine.result import Result as Result
    from ibex.engine.result import open_result as open_result
    from ibex.engine.runner import map_shards as map_shards
    from ibex.engine.tables.parquet import write_table as write_table
    from ibex.engine.tables.parts import Failures as Failures
    from ibex.engine.tables.parts import Parts as Parts

_HOMES = {
    "Database": ".database",
    "Estimate": ".reporting.estimating",
    "Parts": ".tables.parts",
    "Progress": ".reporting.progress",
    "Result": ".result",
    "RunSummary": ".reporting.summary",
    "Failures": ".tables.parts",
    "Status": ".reporting.status",
    "estimate": ".reporting.estimating",
    "map_shards": ".runner",
    "merge_runs": ".merge.merging",
    "open_result": ".result",
    "quoted": ".database",
    "status": ".reporting.status",
    "write_record": ".folder",
    "write_table": ".tables.parquet",
}
__all__ = ["Cluster", "Job", "RunKeywords", "RunOptions", "Slurm", "Table"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
