"""What a harvest found, in a few lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow.parquet as pq

from ibex.engine import RunSummary, open_result
from ibex.engine.result import Result
from ibex.support.display import text_table

_LONGEST_NAME = 48


@dataclass(frozen=True)
class HarvestSummary(RunSummary):
    conflicts: Sequence[str] = ()  # Between the corrections of merged folders.
    unmerged: Sequence[str] = ()  # What else those folders hold.

    @classmethod
    def of_run(
        cls, run: RunSummary, conflicts: Sequence[str] = (), unmerged: Sequence[str] = ()
    ) -> "HarvestSummary":
        return cls(**vars(run), conflicts=conflicts, unmerged=unmerged)

    def warnings(self) -> list[str]:
        return [*super().warnings(), *self.conflicts, *self.unmerged]

    @property
    def entities(self) -> dict[str, int]:
        """How many identifiers there are of each type."""
        return dict(self.rows["entities"])

    def __str__(self) -> str:
        result = open_result(self.out, self.job)
        rows = [(kind, count, *_example(result, kind)) for kind, count in self.entities.items()]
        table = text_table(["type", "found", "example", "name"], rows)
        return f"{super().__str__()}\n\n{table}"


def _example(result: Result, kind: str) -> tuple[str, str]:
    """The surest of a type's first rows."""
    path = next(path for path in result.files("entities") if f"/type={kind}/" in path)
    with result.filesystem.open(path) as stream:
        # Arrow's own threads could still hold the file when the interpreter ends.
        file = pq.ParquetFile(stream, pre_buffer=False)
        batches = file.iter_batches(500, columns=["id", "name", "confidence"], use_threads=False)
        rows: list[dict] = next((batch.to_pylist() for batch in batches), [])
    if not rows:
        return "", ""
    best = max(rows, key=lambda row: row["confidence"] or 0)
    name = best["name"] or ""
    return shown_id(best["id"]), name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def shown_id(identifier: str) -> str:
    """Summaries and warnings end up in logs, so an address is masked."""
    return "…@" + identifier.partition("@")[2] if "@" in identifier else identifier
