"""Fit the model that reads printed offers.

Labelled pages teach it, and so does every page whose markup states a price, availability, SKU or brand:
the model never sees the markup, and must find them in the rest.
Invented pages stand in for plain shops, of which the data has few.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ibex.entities.offers.availability import stock_features
from ibex.entities.offers.details import hint_features
from ibex.entities.offers.features import candidates, page_features, price_features
from ibex.entities.offers.gate import may_sell
from ibex.entities.offers.hints import (
    Place,
    brand_hints,
    labelled_brands,
    printed_skus,
    sku_hints,
    without_country,
)
from ibex.entities.offers.main_product import own_product
from ibex.entities.offers.model import Model
from ibex.entities.offers.offer import OUT_OF_STOCK
from ibex.entities.offers.stated import Variant, in_meta_tags, stated_products
from ibex.entities.offers.view import View
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.forest import Floats, Forest
from ibex.web import Page, letters
from scripts.training.names.corpus import digest, pages_of, site_of, unparsed
from scripts.training.offers.invented_pages import invented_pages

SETS = ("offers", "articles/*", "web", "sampled", "entities/*", "general")
MODEL_LABELS = Path(__file__).with_name("labels.tsv")  # By the digest of each page's address.
_INVENTED = 1500
_BOOSTING = Boosting(300, rate=0.04, leaf_cases=10, feature_share=0.3, shrinkage=3)


class Choice(NamedTuple):
    """Among the values that a page hints at."""

    table: Floats
    is_right: list[bool]


@dataclass
class Example:
    site: str
    of_page: list[float]
    of_prices: Floats
    is_right: list[bool]  # Of each price. Empty if the page's price is not known.
    sells: bool
    choices: dict[str, Choice]  # Of the fields whose right value is known.


def labels_in(file: Path) -> dict[str, dict]:
    return {row["url"]: row for row in map(json.loads, file.read_bytes().splitlines())}


def page_kinds(data: Path) -> dict[str, str]:
    files = [*sorted(data.glob("articles/*/labels.jsonl")), data / "web/labels.jsonl"]
    return {url: row.get("kind", "article") for file in files for url, row in labels_in(file).items()}


def _prices_in(data: Path) -> dict[str, list[float]]:
    """Of the pages whose own subject has a price among its labelled facts."""
    files = sorted(data.glob("sampled/*gold.jsonl"))
    rows = (json.loads(line) for file in files for line in file.read_bytes().splitlines())
    return {row["url"]: [float(row["facts"]["price"])] for row in rows if "price" in row.get("facts", {})}


def all_pages(data: Path) -> list[Page]:
    crawls = [path for name in SETS for path in sorted(data.glob(f"{name}/crawl"))]
    pages = [page for crawl in reversed(crawls) for page in pages_of([crawl]) if page.kind == "html"]
    return list({page.url: page for page in pages}.values())


def examples_of(pages: Sequence[Page], data: Path) -> Iterator[Example]:
    gold, kinds = labels_in(data / "offers/labels.jsonl"), page_kinds(data)
    labelled = dict(line.split("\t") for line in MODEL_LABELS.read_text(encoding="utf-8").splitlines())
    asked = _prices_in(data)
    invented = list(invented_pages(_INVENTED))
    gold |= {page.url: label for page, label in invented if label}
    kinds |= {page.url: "article" for page, label in invented if not label}
    for page in unparsed([*pages, *(page for page, _ in invented)]):
        if not may_sell(page.source) or not len((view := View(page)).blocks):
            continue
        kind = (
            "product"
            if page.url in gold or page.url in asked
            else kinds.get(page.url) or labelled.get(digest(page.url))
        )
        own = own_product(view, stated_products(view.document, view.local))
        variants = [*(own.variants if own else ()), in_meta_tags(view.document, view.local)]
        stated = asked.get(page.url) or [each.offer.price for each in variants if each.offer.price]
        if kind == "service" or not (kind or stated):
            continue
        prices, sells = candidates(view), kind in ("product", None)
        right = [float(each) for each in gold[page.url]["price"]] if page.url in gold else stated[:1]
        is_right = [sells and round(each.value, 2) in right and not view.is_struck(each) for each in prices]
        is_known = any(is_right) or (page.url in gold and not right) or not sells
        table = price_features(view, prices)
        choices = dict(_choices(view, gold.get(page.url, {}), variants)) if sells else {}
        stock = gold.get(page.url, {}).get("availability") or [each.offer.availability for each in variants]
        if sells and len(known := set(stock) - {None}) == 1:
            shown = next((each for each, is_it in zip(prices, is_right, strict=True) if is_it), None)
            choices["stock"] = Choice(
                np.array([stock_features(view, shown)], np.float32).T, [OUT_OF_STOCK in known]
            )
        yield Example(site_of(page.url), page_features(view), table, is_right * is_known, sells, choices)


def _choices(view: View, label: dict, variants: list[Variant]) -> Iterator[tuple[str, Choice]]:
    for field, hints_in, printed_in in (
        ("sku", sku_hints, printed_skus),
        ("brand", brand_hints, labelled_brands),
    ):
        stated = [value for each in variants if (value := getattr(each.offer, field))]
        if field not in label and not stated:
            continue
        hints = hints_in(view, printed_in(view))
        right = {letters(each) for each in label.get(field, [without_country(view, each) for each in stated])}
        printed = {letters(each.text) for each in hints if each.place is Place.LABEL}
        # Where the markup contradicts a label, it states the key of a database, or the shop's own name.
        if hints and (field in label or not printed or printed & right):
            values, table = hint_features(view, hints)
            yield field, Choice(table, [letters(value) in right for value in values])


def _forest(table: Floats, labels: Sequence[bool], weights: Sequence[float], how: Boosting) -> Forest:
    return fit_forest(table, np.array(labels, float), np.array(weights), how)


def _weights(examples: Sequence[Example], of_invented: float = 0.5) -> list[float]:
    """A site with many pages has one design, which must not drown the others."""
    sites = Counter(each.site for each in examples)
    return [sites[each.site] ** -0.5 * (of_invented if "invented" in each.site else 1) for each in examples]


def _price_forest(examples: Sequence[Example]) -> Forest:
    known = [each for each in examples if each.is_right]
    weights = [
        weight * (1 if each.sells else 0.15)
        for each, weight in zip(known, _weights(known, 0.3), strict=True)
        for _ in each.is_right
    ]
    labels = [label for each in known for label in each.is_right]
    return _forest(np.hstack([each.of_prices for each in known]), labels, weights, _BOOSTING)


def _choice_forest(examples: Sequence[Example], field: str, how: Boosting) -> Forest:
    known = [each for each in examples if field in each.choices]
    choices = [each.choices[field] for each in known]
    weights = [weight for each, weight in zip(choices, _weights(known), strict=True) for _ in each.is_right]
    labels = [label for each in choices for label in each.is_right]
    return _forest(np.hstack([each.table for each in choices]), labels, weights, how)


def fit(examples: Sequence[Example]) -> Model:
    table = np.array([each.of_page for each in examples], np.float32).T
    smooth, small = (
        replace(_BOOSTING, trees=1000, leaves=8, random_splits=True),
        replace(_BOOSTING, trees=200),
    )
    sells, weights = [each.sells for each in examples], _weights(examples, 0.15)
    return Model(
        _price_forest(examples),
        _forest(table, sells, weights, replace(smooth, feature_share=0.15)),
        _choice_forest(examples, "stock", replace(smooth, trees=400, rate=0.1)),
        *(_choice_forest(examples, each, small) for each in ("sku", "brand")),
    )
