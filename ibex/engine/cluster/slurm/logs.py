"""Workers' logs: where they go, and what they say about a failure."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ibex.errors import IbexError

TAIL_BYTES = 4096


def quote_log(path: Path) -> str:
    try:
        with path.open("rb") as log:
            log.seek(max(0, path.stat().st_size - TAIL_BYTES))
            lines = [line.strip() for line in log.read().decode(errors="replace").splitlines()]
    except FileNotFoundError:
        return f"It wrote no log at {path}. Every node must be able to write there (see log-directory)."
    return " ".join([*[line for line in lines if line][-3:], f"Log: {path}"])


def new_run_folder() -> Path:
    """A path for one run's logs and key, where every node can see it. Its name is the jobs' name."""
    from ibex.engine.cluster.slurm.jobqueue import configured

    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state", "ibex")
    parent = os.path.expandvars(configured("log-directory") or state)
    return Path(parent).expanduser().absolute() / f"ibex-{secrets.token_hex(4)}"


@contextmanager
def private_folder(folder: Path) -> Iterator[Path]:
    """Make the folder. Its logs are kept if the run fails, or if the user chose a place for them."""
    from ibex.engine.cluster.slurm.jobqueue import configured

    try:
        folder.mkdir(mode=0o700, parents=True)
    except OSError as error:
        raise IbexError(
            f"Cannot make {folder} for the workers' logs: {error.strerror}. "
            "Set jobqueue.slurm.log-directory in Dask's configuration."
        ) from error
    try:
        yield folder
    except BaseException:
        with suppress(OSError):
            folder.rmdir()
        raise
    if not configured("log-directory"):
        shutil.rmtree(folder, ignore_errors=True)
