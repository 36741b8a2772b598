"""Where one job keeps what in an output folder, and its run record."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Any

from ibex.engine.resume.lock import locked, sign_of_life
from ibex.engine.store import FORMAT, Location, Store, check_format, storage_errors
from ibex.errors import UsageError

Record = dict[str, Any]
STATE = ".ibex"


class JobFolder:
    def __init__(self, out: Store, job_name: str) -> None:
        self.out = out
        self.job_name = job_name
        self.state = out / STATE / job_name
        self.parts = self.state / "parts"
        self.journal = self.state / "journal"
        self.scratch = self.state / "scratch"
        self.progress = self.state / "progress.json"
        self.problems = f"problems/{job_name}.jsonl"

    def refuse_file(self) -> None:
        if self.out.is_local and self.out.fs.isfile(self.out.root):
            raise UsageError(f"{self.out} is a file, and --out needs a folder")

    def locked(self) -> AbstractContextManager[Callable[[], None]]:
        return locked(self.state / "lock", self.job_name, self.out)

    def read_record(self) -> Record | None:
        last = read_record(self.out / "run.json")
        if last and last["job"] == self.job_name:
            return last
        return read_record(self.state / "run.json")

    def write_record(self, record: Record, process: Record | None = None) -> Record:
        process = process or sign_of_life()
        record = {"tool": "ibex", "format": FORMAT, "job": self.job_name, **record, "process": process}
        # The job's own copy goes first: it takes over once another job has written run.json.
        for place in (self.state, self.out):
            (place / "run.json").write_json(record, self.scratch, durable=True)
        return record


def write_record(out: Location, job_name: str, **record: Any) -> None:
    """Describe a run that has no page job. It needs `complete`, `pages`, `counters` and `shards`."""
    folder = JobFolder(Store.at(out), job_name)
    with storage_errors(folder.out, "write to"):
        read_record(folder.out / "run.json")  # Refuses a stranger's file.
        folder.write_record(record)


def read_record(file: Store) -> Record | None:
    try:
        record = file.read_json()
    except (ValueError, IsADirectoryError):
        record = {}
    if record is None:
        return None
    if not isinstance(record, dict) or record.get("tool") != "ibex":
        raise UsageError(f"{file} is not a run record that ibex wrote: move it, or use another folder")
    check_format(record, file)
    return record


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def tables_of(record: Record) -> list[str]:
    """By its files, which the record of an unfinished run lists too."""
    folders = {path.partition("/")[0] for path in record.get("files", ()) if path.endswith(".parquet")}
    return sorted(name for name in folders if name.isidentifier())
