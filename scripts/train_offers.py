"""Fit the model that reads printed prices: python -m scripts.train_offers DATA

Labelled pages teach it, and so does every page whose markup states a price that it also prints.
Invented pages stand in for plain shops, of which the data has few.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from ibex.entities.offers.features import candidates, page_features, price_features
from ibex.entities.offers.gate import may_sell
from ibex.entities.offers.main_product import own_product
from ibex.entities.offers.model import SHIPPED, Model, page_column
from ibex.entities.offers.stated import in_meta_tags, stated_products
from ibex.entities.offers.view import View
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.forest import Floats, Forest
from ibex.web import Page
from scripts.invented_offers import invented_pages
from scripts.names.corpus import fold_of, pages_of, site_of, unparsed

SETS = ("offers", "articles/*", "web", "sampled", "entities/*", "general")
_INVENTED = 400


@dataclass
class Example:
    site: str
    of_page: list[float]
    of_prices: Floats
    is_right: list[bool]  # Of each price. Empty if the page's price is not known.
    sells: bool


def labels_in(file: Path) -> dict[str, dict]:
    return {row["url"]: row for row in map(json.loads, file.read_bytes().splitlines())}


def page_kinds(data: Path) -> dict[str, str]:
    files = [*sorted(data.glob("articles/*/labels.jsonl")), data / "web/labels.jsonl"]
    return {url: row.get("kind", "article") for file in files for url, row in labels_in(file).items()}


def all_pages(data: Path) -> list[Page]:
    crawls = [path for name in SETS for path in sorted(data.glob(f"{name}/crawl"))]
    pages = [page for crawl in reversed(crawls) for page in pages_of([crawl]) if page.kind == "html"]
    return list({page.url: page for page in pages}.values())


def examples_of(pages: Sequence[Page], data: Path) -> Iterator[Example]:
    gold, kinds = labels_in(data / "offers/labels.jsonl"), page_kinds(data)
    invented = list(invented_pages(_INVENTED))
    gold |= {page.url: {"price": [price]} for page, price in invented if price}
    kinds |= {page.url: "article" for page, price in invented if not price}
    for page in unparsed([*pages, *(page for page, _ in invented)]):
        if not may_sell(page.source) or not len((view := View(page)).blocks):
            continue
        kind = "product" if page.url in gold else kinds.get(page.url)
        own = own_product(view, stated_products(view.document, view.local))
        variants = [*(own.variants if own else ()), in_meta_tags(view.document, view.local)]
        stated = [each.offer.price for each in variants if each.offer.price]
        if kind == "service" or not (kind or stated):
            continue
        prices, sells = candidates(view), kind in ("product", None)
        right = [float(each) for each in gold[page.url]["price"]] if page.url in gold else stated[:1]
        is_right = [
            sells and round(each.value, 2) in right and not view.names.is_struck(each.element)
            for each in prices
        ]
        is_known = any(is_right) or (page.url in gold and not right) or not sells
        table = price_features(view, prices)
        yield Example(site_of(page.url), page_features(view), table, is_right if is_known else [], sells)


def _forest(table: Floats, labels: Sequence[bool], weights: Sequence[float], trees: int) -> Forest:
    how = Boosting(trees, rate=0.08, leaf_cases=10, feature_share=0.3, shrinkage=3)
    return fit_forest(table, np.array(labels, float), np.array(weights), how)


def _weights(examples: Sequence[Example]) -> list[float]:
    """A site with many pages has one design, which must not drown the others."""
    sites = [each.site for each in examples]
    return [sites.count(site) ** -0.5 for site in sites]


def _price_forest(examples: Sequence[Example]) -> Forest:
    known = [each for each in examples if each.is_right]
    weights = [
        weight * (1 if each.sells else 0.15)
        for each, weight in zip(known, _weights(known), strict=True)
        for _ in each.is_right
    ]
    labels = [label for each in known for label in each.is_right]
    return _forest(np.hstack([each.of_prices for each in known]), labels, weights, 150)


def fit(examples: Sequence[Example]) -> Model:
    # The page's forest must see chances as they are on sites that the price forest never saw.
    halves = [_price_forest([e for e in examples if fold_of(f"{e.site}.") % 2 != half]) for half in (0, 1)]
    columns = []
    for each in examples:
        forest = halves[fold_of(f"{each.site}.") % 2]
        chances = forest.chances(each.of_prices) if each.of_prices.size else each.of_prices
        columns.append(page_column(each.of_page, each.of_prices, chances))
    pages = _forest(np.array(columns).T, [each.sells for each in examples], _weights(examples), 120)
    return Model(_price_forest(examples), pages)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    fit(list(examples_of(all_pages(data), data))).save(SHIPPED)


if __name__ == "__main__":
    main()
