"""Attributes without a model: how right schema.org markup is, and how well it teaches sites that have none.

python -m benchmarks.quality.attribute_markup --shared PATH
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import click
import pandas as pd

import ibex
from benchmarks.measure import Check, report
from ibex.attributes.evaluation import score
from ibex.attributes.extraction.markup import USUAL
from ibex.attributes.labels import read_labels
from ibex.web import letters

# SWDE's names for what schema.org states.
STATED_AS = {
    "title": "name",
    "model": "name",
    "isbn_13": "isbn",
    "publication_date": "date",
    "manufacturer": "brand",
}


def surest_values(inputs: list[Path]) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as out:
        ibex.attributes.extract(inputs, out=out, workers=1)
        table = pd.read_parquet(f"{out}/attributes")
    return table.sort_values("confidence", ascending=False).drop_duplicates(["url", "attribute"])


def stated_checks(folder: Path) -> Iterator[Check]:
    """On trafilatura's evaluation pages, against the titles, authors and dates of its annotators."""
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = {label["url"]: label for label in map(json.loads, lines)}
    outcomes = defaultdict(list)
    for url, name, value, confidence in surest_values([folder / "crawl"]).itertuples(index=False):
        label = labels.get(url, {})
        known = {"name": [label.get("title")], "author": label.get("authors"), "date": [label.get("date")]}
        if wanted := [letters(text) for text in known.get(name) or () if text]:
            right = any(letters(value) in text or text in letters(value) for text in wanted)
            outcomes[round(confidence, 2)].append(right)
    for confidence, rights in sorted(outcomes.items()):
        floor = confidence - 0.05 if confidence == USUAL else None
        yield Check(f"stated: right, of {len(rights)} with confidence {confidence}", mean(rights), floor)


def taught_checks(data: Path) -> Iterator[Check]:
    """Today's shops, which have markup, teach those of SWDE, which have none."""
    folders = [data / "attributes" / vertical for vertical in ("book", "camera")]
    archives = [path for folder in folders for path in folder.glob("*.warc.gz")]
    table = surest_values([data / "entities" / "sites" / "crawl", *archives])
    for folder in folders:
        labels = [
            (label.url, STATED_AS.get(label.attribute, label.attribute), label.value)
            for path in folder.glob("*.tsv")
            for label in read_labels(path)
        ]
        scores = score(zip(table.url, table.attribute, table.value, strict=True), labels).scores.values()
        right = sum(each.right for each in scores)
        given, labelled = sum(each.given for each in scores), sum(each.labelled for each in scores)
        floor = 0.9 if folder.name == "book" else None  # The seeds include no camera shop.
        yield Check(f"taught, {folder.name}: precision of {given} values", right / max(given, 1), floor)
        yield Check(f"taught, {folder.name}: recall of {labelled} labels", right / labelled)


@click.command()
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
def main(shared: Path) -> None:
    report([*stated_checks(shared / "data" / "web"), *taught_checks(shared / "data")])


if __name__ == "__main__":
    main()
