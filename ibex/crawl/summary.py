"""What a crawl has done so far, for people and for `ibex status`."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibex.crawl.state import State
from ibex.display import printable
from ibex.engine import write_record

# With these, pages that the site offers are missing. The other kinds are the site's own choice.
_LOSSES = ("unreachable", "host", "limit")
_KIND_NAMES = {
    "robots": "forbidden by robots.txt",
    "noindex": "marked noindex",
    "http": "answered with an error such as 404",
    "trap": "leading into a trap",
    "private": "at a private address",
    "unreachable": "unreachable",
    "limit": "past a limit",
}
_SHOWN = 10


class Problem(NamedTuple):
    url: str
    kind: str
    cause: str


@dataclass(frozen=True)
class CrawlSummary:
    """The figures cover all runs into the folder since the first, or since the last refresh began."""

    out: Path
    counters: dict[str, int]
    problem_counts: dict[str, int]  # By kind.
    problems: list[Problem]  # The first few of those that make the exit code 3.
    seconds: float

    @classmethod
    def of(cls, state: State, out: Path, seconds: float) -> "CrawlSummary":
        problems = state.db.execute(
            f"SELECT url, kind, cause FROM problems WHERE kind IN {_LOSSES} "
            f"OR (is_seed AND kind != 'noindex') ORDER BY is_seed DESC, kind, url LIMIT {_SHOWN}"
        )
        counts = state.db.execute("SELECT kind, count(*) FROM problems GROUP BY kind")
        return cls(out, dict(state.counters), dict(counts), [Problem(*row) for row in problems], seconds)

    @property
    def pages(self) -> int:
        return self.counters.get("pages", 0)

    @property
    def exit_code(self) -> int:
        return 3 if self.problems else 0

    def lines(self) -> list[str]:
        parts = [
            f"{count:,} {name}"
            for name in ("stored", "duplicate", "unchanged", "noindex")
            if (count := self.counters.get(name))
        ]
        lines = [f"Pages fetched: {self.pages:,}" + (f" ({', '.join(parts)})" if parts else "")]
        if waiting := self.counters.get("waiting"):
            lines.append(f"URLs still waiting: {waiting:,}")
        lines += [
            f"URLs {name}: {count:,}"
            for kind, name in _KIND_NAMES.items()
            if (count := self.problem_counts.get(kind))
        ]
        return lines

    def warnings(self) -> list[str]:
        return [printable(f"{problem.url}: {problem.cause}") for problem in self.problems]

    def __str__(self) -> str:
        places = [
            f"Archives: {self.out / 'archives'}",
            f"Tables: {self.out / 'pages'}, {self.out / 'links'}",
        ]
        if self.problem_counts:
            places.append(f"Each URL left out, with its cause: {self.out / 'problems' / 'crawl.jsonl'}")
        return "\n".join([*self.lines(), f"Time: {self.seconds:.1f} s", *places])

    def save(self, state: State, complete: bool) -> None:
        archives = state.db.execute("SELECT name, pages FROM archives WHERE size > 0 ORDER BY name")
        write_record(
            self.out,
            "crawl",
            complete=complete,
            pages=self.pages,
            counters={name: count for name, count in sorted(self.counters.items()) if count},
            shards=[{"uri": f"archives/{name}", "status": "ok", "pages": pages} for name, pages in archives],
            summary=[*self.lines(), *(f"Problem: {line}" for line in self.warnings())],
        )
