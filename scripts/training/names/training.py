"""All steps from crawls and labels to models."""

import multiprocessing
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from ibex.entities.names.model import Model
from ibex.support.cycle_collector import rare_collections
from ibex.userfiles import read_table
from scripts.training.names.corpus import FOLDS, Labels, pages_of
from scripts.training.names.crawl_weights import HeldOutRows
from scripts.training.names.examples import Reader, real_examples
from scripts.training.names.fitting import fit_model, lessons_of
from scripts.training.names.invented_sites import cases, invented_pages, invented_sites, written_examples
from scripts.training.names.planted import planted_examples
from scripts.training.names.texts import SiteTexts
from scripts.training.names.written import written_names


class Training:
    def __init__(self, crawls: Iterable[Path], gold: Sequence[Path]) -> None:
        pages, reader = pages_of(crawls), Reader()
        with rare_collections():
            self.texts = SiteTexts(pages, [*_book_titles(gold), *written_names()])
            real = list(real_examples(pages, Labels(gold), reader))
            self.lessons = lessons_of(
                [
                    *real,
                    *planted_examples(pages, reader),
                    *cases(reader),
                    *written_examples(self.texts, reader),
                    *invented_pages(self.texts, pages, reader),
                ]
            )
            self.crawl = [each for each in real if each.origin == "labelled"] + list(
                invented_sites(self.texts, reader)
            )

    def fit(self, left_out: Sequence[Sequence[int]]) -> list[Model]:
        """A model without each set of folds. Forked processes share the lessons, which are large."""
        global _forked
        _forked = self
        with threadpool_limits(1), multiprocessing.get_context("fork").Pool() as pool:
            return pool.map(_fit, left_out, chunksize=1)

    def held_out_rows(self) -> HeldOutRows:
        return HeldOutRows(self.crawl, self.fit([[fold] for fold in range(FOLDS)]))

    def model(self) -> Model:
        whole, *of_folds = self.fit([[], *([fold] for fold in range(FOLDS))])
        return replace(whole, crawl=HeldOutRows(self.crawl, of_folds).fit_weights())


_forked: Training


def _fit(without: Sequence[int]) -> Model:
    return fit_model(_forked.lessons, _forked.texts, without)


def _book_titles(gold: Iterable[Path]) -> list[tuple[str, str, str]]:
    tables = [
        read_table(path, {"type": [], "name": [], "url": []}, ["name"])
        for path in gold
        if path.suffix != ".jsonl"
    ]
    return [
        (row.get("url", ""), "book", row["name"])
        for each in tables
        for row in each.rows
        if row.get("type") == "isbn"
    ]
