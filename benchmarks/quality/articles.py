"""Content, page type, author, date and title by five-fold cross-validation over sites, beside trafilatura.

The figures of a sealed third of the sites, whose misses are never looked at, are also given alone.
"""

import json
import runpy
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import click
import trafilatura

from benchmarks.measure import Check, report
from ibex.articles import Extractor
from ibex.articles.training.examples import Example
from ibex.articles.training.fit import fit_models
from ibex.web import squeeze
from scripts.training.articles.corpus import FOLDS, SETS, fold_of, is_sealed, labelled_sets

Row = dict[str, Any]

# Model-labelled: 60 random pages with neither label, and the other sealed pages with no date label, which
# were judged by the date-like texts on them. Null means unclear, or not judged.
SAMPLE = Path(__file__).with_name("articles_sample.jsonl")
TARGETS = {
    "news": {"body_f1": 0.976},
    "blogs": {"body_f1": 0.955, "author_f1": 0.85, "date": 0.90, "title": 0.88},
    "web": {"author_f1": 0.78, "date": 0.90, "title": 0.85},
    "other": {"f1": 0.80},
}
PAGE_TYPE_TARGET, MOST_INVENTED = 0.85, 0.15


def peer_fields(html: bytes, url: str) -> Row:
    found = trafilatura.bare_extraction(html, url=url, with_metadata=True, include_comments=False)
    if not found:
        return {"url": url, "content": ""}
    authors = found.author.split("; ") if found.author else []
    return {"url": url, "content": found.text, "title": found.title, "authors": authors, "date": found.date}


def cross_validate(examples: list[Example], models: Path | None) -> dict[str, Row]:
    rows = {}
    for fold in range(FOLDS):
        if models and (models / f"{fold}.npz").exists():
            extractor = Extractor(model=models / f"{fold}.npz")
        else:
            extractor = Extractor(model=fit_models([each for each in examples if fold_of(each) != fold]))
            if models:
                extractor.models.save(models / f"{fold}.npz")
        for example in examples:
            if fold_of(example) == fold:
                rows[example.page.url] = extractor.extract_page(replace(example.page))
    return rows


def figures(score: dict[str, Any], rows: dict[str, Row], examples: list[Example]) -> dict[str, float]:
    found = [rows[each.page.url] for each in examples]
    gold = [{"url": each.page.url, "kind": each.page_type or "", **vars(each)} for each in examples]
    scores = score["articles"](found, gold)["all"] | score["content"](found, gold)["all"]
    texts = [squeeze(row["content"] or "") for row in found]
    for name in ("keep", "drop"):
        pairs = zip(examples, texts, strict=True)
        if hits := [squeeze(snippet) in text for each, text in pairs for snippet in getattr(each, name)]:
            scores[name] = mean(hits)
    return scores


def invented(rows: dict[str, Row], tool: str, most: float | None) -> Iterator[Check]:
    """How often a value is given for a page that shows none. Some are right, but only in markup."""
    sample = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    for field, label in (("authors", "shows_author"), ("date", "shows_date")):
        without = [rows[each["url"]] for each in sample if each.get(label) is False and each["url"] in rows]
        if without:
            name = f"{tool}: {field} given for {len(without)} pages that show none"
            yield Check(name, mean(bool(row.get(field)) for row in without), most, at_least=False)


def checks(shared: Path, limit: int | None, models: Path | None) -> Iterator[Check]:
    score = runpy.run_path(str(shared / "tools" / "score.py"))
    sets = {name: examples[:limit] for name, examples in labelled_sets(shared / "data").items()}
    ours = cross_validate([example for examples in sets.values() for example in examples], models)
    peer = {each.page.url: peer_fields(each.page.body, each.page.url) for name in SETS for each in sets[name]}
    for name, targets in TARGETS.items():
        examples, sealed = sets[name], list(filter(is_sealed, sets[name]))
        mine, theirs = figures(score, ours, examples), figures(score, peer, examples)
        mine_sealed, theirs_sealed = figures(score, ours, sealed), figures(score, peer, sealed)
        for key, target in (
            targets | {key: round(theirs[key], 4) for key in ("keep", "drop") if key in theirs}
        ).items():
            yield Check(f"{name}: {key}", mine[key], target, at_least=key != "drop")
            yield Check("  trafilatura", theirs[key])
            yield Check(f"  {len(sealed)} sealed pages", mine_sealed[key])
            yield Check("  sealed, trafilatura", theirs_sealed[key])
    for names, target in ((("other", "blogs"), PAGE_TYPE_TARGET), (("other",), None), (("general",), None)):
        typed = [each for name in names for each in sets[name]]
        yield Check(f"{' and '.join(names)}: page type", figures(score, ours, typed)["page_type"], target)
        yield Check("  sealed", figures(score, ours, list(filter(is_sealed, typed)))["page_type"])
    yield from invented(ours, "ibex", MOST_INVENTED)
    yield from invented(peer, "trafilatura", None)


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pages", "limit", type=click.IntRange(min=100), help="At most this many of each set.")
@click.option(
    "--models",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that keeps each fold's models from one run to the next.",
)
def main(shared: Path, limit: int | None, models: Path | None) -> None:
    report(checks(shared, limit, models))


if __name__ == "__main__":
    main()
