"""How right the offers are, by cross-validation: each site is read by a model that never saw it.

A third of the sites is sealed: their misses are never shown, and only their totals are known.
"""

import runpy
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from benchmarks.measure import Check, report
from benchmarks.quality.entities import is_sealed
from ibex.entities.offers.gate import may_sell
from ibex.entities.offers.reading import read_offers
from scripts.training.names.corpus import FOLDS, fold_of, site_of, unparsed
from scripts.training.offers.fitting import all_pages, examples_of, fit, labels_in, page_kinds

# A little under the figures, since training differs slightly from processor to processor.
FLOORS = {"price": 0.93, "currency": 0.97, "availability": 0.95, "sku": 0.85, "brand": 0.89}
SELLING_NOTHING = ("article", "forum", "documentation")


def _checks(shared: Path, shows_misses: bool) -> Iterator[Check]:
    score, data = runpy.run_path(str(shared / "tools/score.py"))["offers"], shared / "data"
    pages, gold = all_pages(data), labels_in(data / "offers/labels.jsonl")
    kinds = {url: kind for url, kind in page_kinds(data).items() if url not in gold}
    idle = {url for url, kind in kinds.items() if kind in SELLING_NOTHING}
    shelves = {url for url, kind in kinds.items() if kind == "collection"}
    examples = list(examples_of(pages, data))
    models = [fit([each for each in examples if fold_of(each.site) != fold]) for fold in range(FOLDS)]
    rows = [
        {"url": page.url, **asdict(offer)}
        for page in unparsed(pages)
        if (page.url in gold or page.url in idle or page.url in shelves) and may_sell(page.source)
        for offer in read_offers(page, models[fold_of(site_of(page.url))])
    ]
    groups = {
        "all": list(gold.values()),
        "sealed third": [row for url, row in gold.items() if is_sealed(url)],
        "origin zyte": [row for row in gold.values() if row["origin"] == "zyte"],
    }
    for group, labels in groups.items():
        for field, figures in score(rows, labels).items():
            yield Check(f"{group}: {field}, F1", figures["f1"], FLOORS.get(field) if group == "all" else None)
    wrong = idle & {row["url"] for row in rows}
    yield Check(
        f"share of {len(idle):,} pages that sell nothing with an offer", len(wrong) / len(idle), 0.02, False
    )
    mistaken = shelves & {row["url"] for row in rows if row["main"]}
    yield Check(f"share of {len(shelves):,} category pages with a main offer", len(mistaken) / len(shelves))
    if shows_misses:
        score(rows, [row for url, row in gold.items() if not is_sealed(url)], True)
        click.echo("\n".join(url for url in sorted(wrong) if not is_sealed(url)))


@click.command(help=__doc__)
@click.argument("shared", type=click.Path(exists=True, path_type=Path))
@click.option("--misses", is_flag=True, help="List the misses outside the sealed third.")
def main(shared: Path, misses: bool) -> None:
    report(_checks(shared, misses))


if __name__ == "__main__":
    main()
