"""MAP over the top 1,000, by ir-measures, of the runs that the `ibex` commands write."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import ir_measures

from benchmarks.measure import IBEX, Check, report, run

# The default ranking, and the trained one.
TARGETS = {"cranfield": (0.335, 0.366), "cacm": (0.395, 0.431)}
ACROSS = [("xquad", "hi"), ("xquad", "de"), ("xquad", "es"), ("xquad-hi", "en")]
ACROSS_TARGET, DICTIONARY_TARGET = 0.82, 0.50


def mean_average_precision(collection: Path, trec_run: str) -> float:
    with (collection / "qrels.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    qrels = [ir_measures.Qrel(query, document, int(grade)) for query, document, grade in rows]
    measure = ir_measures.AP @ 1000
    found = ir_measures.iter_calc([measure], qrels, ir_measures.read_trec_run(trec_run))
    return sum(each.value for each in found) / len({qrel.query_id for qrel in qrels})


def searched(index: Path, collection: Path, queries: str = "queries.jsonl") -> float:
    command = [IBEX, "search", index, "--queries", collection / queries, "--format", "trec"]
    return mean_average_precision(collection, run(command).stdout)


def indexed(collection: Path, index: Path, *flags: object) -> Path:
    run([IBEX, "index", collection / "corpus.jsonl", "--out", index, *flags])
    return index


def in_one_language(data: Path, scratch: Path) -> Iterator[Check]:
    for name, (default, trained) in TARGETS.items():
        collection, held_out = data / name, scratch / f"{name}.run"
        index = indexed(collection, scratch / name)
        yield Check(f"{name}: default", searched(index, collection), default)
        judged = ["--queries", collection / "queries.jsonl", "--qrels", collection / "qrels.tsv"]
        run([IBEX, "train-ranker", index, *judged, "--run", held_out])
        figure = mean_average_precision(collection, held_out.read_text())
        yield Check(f"{name}: trained, cross-validated", figure, trained)
    for name in ("xquad", "xquad-hi"):
        yield Check(f"{name}: own language", searched(indexed(data / name, scratch / name), data / name))


def across_languages(data: Path, scratch: Path) -> Iterator[Check]:
    names = dict.fromkeys(name for name, _ in ACROSS)
    indexes = {name: indexed(data / name, scratch / f"{name}-model", "--multilingual") for name in names}
    for name, language in ACROSS:
        figure = searched(indexes[name], data / name, f"queries.{language}.jsonl")
        yield Check(f"{name}: questions in {language}, sentence model", figure, ACROSS_TARGET)


def with_dictionary(data: Path, scratch: Path, dictionary: Path) -> Iterator[Check]:
    for name, language, target in ("xquad", "hi", DICTIONARY_TARGET), ("xquad-hi", "en", None):
        index = indexed(data / name, scratch / f"{name}-dictionary", "--dictionary", dictionary)
        figure = searched(index, data / name, f"queries.{language}.jsonl")
        yield Check(f"{name}: questions in {language}, dictionary", figure, target)


@click.command()
@click.option("--shared", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--multilingual", is_flag=True, help="Also measure the sentence model.")
@click.option("--dictionary", type=click.Path(exists=True, path_type=Path), help="freedict-eng-hin.dict.dz")
def main(shared: Path, multilingual: bool, dictionary: Path | None) -> None:
    data = shared / "data" / "search"
    with tempfile.TemporaryDirectory() as scratch:
        checks = list(in_one_language(data, Path(scratch)))
        checks += with_dictionary(data, Path(scratch), dictionary) if dictionary else []
        checks += across_languages(data, Path(scratch)) if multilingual else []
    report(checks)


if __name__ == "__main__":
    main()
