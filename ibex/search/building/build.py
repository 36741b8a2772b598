"""Build an index, or add to one."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ibex.engine import Progress, RunKeywords, RunOptions
from ibex.engine.reporting.summary import first_problems
from ibex.errors import UsageError
from ibex.search import entities
from ibex.search.building.collection import RELEASE_EVERY, Collection, collect
from ibex.search.building.documents import DocumentReader, Links, split_inputs
from ibex.search.building.graph import write_graph
from ibex.search.building.inverting import invert
from ibex.search.building.summary import IndexSummary, attachments
from ibex.search.crosslang import dictionary, meaning, sounds
from ibex.search.store.document import Document
from ibex.search.store.folder import (
    RANKER,
    Manifest,
    check_files,
    holding,
    index_folder,
    new_generation,
    read_manifest,
)
from ibex.search.store.stems import has_other_stems, note_stemmer
from ibex.support.cycle_collector import rare_collections
from ibex.userfiles import FilePath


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
    if files and (run.lang or (run.keep_records and not archives)):
        raise UsageError(f"--lang and --keep-records are for indexes of records, and {files[0]} is none")
    reader, extraction, outdated = DocumentReader(files, run.selection), None, set()
    with holding(folder), rare_collections():
        earlier = None if run.replace else read_manifest(folder)
        with new_generation(folder) as manifest:
            place = folder / manifest.generation
            if earlier:
                _carry_over(earlier, folder, manifest)
            # Whatever may be refused comes before the long work.
            _attach(harvest, dictionaries, place, manifest)
            if earlier and (
                lost := [pair for pair in earlier.dictionaries if pair not in manifest.dictionaries]
            ):
                raise UsageError(
                    f"{folder} holds its dictionary of {' and '.join(lost[0])} in the stems of another "
                    "version of PyStemmer: give --dictionary again"
                )
            if model or multilingual or manifest.model:
                manifest.model = meaning.checked_model(model or manifest.model)
            if archives:
                from ibex.search.building.pages import extract_pages, outdated_pages

                # The pages of earlier runs are safe in the index, so the runner may forget their shards.
                extraction = extract_pages(archives, folder, replace(run, replace=True))
                if earlier and extraction.counters.get("skipped_superseded"):
                    outdated = outdated_pages(archives, run)
            incoming = _incoming(folder, bool(archives), reader, run.progress)
            collection = collect(incoming, folder / earlier.generation if earlier else None, outdated, place)
            if not collection.new:
                cause = first_problems(reader.problems, len(reader.problems)) or ", ".join(files[:3])
                if not cause and extraction and (warnings := extraction.warnings()):
                    cause = warnings[0]
                raise UsageError(f"no page to index{cause and f' in {cause}'}")
            _make_searchable(collection, folder, manifest, earlier, run.progress)
        if run.replace:  # It was learned on other pages.
            (folder / RANKER).unlink(missing_ok=True)
        summary = IndexSummary(
            out=str(folder),
            pages=manifest.pages,
            added=collection.new - collection.replaced,
            replaced=collection.replaced,
            removed=collection.removed,
            duplicates=len(collection.numbers) - manifest.pages,
            languages=manifest.languages,
            attached=attachments(manifest),
            problems=reader.problems,
            extraction=extraction,
            seconds=time.monotonic() - started,
        )
        summary.save(reader)
    return summary


def _carry_over(earlier: Manifest, folder: Path, manifest: Manifest) -> None:
    check_files(folder, earlier)
    manifest.id_types, manifest.model, kept = earlier.id_types, earlier.model, [entities.FILE]
    if earlier.dictionaries and not has_other_stems(folder, earlier):  # They hold stems, and not the words.
        manifest.dictionaries = list(earlier.dictionaries)
        kept.append(dictionary.FILE_START)
    for name in earlier.files:
        if name.startswith(tuple(kept)):
            shutil.copyfile(folder / earlier.generation / name, folder / manifest.generation / name)


def _attach(
    harvest: FilePath | None, dictionaries: Sequence[FilePath], place: Path, manifest: Manifest
) -> None:
    if harvest is not None:
        manifest.id_types = entities.attach(harvest, place)
    for path in dictionaries:
        if (pair := dictionary.attach(path, place)) not in manifest.dictionaries:
            manifest.dictionaries.append(pair)


def _incoming(
    folder: Path, has_archives: bool, reader: DocumentReader, progress: bool
) -> Iterator[tuple[Document, Links]]:
    if has_archives:
        from ibex.search.building.pages import extracted_pages

        yield from extracted_pages(folder)
    with Progress("Reading documents", enabled=progress) as bar:
        count = 0
        for count, document in enumerate(reader, start=1):
            if count % RELEASE_EVERY == 0:
                bar.update(count, count)
            yield document
        bar.update(count, count)


def _make_searchable(
    collection: Collection, folder: Path, manifest: Manifest, earlier: Manifest | None, progress: bool
) -> None:
    place = folder / manifest.generation
    invert(collection, write_graph(collection, place), place, manifest, progress)
    note_stemmer(place)
    if manifest.model:
        embedded = folder / earlier.generation if earlier and earlier.model == manifest.model else None
        meaning.write_vectors(manifest.model, place, embedded, progress)
    if manifest.model or manifest.dictionaries:
        sounds.write_sounds(place, manifest.languages)
