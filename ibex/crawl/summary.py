"""What a crawl has done so far, for people and for `ibex status`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ibex.crawl.storage.folder import JOB, PROBLEMS_FILE
from ibex.crawl.storage.state import State
from ibex.engine import write_record
from ibex.engine.folder import now
from ibex.engine.reporting.progress import counted, duration
from ibex.engine.reporting.summary import PROBLEMS_IN_RECORD, problem_lines, skipped_lines, table_lines
from ibex.support.display import printable

# With these, pages that were asked for or that the site offers are missing. The rest is the site's choice.
_IS_PROBLEM = "(kind IN ('unreachable', 'host', 'limit') OR (is_seed AND kind != 'noindex'))"
_SKIPPED_NAMES = {
    "robots": "forbidden by robots.txt",
    "noindex": "marked noindex",
    "http": "answered with an error such as 404",
    "trap": "leading into a trap",
    "private": "at a private address",
}


@dataclass(frozen=True)
class CrawlSummary:
    """The figures cover all runs into the folder since the first, or since the last refresh began."""

    out: str
    counters: Counter[str]
    skipped: Mapping[str, int]  # URLs by kind. They leave the exit code at 0.
    problem_count: int
    problems: list[dict[str, Any]]  # The first few; the problems folder lists them all.
    rows: Mapping[str, Mapping[str, int]]  # As in RunSummary. Empty until the tables are written.
    seconds: float

    @classmethod
    def of(cls, state: State, out: Path, rows: Mapping[str, int], seconds: float) -> "CrawlSummary":
        counts = state.db.execute(
            f"SELECT kind, {_IS_PROBLEM}, count(*) FROM problems GROUP BY 1, 2"
        ).fetchall()
        first = state.db.execute(
            f"SELECT url, kind, cause FROM problems WHERE {_IS_PROBLEM} "
            f"ORDER BY is_seed DESC, kind, url LIMIT {PROBLEMS_IN_RECORD}"
        )
        return cls(
            str(out),
            +state.counters,
            {kind: count for kind, is_problem, count in counts if not is_problem},
            sum(count for _, is_problem, count in counts if is_problem),
            [{"url": url, "kind": kind, "cause": cause} for url, kind, cause in first],
            {table: {"": count} for table, count in rows.items()},
            seconds,
        )

    @property
    def pages(self) -> int:
        return self.counters["pages"]

    @property
    def exit_code(self) -> int:
        return 3 if self.problem_count else 0

    def warnings(self) -> list[str]:
        return problem_lines(self.problems, self.problem_count)

    def __str__(self) -> str:
        lines = self._work_lines()
        if self.problem_count:
            lines.append(f"{counted(self.problem_count, 'problem')}: see {self.out}/{PROBLEMS_FILE}")
        elif self.skipped:
            lines[-1] += f" (see {self.out}/{PROBLEMS_FILE})"
        lines.append(f"{self.out}/archives: the pages, as WARC files")
        return "\n".join(map(printable, lines + table_lines(self.out, self.rows)))

    def _work_lines(self) -> list[str]:
        outcomes = [
            f"{self.counters[name]:,} {name}"
            for name in ("stored", "duplicate", "unchanged", "noindex")
            if name in self.counters
        ]
        detail = f" ({', '.join(outcomes)})" if outcomes else ""
        lines = [f"{counted(self.pages, 'page')} fetched{detail} in {duration(self.seconds)}"]
        if waiting := self.counters["waiting"]:
            lines.append(f"{counted(waiting, 'URL')} still waiting")
        return lines + skipped_lines({_SKIPPED_NAMES[kind]: count for kind, count in self.skipped.items()})

    def save(self, state: State, stopped: str | None = None) -> None:
        """The crawl is complete once it has tables."""
        archives = state.db.execute("SELECT name, pages FROM archives WHERE size > 0 ORDER BY name")
        ending = {"finished": now(), "seconds": round(self.seconds, 2), "rows": self.rows}
        write_record(
            self.out,
            JOB,
            complete=bool(self.rows),
            **ending if self.rows else {},
            stopped=stopped,
            pages=self.pages,
            counters=dict(sorted(self.counters.items())),
            problem_count=self.problem_count,
            problems=self.problems,
            shards=[{"uri": f"archives/{name}", "status": "ok", "pages": pages} for name, pages in archives],
            summary=self._work_lines(),
        )
