"""What a build did: as text, as a list of problems, and as the record that `ibex status` reads."""

from dataclasses import dataclass

from ibex.engine import RunSummary, open_result, write_record
from ibex.engine.folder import now
from ibex.engine.reporting.progress import counted, duration
from ibex.engine.reporting.summary import PROBLEMS_IN_RECORD, problem_lines
from ibex.search.building.documents import DocumentReader, Problem
from ibex.search.store.folder import JOB, Manifest, index_folder
from ibex.support.display import json_text, printable

_PROBLEMS_FILE = "problems/index-documents.jsonl"
_LANGUAGES_SHOWN = 8


@dataclass(frozen=True)
class IndexSummary:
    out: str
    pages: int  # That can be found. Duplicates count once.
    added: int
    replaced: int
    removed: int  # A refreshed crawl found them gone.
    duplicates: int
    languages: dict[str, int]
    attached: list[str]
    problems: list[Problem]  # In files of documents. Those in archives are in `extraction`.
    extraction: RunSummary | None
    seconds: float

    @property
    def exit_code(self) -> int:
        return 3 if self.problems or (self.extraction and self.extraction.exit_code) else 0

    def warnings(self) -> list[str]:
        in_archives = self.extraction.warnings() if self.extraction else []
        return in_archives + problem_lines(self.problems, len(self.problems))

    def __str__(self) -> str:
        lines = self._index_lines()
        if self.problems:
            lines.append(f"{counted(len(self.problems), 'problem')}: see {self.out}/{_PROBLEMS_FILE}")
        return "\n".join([*([str(self.extraction)] if self.extraction else ()), *map(printable, lines)])

    def _index_lines(self) -> list[str]:
        languages = list(self.languages.items())[:_LANGUAGES_SHOWN]
        changes = f"{self.added:,} added, {self.replaced:,} replaced, {counted(self.duplicates, 'duplicate')}"
        changes += f", {self.removed:,} gone" if self.removed else ""
        return [
            f"{self.out}: {counted(self.pages, 'page')} to search ({changes}) in {duration(self.seconds)}",
            f"Languages: {', '.join(f'{code} {count:,}' for code, count in languages)}",
            *([f"Attached: {'; '.join(self.attached)}"] if self.attached else ()),
        ]

    def save(self, reader: DocumentReader) -> None:
        (path := index_folder(self.out) / _PROBLEMS_FILE).unlink(missing_ok=True)
        if self.problems:
            path.parent.mkdir(exist_ok=True)
            path.write_text("".join(f"{json_text(each)}\n" for each in self.problems), encoding="utf-8")
        archives = open_result(self.out, self.extraction.job).record["shards"] if self.extraction else []
        shards = archives + reader.shards
        write_record(
            self.out,
            JOB,
            complete=True,
            finished=now(),
            pages=sum(shard["pages"] for shard in shards),
            counters={"skipped_unselected": reader.unselected} if reader.unselected else {},
            problem_count=len(self.problems),
            problems=self.problems[:PROBLEMS_IN_RECORD],
            shards=shards,
            summary=self._index_lines(),
        )


def attachments(manifest: Manifest) -> list[str]:
    return [
        *([f"a harvest of {', '.join(manifest.id_types)}"] if manifest.id_types else ()),
        *([f"the sentence model {manifest.model}"] if manifest.model else ()),
        *(f"a dictionary of {' and '.join(pair)}" for pair in manifest.dictionaries),
    ]
