"""`--dry-run`: what a run over some inputs would ask for, and about how long it would take."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from statistics import mean
from typing import Unpack

from ibex.archive import Pacer, Shard, paced_by, remote_size
from ibex.archive.log import Unreachable, skipped_counts
from ibex.engine.cluster import usable_cores
from ibex.engine.job import RunKeywords, RunOptions
from ibex.engine.reporting.progress import byte_size, counted, duration
from ibex.engine.reporting.summary import problem_lines, skipped_lines
from ibex.engine.resume.plan import USUAL_REMOTE_SIZE
from ibex.engine.store import Location

# What the time assumes. The pace of a core is a harvest's on general pages.
REQUEST_SECONDS = 0.2
NETWORK_MEGABITS = 100
CORE_BYTES_A_SECOND = 32e6
_SIZES_ASKED_FOR = 3


@dataclass(frozen=True)
class Estimate:
    shards: int
    records: int  # That indexes choose. Those of a file that is read whole are not known.
    whole_files: int
    requests: int
    bytes: int
    is_size_guessed: bool
    seconds: float
    workers: int
    counters: Mapping[str, int]  # Of the rows of indexes that are not chosen.
    problems: list[dict[str, object]]

    @property
    def exit_code(self) -> int:
        return 3 if self.problems else 0

    def warnings(self) -> list[str]:
        return problem_lines(self.problems, len(self.problems))

    def __str__(self) -> str:
        chosen = [counted(self.records, "record")] if self.records else []
        whole = [f"all records of {counted(self.whole_files, 'file')}"] if self.whole_files else []
        size = ("about " if self.is_size_guessed else "") + byte_size(self.bytes)
        network = f", {NETWORK_MEGABITS} Mbit/s and {REQUEST_SECONDS} s a request" if self.requests else ""
        return "\n".join(
            [
                f"Would read {' and '.join(chosen + whole)}: {counted(self.requests, 'request')}, {size}",
                *skipped_lines(skipped_counts(self.counters)),
                f"About {duration(self.seconds)}, with {counted(self.workers, 'worker')}{network}",
            ]
        )


def estimate(inputs: Location | Iterable[Location], **options: Unpack[RunKeywords]) -> Estimate:
    """What a page job would read. Indexes are read for it, but no record is, and nothing is written."""
    run = RunOptions.of(**options)
    with paced_by(Pacer(run.host_patience, run.delay)):
        shards = run.shards(inputs)
        unsized = [shard for shard in shards if shard.size is None and not shard.may_be_web_page]
        usual_size = _usual_size(unsized)
    sizes: Counter[str | None] = Counter()
    requests: Counter[str | None] = Counter()
    pages: Counter[str | None] = Counter()
    for shard in shards:
        is_page = shard.may_be_web_page
        sizes[shard.host] += shard.size if shard.size is not None else 0 if is_page else usual_size
        pages[shard.host] += is_page
        if shard.host:
            requests[shard.host] += (
                shard.ranges.request_count if shard.ranges else len(shard.saved_pages) or 1
            )
    slurm = run.cluster.slurm
    workers = run.cluster.workers or (slurm and (slurm.jobs or 1) * (slurm.cores or 1)) or usable_cores()
    waits = (
        count * REQUEST_SECONDS / run.host_connections + pages[host] * run.delay
        for host, count in requests.items()
    )
    transfer = (sizes.total() - sizes[None]) * 8 / (NETWORK_MEGABITS * 1e6)
    logs = [shard.index_log for shard in shards if shard.index_log]
    return Estimate(
        shards=len(shards),
        records=sum(len(shard.ranges) for shard in shards if shard.ranges),
        whole_files=sum(len(shard.saved_pages) or 1 for shard in shards if not shard.ranges),
        requests=requests.total(),
        bytes=sizes.total(),
        is_size_guessed=any(shard.size is None for shard in shards),
        seconds=max(sizes.total() / CORE_BYTES_A_SECOND / workers, transfer, *waits),
        workers=workers,
        counters=dict(sum((log.counters for log in logs), Counter())),
        problems=[vars(problem) for log in logs for problem in log.problems],
    )


def _usual_size(shards: list[Shard]) -> int:
    """A listing gives no sizes, so the server is asked for a few."""
    sizes = []
    for shard in shards[:_SIZES_ASKED_FOR]:
        with suppress(Unreachable):
            sizes.append(remote_size(shard.source))
    return round(mean([size for size in sizes if size] or [USUAL_REMOTE_SIZE]))
