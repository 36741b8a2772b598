"""Learn a ranker from judgements, and keep it if it does better on queries that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

import numpy as np
from threadpoolctl import threadpool_limits

from ibex.errors import IbexError, UsageError
from ibex.search.building.documents import key_of
from ibex.search.index import SearchIndex, open_index
from ibex.search.query_files import read_queries
from ibex.search.ranking import model
from ibex.search.ranking.judgements import read_judgements
from ibex.search.ranking.learning import Example, fit
from ibex.search.ranking.matching import Array
from ibex.search.store.document import page_of
from ibex.search.store.folder import RANKER
from ibex.search.writing import RUN_START, write_run
from ibex.userfiles import FilePath, output_file

FOLDS = 5
FEWEST_QUERIES = 10
DEPTH = 1000
Ranking = list[tuple[str, float]]


@dataclass(frozen=True)
class TrainingSummary:
    queries: int
    unused: int  # Queries for which no relevant page was among the candidates.
    default_map: float
    trained_map: float  # Each query is ranked by a model that was fitted without it.
    error: float  # The standard error of the gain.
    kept: bool
    held_out: dict[str, Ranking] = field(repr=False)

    def __str__(self) -> str:
        unused = f" ({self.unused:,} had no relevant page among their candidates)" if self.unused else ""
        verdict = (
            "Searches use it from now on." if self.kept else "It does not gain, so searches use the default."
        )
        return (
            f"Judged queries: {self.queries:,}{unused}\n"
            f"MAP, default ranking: {self.default_map:.4f}\n"
            f"MAP, trained and {FOLDS}-fold cross-validated by query: {self.trained_map:.4f} "
            f"({self.trained_map - self.default_map:+.4f}, standard error {self.error:.4f})\n{verdict}"
        )


def train_ranker(
    index: FilePath,
    *,
    queries: FilePath,
    qrels: FilePath,
    lang: str | None = None,
    run: FilePath | None = None,
) -> TrainingSummary:
    """The outcome replaces any earlier ranker of the index. `run` is a file for the cross-validated run."""
    if run is None:
        return _train(index, queries, qrels, lang)
    with output_file(run, RUN_START) as file:
        summary = _train(index, queries, qrels, lang)
        for name, ranking in summary.held_out.items():
            write_run(name, ranking, file)
    return summary


def _train(index: FilePath, queries: FilePath, qrels: FilePath, lang: str | None) -> TrainingSummary:
    opened, texts = open_index(index, trained=False), read_queries(queries)
    judged = {name: grades for name, grades in read_judgements(qrels).items() if name in texts}
    with threadpool_limits(1):  # The arrays are small, and more threads only wait for each other.
        examples, judged = _examples(opened, {name: texts[name] for name in sorted(judged)}, judged, lang)
        if len(examples) < FEWEST_QUERIES:
            raise UsageError(
                f"{qrels}: training needs at least {FEWEST_QUERIES} queries that find a relevant page, "
                f"and has {len(examples)} ({len(judged):,} of the {len(texts):,} queries are judged); "
                "check the IDs"
            )
        default = {
            name: _ranking(opened, example, model.default_scores(example.candidates.features))
            for name, example in examples.items()
        }
        held_out = _cross_validate(opened, examples, texts)
        before, after = (
            np.array([_average_precision(run.get(name, ()), judged[name]) for name in judged])
            for run in (default, held_out)
        )
        kept = bool(after.mean() > before.mean())
        try:
            if kept:
                fit(_teaching(examples, list(examples)), opened.setting).save(opened.folder)
            else:
                (opened.folder / RANKER).unlink(missing_ok=True)
        except OSError as error:
            raise IbexError(f"cannot write to {opened.folder}: {error.strerror}") from error
    spread = float((after - before).std(ddof=1) / len(judged) ** 0.5)
    unused = len(judged) - len(_teaching(examples, list(examples)))
    return TrainingSummary(
        len(judged), unused, float(before.mean()), float(after.mean()), spread, kept, held_out
    )


def _examples(
    index: SearchIndex, texts: Mapping[str, str], judged: Mapping[str, Mapping[str, int]], lang: str | None
) -> tuple[dict[str, Example], dict[str, dict[str, int]]]:
    """Also the judgements, with each page under the ID that a ranking gives it."""
    retriever, examples, by_id = index.retriever, {}, {}
    key = cache(key_of)
    for name, text in texts.items():
        left = {key(document): grade for document, grade in judged[name].items()}
        grades = {}
        if found := retriever.candidates(retriever.request(text, lang), DEPTH):
            keys = {
                page.id: [key(each) for each in chain((page.id, page.url), *incoming.copies)]
                for page, incoming in map(retriever.page, [*found.head.tolist(), *found.tail.tolist()])
            }
            # A section that is no document of its own stands for its page.
            known = set(chain.from_iterable(keys.values()))
            left = {
                each if each in known or page_of(each) not in known else page_of(each): grade
                for each, grade in left.items()
            }
            grades = {page: max(left.pop(each, 0) for each in own) for page, own in keys.items()}
            found.likeness = None  # It is larger than the features, and training has no use for it.
            examples[name] = Example(found, np.array([*grades.values()][: len(found.head)], float))
        by_id[name] = left | {page: grade for page, grade in grades.items() if grade}
    useful = {name: example for name, example in examples.items() if example.grades.any()}
    return examples if len(useful) >= FEWEST_QUERIES else useful, by_id


def _teaching(examples: Mapping[str, Example], names: Sequence[str]) -> list[Example]:
    return [examples[name] for name in names if examples[name].grades.any()]


def _cross_validate(
    index: SearchIndex, examples: Mapping[str, Example], texts: Mapping[str, str]
) -> dict[str, Ranking]:
    # Queries with the same text share a fold, or one would be tested on what the other taught.
    distinct = sorted({texts[name] for name in examples})
    folds = dict(zip(distinct, np.random.default_rng(0).permutation(len(distinct)) % FOLDS, strict=True))
    held_out = {}
    for fold in range(FOLDS):
        teaching = _teaching(examples, [name for name in examples if folds[texts[name]] != fold])
        score = fit(teaching, index.setting).scores if teaching else model.default_scores
        for name, example in examples.items():
            if folds[texts[name]] == fold:
                held_out[name] = _ranking(index, example, score(example.candidates.features))
    return {name: held_out[name] for name in examples}


def _ranking(index: SearchIndex, example: Example, scores: Array) -> Ranking:
    numbers, scores = example.candidates.ranked(scores)
    return list(zip(index.retriever.ids(numbers[:DEPTH]), scores[:DEPTH].tolist(), strict=True))


def _average_precision(ranking: Sequence[tuple[str, float]], relevant: Mapping[str, int]) -> float:
    ranks = [rank for rank, (name, _) in enumerate(ranking, start=1) if name in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, start=1)) / len(relevant)
