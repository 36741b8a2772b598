"""Where a run's work is done: local processes, a running Dask cluster, or SLURM."""

from typing import TYPE_CHECKING

from ibex.engine.cluster.choice import Cluster, DaskCluster, Slurm
from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.engine.cluster.resources import usable_cores
    from ibex.engine.cluster.session import Session, connect
    from ibex.engine.cluster.slurm.batch import batch_script

__all__ = ["Cluster", "DaskCluster", "Session", "Slurm", "batch_script", "connect", "usable_cores"]
__getattr__ = lazy_names(
    __name__,
    {
        "Session": ".session",
        "batch_script": ".slurm.batch",
        "connect": ".session",
        "usable_cores": ".resources",
    },
)
