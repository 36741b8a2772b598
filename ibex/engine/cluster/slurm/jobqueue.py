"""dask-jobqueue, imported safely, and its configuration."""

from typing import Any
from unittest.mock import patch

import dask
import distributed  # noqa: F401  (loaded first, so that the patch covers dask-jobqueue alone)

# Its import makes Ctrl-C exit with code 0, as if the run were complete, and fails off the main thread.
with patch("signal.signal"):
    from dask_jobqueue.slurm import SLURMCluster, SLURMJob

__all__ = ["SLURMCluster", "SLURMJob", "configured"]


def configured(key: str) -> Any:
    return dask.config.get(f"jobqueue.slurm.{key}", None)
