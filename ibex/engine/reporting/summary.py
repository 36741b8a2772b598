"""What a run did, as figures and as text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ibex.archive.log import SKIPPED_REVISITS, skipped_counts
from ibex.engine.folder import Record
from ibex.engine.masking import masked_fields
from ibex.engine.reporting.progress import counted, duration
from ibex.engine.resume.journal import Done
from ibex.support.display import printable

PROBLEMS_IN_RECORD = 100
PROBLEMS_SHOWN = 10
STATUSES = ("ok", "damaged", "failed")  # From best to worst.


@dataclass
class Tally:
    pages: int = 0
    counters: Counter[str] = field(default_factory=Counter)
    problem_count: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)

    def add(self, entry: Done) -> None:
        self.pages += entry.pages
        self.counters.update(entry.counters)
        self.problem_count += entry.problem_count
        self.problems += entry.problems[: PROBLEMS_IN_RECORD - len(self.problems)]

    def as_record(self) -> Record:
        counters = dict(sorted(self.counters.items()))
        if counters.get(SKIPPED_REVISITS, 1) <= 0:  # Each is taken back when its original is found.
            del counters[SKIPPED_REVISITS]
        return {**vars(self), "counters": counters}


def describe_work(
    entries: Iterable[Done], failures: Sequence[Record] = (), *, masks_addresses: int
) -> Record:
    """The part of the run record that says what was read."""
    tally = Tally(problem_count=len(failures), problems=list(failures[:PROBLEMS_IN_RECORD]))
    shards: dict[tuple[str, str], dict[str, Any]] = {}
    for entry in entries:
        tally.add(entry)
        shard = shards.setdefault((entry.uri, entry.version), {"uri": entry.uri, "status": "ok", "pages": 0})
        shard["status"] = max(shard["status"], entry.status, key=STATUSES.index)
        shard["pages"] += entry.pages
    lists = {"problems": tally.problems, "shards": list(shards.values())}
    if masks_addresses:
        lists = {
            name: [masked_fields(each, masks_addresses) for each in items] for name, items in lists.items()
        }
    return tally.as_record() | lists


@dataclass(frozen=True)
class RunSummary:
    out: str
    job: str
    pages: int
    counters: Mapping[str, int]
    shards: Mapping[str, int]  # How many have each status.
    shards_read: int  # By this run. The rest were finished before.
    problem_count: int
    problems: list[dict[str, Any]]  # The first few; the problems folder lists them all.
    rows: Mapping[str, Mapping[str, int]]  # By table, then by partition value or "".
    seconds: float

    @classmethod
    def of(cls, out: str, record: Record, shards_read: int, seconds: float) -> "RunSummary":
        return cls(
            out,
            record["job"],
            record["pages"],
            record["counters"],
            dict(Counter(shard["status"] for shard in record["shards"])),
            shards_read,
            record["problem_count"],
            record["problems"],
            record["rows"],
            seconds,
        )

    @property
    def exit_code(self) -> int:
        return 3 if self.problem_count or set(self.shards) - {"ok"} else 0

    def __str__(self) -> str:
        total = sum(self.shards.values())
        notes = [f"{self.shards[status]:,} {status}" for status in STATUSES[1:] if status in self.shards]
        if self.shards_read < total:
            notes.append(f"{total - self.shards_read:,} already read")
        shards = counted(total, "shard") + (f" ({', '.join(notes)})" if notes else "")
        lines = [f"{counted(self.pages, 'page')} from {shards} in {duration(self.seconds)}"]
        lines += skipped_lines(skipped_counts(self.counters))
        if self.problem_count:
            lines.append(
                f"{counted(self.problem_count, 'problem')}: see {self.out}/problems/{self.job}.jsonl"
            )
        lines += table_lines(self.out, self.rows)
        return "\n".join(map(printable, lines))

    def warnings(self) -> list[str]:
        return problem_lines(self.problems, self.problem_count)


def skipped_lines(counts: Mapping[str, int]) -> list[str]:
    return [f"Skipped: {', '.join(f'{count:,} {name}' for name, count in counts.items())}"] if counts else []


def table_lines(out: str, rows: Mapping[str, Mapping[str, int]]) -> list[str]:
    return [f"{out}/{table}: {counted(sum(counts.values()), 'row')}" for table, counts in rows.items()]


def problem_lines(problems: list[dict[str, Any]], count: int) -> list[str]:
    # One problem from each file goes first, so that a badly damaged file does not hide the others.
    seen: Counter[str] = Counter()
    ranked = []
    for problem in problems:
        ranked.append((seen[_subject(problem)], problem))
        seen[_subject(problem)] += 1
    ranked.sort(key=lambda pair: pair[0])
    lines = [problem_line(problem) for _, problem in ranked[:PROBLEMS_SHOWN]]
    return lines + ([f"... and {count - len(lines):,} more"] if count > len(lines) else [])


def problem_line(problem: Mapping[str, Any]) -> str:
    offset = "" if problem.get("offset") is None else f" at byte {problem['offset']}"
    url = f" ({problem['url'][:200]})" if problem["url"] and "uri" in problem else ""
    return printable(f"{_subject(problem)}{offset}{url}: {problem['kind']}: {problem['cause']}")


def first_problems(problems: Sequence[Mapping[str, Any]], count: int) -> str:
    """For the one line of an error."""
    more = f"; and {count - 3:,} more" if count > 3 else ""
    return "; ".join(map(problem_line, problems[:3])) + more


def _subject(problem: Mapping[str, Any]) -> str:
    """The file or, since a crawl reads none, the URL."""
    return problem.get("uri", problem["url"])
