"""Build an index, or add to one."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ibex.display import json_text, printable
from ibex.engine import Progress, RunKeywords, RunOptions
from ibex.errors import UsageError
from ibex.search import entities
from ibex.search.building.collection import RELEASE_EVERY, collect
from ibex.search.building.documents import Links, Problem, read_documents, split_inputs
from ibex.search.building.graph import write_graph
from ibex.search.building.inverting import invert
from ibex.search.crosslang import dictionary, meaning, sounds
from ibex.search.store.document import Document
from ibex.search.store.folder import (
    RANKER,
    Manifest,
    check_files,
    index_folder,
    new_generation,
    read_manifest,
)
from ibex.userfiles import FilePath

if TYPE_CHECKING:
    from ibex.engine import RunSummary

_PROBLEMS_SHOWN = 10
_PROBLEMS_FILE = "problems/index-documents.jsonl"


@dataclass(frozen=True)
class IndexSummary:
    out: str
    pages: int  # That can be found. Duplicates count once.
    added: int
    replaced: int
    duplicates: int
    languages: dict[str, int]
    problems: list[Problem]  # In files of documents. Those in archives are in `extraction`.
    extraction: RunSummary | None
    seconds: float

    @property
    def exit_code(self) -> int:
        return 3 if self.problems or (self.extraction and self.extraction.exit_code) else 0

    def warnings(self) -> list[str]:
        own = [printable(f"{each['uri']}: {each['cause']}") for each in self.problems[:_PROBLEMS_SHOWN]]
        return [*(self.extraction.warnings() if self.extraction else ()), *own]

    def __str__(self) -> str:
        languages = ", ".join(f"{code} {count:,}" for code, count in list(self.languages.items())[:8])
        lines = [
            f"Pages in {self.out}: {self.pages:,} ({self.added:,} added, {self.replaced:,} replaced, "
            f"{self.duplicates:,} collapsed as duplicates) in {self.seconds:.1f} s",
            f"Languages: {languages}",
        ]
        if self.problems:
            lines.append(f"Problems in documents: {len(self.problems):,}; see {self.out}/{_PROBLEMS_FILE}")
        return "\n".join([*([str(self.extraction)] if self.extraction else ()), *map(printable, lines)])


def build_index(
    inputs: FilePath | Iterable[FilePath],
    *,
    out: FilePath,
    harvest: FilePath | None = None,
    multilingual: bool = False,
    model: FilePath | None = None,
    dictionaries: Sequence[FilePath] = (),
    **options: Unpack[RunKeywords],
) -> IndexSummary:
    """Add the pages of archives and JSON Lines files to the index in `out`; with `replace`, start anew.

    A harvest, a sentence model and dictionaries stay attached on later runs.
    """
    started, folder, run = time.monotonic(), index_folder(out), RunOptions.of(**options)
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    files, archives = split_inputs(names)
    problems: list[Problem] = []
    with new_generation(folder) as manifest:
        place, earlier = folder / manifest.generation, None if run.replace else read_manifest(folder)
        old_place = folder / earlier.generation if earlier else None
        if earlier:
            check_files(folder, earlier)
            _carry_over(earlier, folder, manifest)
        # Whatever may be refused comes before the long work.
        if harvest is not None:
            manifest.id_types = entities.attach(harvest, place)
        for path in dictionaries:
            pair = dictionary.attach(path, place)
            manifest.dictionaries += [] if pair in manifest.dictionaries else [pair]
        if model or multilingual or manifest.model:
            manifest.model = meaning.checked_model(model or manifest.model)

        extraction = None
        if archives:
            from ibex.search.building.pages import extract_pages

            # The pages of earlier runs are safe in the index, so the runner may forget their shards.
            extraction = extract_pages(archives, folder, replace(run, replace=True))
        collection = collect(
            _incoming(folder, bool(archives), files, problems, run.progress), old_place, place
        )
        if not collection.new:
            cause = f"{problems[0]['uri']}: {problems[0]['cause']}" if problems else ", ".join(files[:3])
            raise UsageError(f"no page to index{cause and f' in {cause}'}")
        invert(collection, write_graph(collection, place), place, manifest, run.progress)
        if manifest.model:
            is_same_model = earlier is not None and earlier.model == manifest.model
            meaning.write_vectors(manifest.model, place, old_place if is_same_model else None, run.progress)
        if manifest.model or manifest.dictionaries:
            sounds.write_sounds(place, manifest.languages)
        _write_problems(folder / _PROBLEMS_FILE, problems)
    if run.replace:  # It was learned on other pages.
        (folder / RANKER).unlink(missing_ok=True)
    return IndexSummary(
        str(folder),
        manifest.pages,
        collection.new - collection.replaced,
        collection.replaced,
        len(collection.numbers) - manifest.pages,
        manifest.languages,
        problems,
        extraction,
        time.monotonic() - started,
    )


def _carry_over(earlier: Manifest, folder: Path, manifest: Manifest) -> None:
    manifest.id_types, manifest.dictionaries = earlier.id_types, earlier.dictionaries
    manifest.model = earlier.model
    for name in earlier.files:
        if name.startswith((entities.FILE, dictionary.FILE_START)):
            shutil.copyfile(folder / earlier.generation / name, folder / manifest.generation / name)


def _incoming(
    folder: Path, has_archives: bool, files: Sequence[str], problems: list[Problem], progress: bool
) -> Iterator[tuple[Document, Links]]:
    if has_archives:
        from ibex.search.building.pages import extracted_pages

        yield from extracted_pages(folder)
    with Progress("Reading documents", enabled=progress) as bar:
        documents = (document for file in files for document in read_documents(file, problems))
        for count, document in enumerate(documents):
            if count % RELEASE_EVERY == 0:
                bar.update(count, count)
            yield document


def _write_problems(path: Path, problems: list[Problem]) -> None:
    path.unlink(missing_ok=True)
    if problems:
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"{json_text(problem)}\n" for problem in problems), encoding="utf-8")
