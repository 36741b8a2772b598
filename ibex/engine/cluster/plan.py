"""What a launcher is told, and how it is started."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ibex.engine.cluster.keys import Keys


@dataclass(frozen=True)
class Plan:
    """It holds the cluster's key, so it travels on standard input and never on a command line."""

    host: str
    port: int
    keys: Keys = field(repr=False)
    workers: int
    # Bytes for each worker, or for all together. With neither, they share what the launcher may use.
    worker_memory: int | None = None
    shared_memory: int | None = None
    scratch: str | None = None
    interface: str | None = None
    # The start of the workers' names, by which the driver knows them. None is the SLURM job's number.
    group: str | None = None
    # A file in the output folder, which shows that a node sees the same folder as the driver.
    marker: str | None = None
    # Set for a batch job, whose standard input is a file. Other launchers end when their input does.
    job_name: str | None = None

    def line(self) -> str:
        return json.dumps(asdict(self)) + "\n"

    @classmethod
    def parse(cls, line: str) -> "Plan":
        fields = json.loads(line)
        return cls(**fields | {"keys": Keys(**fields["keys"])})


def launcher_command(preload: Sequence[str], python: str = sys.executable) -> list[str]:
    return [python, "-P", "-m", "ibex.engine.cluster.launcher", *preload]


def worker_environment() -> dict[str, str]:
    """Settings that libraries read as they load."""
    pools = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
    environment = {f"{pool}_NUM_THREADS": "1" for pool in pools}
    # Dask's shuffles need every worker to hash alike.
    environment["PYTHONHASHSEED"] = "6640"
    # In one heap, Arrow, numpy and all threads reuse what the others free: faster, with a lower peak.
    environment |= {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}
    if paths := _added_import_paths():
        environment["PYTHONPATH"] = os.pathsep.join(paths)
    return environment


def _added_import_paths() -> list[str]:
    """Where the caller's own modules are, such as the folder of a script or notebook."""
    libraries = [Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "lib64")]
    paths = [Path(entry).absolute() for entry in sys.path]
    added = [str(path) for path in paths if path.exists() and not any(map(path.is_relative_to, libraries))]
    inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return list(dict.fromkeys([*added, *inherited]))
