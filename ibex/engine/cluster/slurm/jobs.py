"""Keeps a number of dask-jobqueue's jobs in SLURM's queue, and says why they wait."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.scheduler import on_loop
from ibex.engine.cluster.slurm.batch import BRIEFING_FILE, EXAMPLE, JobSize, WorkerJob, job_options
from ibex.engine.cluster.slurm.commands import SlurmError, require_command
from ibex.engine.cluster.slurm.jobqueue import SLURMCluster
from ibex.engine.cluster.slurm.logs import quote_log
from ibex.engine.cluster.slurm.queue import LEAVE_SECONDS, Job, clearing_queue, listed_jobs
from ibex.engine.cluster.slurm.site import Site, open_site
from ibex.engine.signals import CONTINUE
from ibex.errors import IbexError, UsageError

# Reasons to wait that no amount of waiting cures.
HOPELESS = re.compile(
    r"Partition(Config|NodeLimit|TimeLimit)|BadConstraints|Invalid(Account|QOS)|(Account|QOS)NotAllowed"
    r"|DependencyNeverSatisfied|(QOS|Assoc)(Max\w*Per(Job|Node)\w*|Min\w+)|MaxMemPerLimit"
    r"|launch.failed.requeued.held"
)
# SLURM can give such a reason for a moment, before it has weighed every partition.
HOPELESS_SECONDS = 3
NOT_THE_JOBS_FAULT = {"CANCELLED", "PREEMPTED", "NODE_FAIL", "BOOT_FAIL"}
FAILURES_ALLOWED = 3
FALSE_STARTS_PER_JOB = 5
FRUITLESS_ROUNDS = 2
JOIN_SECONDS = 600
REJOIN_SECONDS = 120
SILENCE_SECONDS = 600
# The controller serves everyone, so it is asked less often while nothing changes.
FASTEST_POLL, SLOWEST_POLL = 1.0, 30.0


@dataclass
class Submitted:
    name: str  # In the cluster.
    job: Job
    # When it last had a worker or was not running.
    seen: float = field(default_factory=time.monotonic)
    tasks_before: int = 0  # Finished by the whole cluster before this job ran.
    is_retiring: bool = False


class JobPool:
    """`SLURMCluster` submits and cancels, but never asks SLURM what has become of a job."""

    def __init__(self, site: Site, wanted: int, cores: int) -> None:
        self.client = site.client
        self.slots = wanted * cores
        self._cluster, self._roll, self._folder = site.cluster, site.roll, site.folder
        self._wanted = wanted
        self._jobs: dict[str, Submitted] = {}
        self._ended: list[str] = []  # Names that the cluster has yet to drop.
        self._failures = self._false_starts = self._fruitless = 0
        self._workers = 0
        self._pause = FASTEST_POLL
        self._polled = self._answered = self._hopeful = time.monotonic()
        self._submit_after = 0.0
        self._trouble = ""
        self._is_open = True
        if refusal := on_loop(self._cluster, self._scale(1)).result():
            raise SlurmError(refusal)
        self._scaling: Future[str] | None = on_loop(self._cluster, self._scale(wanted))

    def check(self) -> None:
        if (workers := len(self._roll.present)) != self._workers:
            self._workers, self._pause = workers, FASTEST_POLL
        self._retire_at_closing_time()
        if time.monotonic() < self._polled + self._pause:
            return
        self._pause = min(self._pause * 1.25, SLOWEST_POLL)
        self._polled = time.monotonic()
        if self._refresh():
            self._refuse_hopeless_wait()
            self._replenish()

    def note(self) -> str:
        queued = [each.job.reason for each in self._submitted() if each.job.state == "PENDING"]
        parts = [f"{len(self._roll.present)} of {self.slots} workers"]
        if queued:
            reasons = ", ".join(reason for reason, _ in Counter(queued).most_common(3) if reason != "None")
            parts.append(f"{len(queued)} job{'s' * (len(queued) > 1)} queued{reasons and ': '}{reasons}")
        if self._trouble and len(self._jobs) < self._wanted:
            parts.append(self._trouble)
        return ", ".join(parts)

    def close(self) -> None:
        self._is_open = False
        if self._scaling:
            with suppress(TimeoutError):
                self._scaling.result(LEAVE_SECONDS)
        # All are cancelled by name, in one call. The cluster would start an scancel for each, all at once.
        for job in list(self._cluster.workers.values()):
            job.job_id = None

    def _submitted(self) -> list[Submitted]:
        return list(self._jobs.values())  # A copy, as the cluster's thread adds to them.

    async def _scale(self, wanted: int) -> str:
        """One job at a time, so that a site's cap costs one refusal. Returns that."""
        cluster = self._cluster
        while self._ended:
            await cluster.scale_down([self._ended.pop()])
        while self._is_open and len(self._jobs) < wanted:
            before = set(cluster.worker_spec)
            cluster.scale(jobs=len(before) + 1)
            await cluster
            [name] = cluster.worker_spec.keys() - before
            job = cluster.workers[name]
            if job.refusal:
                await cluster.scale_down([name])
                return f"SLURM refused the job: {job.refusal}"
            self._jobs[job.job_id] = Submitted(name, Job(job.job_id), tasks_before=len(self._roll.finished))
            self._pause = FASTEST_POLL
        return ""

    def _replenish(self) -> None:
        if self._scaling:
            if not self._scaling.done():
                return
            refusal, self._scaling = self._scaling.result(), None
            if refusal:
                # At a site's cap on jobs, the run goes on with those that it has.
                self._count_failure(refusal, may_end_run=not self._jobs)
        wanted = self._wanted if time.monotonic() >= self._submit_after else 0
        if self._ended or len(self._jobs) < wanted:
            self._scaling = on_loop(self._cluster, self._scale(wanted))

    def _retire_at_closing_time(self) -> None:
        """Retired workers hand their results over, and Dask does not blame their tasks."""
        for each in self._submitted():
            is_due = each.job.state == "RUNNING" and time.time() > each.job.closing_time
            if is_due and not each.is_retiring and (workers := self._roll.workers_of(each.job.id)):
                each.is_retiring = True
                on_loop(self._cluster, self._cluster.scheduler.retire_workers(workers, close_workers=True))

    def _refresh(self) -> bool:
        """Bring the jobs up to date, and drop those that have ended. False if SLURM did not answer."""
        submitted = self._submitted()
        try:
            listed = listed_jobs(self._folder.name)
        except SlurmError:
            if time.monotonic() - self._answered > SILENCE_SECONDS and not self._workers:
                raise
            return False
        self._answered = now = time.monotonic()
        staffed = set(self._roll.present.copy().values())
        for each in submitted:
            job = each.job = listed.get(each.job.id, Job(each.job.id, "ENDED"))
            if job.state == "PENDING":
                each.tasks_before, each.is_retiring = len(self._roll.finished), False
            if job.state != "RUNNING" or job.id in staffed:
                each.seen = now
            # A job whose node is cut off still runs, as far as SLURM knows.
            patience = REJOIN_SECONDS if self._roll.joined[job.id] else JOIN_SECONDS
            if job.ended or now - each.seen > patience:
                del self._jobs[job.id]
                self._ended.append(each.name)
                self._judge(each)
        return True

    def _judge(self, ended: Submitted) -> None:
        job = ended.job
        if self._roll.joined[job.id]:
            self._failures, self._false_starts, self._trouble, self._submit_after = 0, 0, "", 0
            if ended.is_retiring or job.state == "TIMEOUT":
                self._count_time_limit(ended)
        elif not job.ended:
            self._job_failed(job, f"ran for {JOIN_SECONDS} s and no worker joined")
        elif job.state in NOT_THE_JOBS_FAULT and self._false_starts < FALSE_STARTS_PER_JOB * self._wanted:
            self._false_starts += 1
        else:
            self._job_failed(job, f"ended as {job.state} ({job.reason}) before a worker joined")

    def _count_time_limit(self, ended: Submitted) -> None:
        """A task or a shuffle that takes longer than a job would be started again for ever."""
        self._fruitless = self._fruitless + 1 if len(self._roll.finished) == ended.tasks_before else 0
        if self._fruitless >= FRUITLESS_ROUNDS * self._wanted:
            raise IbexError(
                f"{self._fruitless} jobs in a row reached their time limit before any task finished: "
                f"give a longer --walltime. {CONTINUE}."
            )

    def _job_failed(self, job: Job, what: str) -> None:
        message = f"SLURM job {job.id} {what}. {quote_log(self._folder / f'{job.id}.log')}"
        # Nothing has worked yet and nothing else is starting: another try would only wait in the queue.
        if not self._roll.joined and all(other.job.state == "PENDING" for other in self._submitted()):
            raise IbexError(message)
        self._count_failure(message, may_end_run=not self._roll.present)

    def _count_failure(self, message: str, *, may_end_run: bool) -> None:
        """One bad node must not end a run that has workers, nor be handed jobs without pause."""
        self._failures += 1
        if self._failures >= FAILURES_ALLOWED and may_end_run:
            raise IbexError(message)
        self._trouble = message
        self._submit_after = time.monotonic() + 2 ** min(self._failures, 8)

    def _refuse_hopeless_wait(self) -> None:
        jobs = [each.job for each in self._submitted()]
        if not jobs or not all(map(_is_hopeless, jobs)):
            self._hopeful = time.monotonic()
        elif time.monotonic() - self._hopeful > HOPELESS_SECONDS:
            raise IbexError(
                f"SLURM will never start job {jobs[0].id}: {jobs[0].reason}. "
                "Check --walltime, --cores, --memory, --partition and --account against the site's limits."
            )


def _is_hopeless(job: Job) -> bool:
    # Of several partitions, the reason speaks for one only.
    return job.state == "PENDING" and "," not in job.partitions and bool(HOPELESS.fullmatch(job.reason))


@contextmanager
def job_pool(slurm: Slurm, dashboard: int | None, out: str, preload: Sequence[str]) -> Iterator[JobPool]:
    size = JobSize.of(slurm)
    if slurm.jobs is None:
        raise UsageError(f"Outside a SLURM job, --slurm needs --jobs, as in: {EXAMPLE}")
    with open_site(slurm, dashboard, out, preload, partial(_slurm_cluster, slurm)) as site:
        require_command("sbatch")
        briefing = site.folder / BRIEFING_FILE
        with clearing_queue(site.folder.name, [str(briefing), site.marker]):
            briefing.touch(mode=0o600)
            briefing.write_text(site.briefing(size.cores, size.memory, site.folder.name).line())
            pool = JobPool(site, slurm.jobs, size.cores)
            try:
                yield pool
            finally:
                pool.close()


def _slurm_cluster(slurm: Slurm, folder: Path, scheduler: dict[str, Any]) -> SLURMCluster:
    options: dict[str, Any] = job_options(slurm, folder) | {"job_cls": WorkerJob, "silence_logs": False}
    return SLURMCluster(scheduler_options=scheduler, **options)
