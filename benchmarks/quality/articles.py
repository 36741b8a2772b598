"""Body, author, date and title by five-fold cross-validation over sites, beside trafilatura.

The sites of fold 0 were set aside while the features were designed, so their figures are also given alone.
"""

import json
import runpy
import zlib
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import click
import trafilatura

from benchmarks.measure import Check, report
from ibex.articles import Extractor
from ibex.articles.training.examples import Example, read_examples
from ibex.articles.training.fit import fit_models
from ibex.web import squeeze

Row = dict[str, Any]

SETS = {"news": "articles/news", "blogs": "articles/blogs", "web": "web"}
# Model-labelled: 60 random pages of those with neither an author nor a date label. Null means unclear.
SAMPLE = Path(__file__).with_name("articles_sample.jsonl")
FOLDS = 5
TARGETS = {
    "news": {"body_f1": 0.972},
    "blogs": {"body_f1": 0.950, "author_f1": 0.85, "date": 0.90, "title": 0.88},
    "web": {"author_f1": 0.78, "date": 0.90, "title": 0.85},
}
# Where a target is not reached, the floor guards what is. docs/articles.md says why the dates fall short.
FLOORS = {("blogs", "date"): 0.87, ("web", "date"): 0.87}


def fold_of(example: Example) -> int:
    return zlib.crc32(example.page.domain.encode()) % FOLDS


def peer_fields(html: bytes, url: str) -> Row:
    found = trafilatura.bare_extraction(html, url=url, with_metadata=True, include_comments=False)
    if not found:
        return {"url": url, "content": ""}
    authors = found.author.split("; ") if found.author else []
    return {"url": url, "content": found.text, "title": found.title, "authors": authors, "date": found.date}


def cross_validate(examples: list[Example]) -> dict[str, Row]:
    rows = {}
    for fold in range(FOLDS):
        extractor = Extractor(model=fit_models([each for each in examples if fold_of(each) != fold]))
        for example in examples:
            if fold_of(example) == fold:
                rows[example.page.url] = extractor.extract_page(replace(example.page))
    return rows


def figures(scorer: Any, rows: dict[str, Row], examples: list[Example]) -> dict[str, float]:
    found = [rows[each.page.url] for each in examples]
    scores = scorer(found, [{"url": each.page.url, **vars(each)} for each in examples])["all"]
    texts = [squeeze(row["content"] or "") for row in found]
    for name in ("keep", "drop"):
        pairs = zip(examples, texts, strict=True)
        if hits := [squeeze(snippet) in text for each, text in pairs for snippet in getattr(each, name)]:
            scores[name] = mean(hits)
    return scores


def invented(rows: dict[str, Row], tool: str) -> list[Check]:
    """How often a value is given for a page that shows none. Some are right, but only in markup."""
    sample = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    checks = []
    for field, label in (("authors", "shows_author"), ("date", "shows_date")):
        without = [rows[each["url"]] for each in sample if each[label] is False and each["url"] in rows]
        if without:
            name = f"{tool}: {field} given for {len(without)} pages that show none"
            checks.append(Check(name, mean(bool(row.get(field)) for row in without)))
    return checks


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--pages", "limit", type=click.IntRange(min=30), help="At most this many of each set.")
def main(shared: Path, limit: int | None) -> None:
    scorer = runpy.run_path(str(shared / "tools" / "score.py"))["articles"]
    sets = {name: read_examples(shared / "data" / path)[:limit] for name, path in SETS.items()}
    everything = [example for examples in sets.values() for example in examples]
    ours = cross_validate(everything)
    peer = {each.page.url: peer_fields(each.page.body, each.page.url) for each in everything}
    checks = []
    for name, examples in sets.items():
        aside = [each for each in examples if fold_of(each) == 0]
        mine, theirs = figures(scorer, ours, examples), figures(scorer, peer, examples)
        mine_aside, theirs_aside = figures(scorer, ours, aside), figures(scorer, peer, aside)
        targets = TARGETS[name] | {key: round(theirs[key], 4) for key in ("keep", "drop") if key in theirs}
        for key, target in targets.items():
            floor = FLOORS.get((name, key), target)
            short = f" (short of the target, {target})" if floor < target and mine[key] < target else ""
            checks += [
                Check(f"{name}: {key}{short}", mine[key], floor, at_least=key != "drop"),
                Check("  trafilatura", theirs[key]),
                Check("  sites set aside", mine_aside[key]),
                Check("  sites set aside, trafilatura", theirs_aside[key]),
            ]
        checks.append(
            Check(f"{name}: marked as articles", mean(ours[each.page.url]["is_article"] for each in examples))
        )
    report([*checks, *invented(ours, "ibex"), *invented(peer, "trafilatura")])


if __name__ == "__main__":
    main()
