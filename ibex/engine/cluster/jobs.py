"""Keep a number of worker jobs in SLURM's queue, and say why they wait."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ibex.engine.cluster.batch import EXAMPLE, PLAN_FILE, JobSize, WorkerJob, outranked_variables
from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.logs import quote_log
from ibex.engine.cluster.queue import Job, Queue, own_queue
from ibex.engine.cluster.slurm import SlurmError
from ibex.engine.cluster.slurm_site import Site, open_site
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
JOIN_SECONDS = 600
SILENCE_SECONDS = 600
# The controller serves everyone, so it is asked less often while nothing changes.
FASTEST_POLL, SLOWEST_POLL = 1.0, 30.0


class JobPool:
    def __init__(self, site: Site, queue: Queue, wanted: int, cores: int) -> None:
        self.client = site.hub.client
        self.slots = wanted * cores
        self._scheduler = site.hub.scheduler
        self._queue = queue
        self._wanted = wanted
        self._jobs: dict[str, Job] = {}
        self._failures = self._false_starts = 0
        self._workers = 0
        self._pause = FASTEST_POLL
        self._polled = self._answered = self._hopeful = time.monotonic()
        self._submit_after = 0.0
        self._trouble = ""
        self._submit()

    def check(self) -> None:
        if (workers := len(self._scheduler.workers)) != self._workers:
            self._workers, self._pause = workers, FASTEST_POLL
        if time.monotonic() < self._polled + self._pause:
            return
        self._pause = min(self._pause * 1.25, SLOWEST_POLL)
        self._polled = time.monotonic()
        if not self._refresh():
            return
        self._refuse_hopeless_wait()
        if time.monotonic() >= self._submit_after:
            try:
                self._submit()
            except SlurmError as error:
                self._count_failure(str(error))

    def note(self) -> str:
        queued = [job.reason for job in self._jobs.values() if job.state == "PENDING"]
        parts = [f"{len(self._scheduler.workers)} of {self.slots} workers"]
        if queued:
            reasons = ", ".join(reason for reason, _ in Counter(queued).most_common(3) if reason != "None")
            parts.append(f"{len(queued)} job{'s' * (len(queued) > 1)} queued{reasons and ': '}{reasons}")
        if self._trouble and len(self._jobs) < self._wanted:
            parts.append(self._trouble)
        return ", ".join(parts)

    def _submit(self) -> None:
        while len(self._jobs) < self._wanted:
            job = self._queue.submit()
            self._jobs[job.id] = job
            self._pause = FASTEST_POLL

    def _refresh(self) -> bool:
        """Bring the jobs up to date, and drop those that have ended. False if SLURM did not answer."""
        try:
            listed = self._queue.jobs()
        except SlurmError:
            if time.monotonic() - self._answered > SILENCE_SECONDS and not self._workers:
                raise
            return False
        self._answered = time.monotonic()
        for before in list(self._jobs.values()):
            job = self._jobs[before.id] = listed.get(before.id, Job(before.id, "ENDED"))
            joined = self._scheduler.joined[job.id] > 0
            if job.ended:
                del self._jobs[job.id]
                if joined:
                    self._failures, self._false_starts, self._trouble = 0, 0, ""
                elif (
                    job.state in NOT_THE_JOBS_FAULT
                    and self._false_starts < FALSE_STARTS_PER_JOB * self._wanted
                ):
                    self._false_starts += 1
                else:
                    self._job_failed(job, f"ended as {job.state} ({job.reason}) before a worker joined")
            elif job.state == "RUNNING" and not joined and job.seconds > JOIN_SECONDS:
                self._queue.cancel(job)
                del self._jobs[job.id]
                self._job_failed(job, f"ran for {job.seconds} s and no worker joined")
        return True

    def _job_failed(self, job: Job, what: str) -> None:
        message = f"SLURM job {job.id} {what}. {quote_log(self._queue.log_of(job))}"
        # Nothing has worked yet and nothing else is starting: another try would only wait in the queue.
        if not self._scheduler.joined and all(other.state == "PENDING" for other in self._jobs.values()):
            raise IbexError(message)
        self._count_failure(message)

    def _count_failure(self, message: str) -> None:
        """One bad node must not end a run that has workers, nor be handed jobs without pause."""
        self._failures += 1
        if self._failures >= FAILURES_ALLOWED and not self._scheduler.workers:
            raise IbexError(message)
        self._trouble = message
        self._submit_after = time.monotonic() + 2 ** min(self._failures, 8)

    def _refuse_hopeless_wait(self) -> None:
        jobs = list(self._jobs.values())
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
    with open_site(slurm, dashboard, out) as site:
        script = WorkerJob(slurm, site.folder, preload).job_script()
        plan = site.plan(size.cores, shared_memory=size.memory, job_name=site.folder.name)
        plan_file = site.folder / PLAN_FILE
        leftovers = [str(plan_file), site.marker]
        with own_queue(script, site.folder, leftovers, outranked_variables(slurm)) as queue:
            plan_file.touch(mode=0o600)
            plan_file.write_text(plan.line())
            yield JobPool(site, queue, slurm.jobs, size.cores)
