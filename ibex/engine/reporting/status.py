"""`ibex status`: how far the jobs in a folder are. It reads only the folder, and takes no lock."""

import posixpath
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from ibex.engine.folder import STATE, JobFolder, Record, read_record
from ibex.engine.reporting.progress import counted
from ibex.engine.reporting.summary import problem_lines, table_lines
from ibex.engine.resume.lock import is_alive
from ibex.engine.store import Location, Store, check_format, storage_errors
from ibex.errors import UsageError
from ibex.support.display import printable

State = Literal["running", "stopped", "complete"]


@dataclass(frozen=True)
class JobStatus:
    out: str
    state: State
    record: Record  # Of the result in the folder, or of the first run if that is not finished.
    progress: Record | None  # Of a run that is going on or was stopped.

    @property
    def figures(self) -> Record:
        return self.progress or self.record

    def lines(self) -> list[str]:
        figures = self.figures
        details = [*self._run_lines(), *self._work_lines()]
        if counters := figures["counters"]:
            width = max(map(len, counters))
            details += ["Counters:", *(f"  {name:<{width}} {count:>13,}" for name, count in counters.items())]
        if count := figures.get("problem_count"):
            listed = f", listed in {self.out}/problems" if self.state == "complete" else ""
            details.append(f"{counted(count, 'problem')}{listed}:")
            details += [f"  {line}" for line in problem_lines(figures["problems"], count)]
        return [f"{self.record['job']}: {self.state}", *(f"  {line}" for line in details)]

    def _run_lines(self) -> list[str]:
        if self.state == "complete":
            return [f"Finished at {self.record['finished']}"] if "finished" in self.record else []
        if self.state == "running":
            lines = [f"Process {self.figures['process']['pid']} on {self.figures['process']['host']}"]
            lines += [self.progress["line"]] if self.progress else []
        else:
            cause = self.figures.get("stopped") or "not recorded, as after kill -9 or on a full disk"
            lines = [f"Cause: {cause}", "The same command continues from here"]
        return lines + (["The earlier result is still whole"] if self.record["complete"] else [])

    def _work_lines(self) -> list[str]:
        pages = counted(self.figures["pages"], "page")
        if self.progress:
            shards = counted(self.progress["shard_count"], "shard")
            return [f"{pages}, {self.progress['shards_done']:,} of {shards}"]
        statuses = Counter(shard["status"] for shard in self.record["shards"])
        detail = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
        line = f"{pages} from {counted(statuses.total(), 'shard')}" + (f" ({detail})" if detail else "")
        return [*self.record.get("summary", [line]), *table_lines(self.out, self.record.get("rows", {}))]


@dataclass(frozen=True)
class Status:
    jobs: dict[str, JobStatus]

    def __str__(self) -> str:
        return "\n".join(printable(line) for job in self.jobs.values() for line in job.lines())


def status(folder: Location) -> Status:
    """Progress, counters and problems of each job in the folder, during a run or after it."""
    store = Store.at(folder)
    with storage_errors(store, "read"):
        if not store.exists():
            raise UsageError(f"{store} does not exist")
        last = read_record(store / "run.json")
        states = store.fs.ls((store / STATE).root, detail=False) if (store / STATE).exists() else []
        names = {posixpath.basename(path.rstrip("/")) for path in states} | ({last["job"]} if last else set())
        jobs = {name: job for name in sorted(names) if (job := _job_status(JobFolder(store, name)))}
    if not jobs:
        raise UsageError(f"{store} holds no run of ibex")
    return Status(jobs)


def _job_status(folder: JobFolder) -> JobStatus | None:
    # In this order, since a run that ends in between removes its progress last.
    try:
        progress = folder.progress.read_json()
    except ValueError:
        progress = None  # Cut short by a power failure.
    record = folder.read_record()
    if record is None:
        return None
    if progress:
        check_format(progress, folder.progress)
    latest = progress or record
    state: State = "complete"
    if not latest.get("complete"):
        state = "running" if not latest.get("stopped") and is_alive(latest["process"]) else "stopped"
    return JobStatus(str(folder.out), state, record, progress)
