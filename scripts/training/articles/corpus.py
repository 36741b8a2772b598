"""The labelled pages that the shipped article models learn from."""

import csv
import hashlib
import json
import zlib
from dataclasses import replace
from pathlib import Path

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.articles.training.examples import Example, read_examples
from scripts.training.articles.invented_pages import invented_pages

SETS = {"news": "articles/news", "blogs": "articles/blogs", "web": "web", "other": "articles/other"}
FOLDS = 5
_INVENTED = 560
_NEWS_WEIGHT = 2  # There are eight times as many blog pages.
# Model-labelled, from each page's address, its title and a line of its text. A page is its address's digest.
GENERAL_TYPES = Path(__file__).with_name("page_types.tsv")


def fold_of(example: Example) -> int:
    return zlib.crc32(example.page.domain.encode()) % FOLDS


def is_sealed(example: Example) -> bool:
    """Nobody looks at the misses on this third of the sites."""
    return zlib.crc32(f"sealed {example.page.domain}".encode()) % 3 == 0


def labelled_sets(data: Path) -> dict[str, list[Example]]:
    """Each page is in one set only."""
    sets = {name: read_examples(data / folder) for name, folder in SETS.items()}
    lines = (data / SETS["other"] / "labels.jsonl").read_bytes().splitlines()
    kinds = {label["url"]: label["kind"] for label in map(json.loads, lines)}
    for name, examples in sets.items():
        sets[name] = [
            replace(each, page_type=kinds.get(each.page.url) or _type_in(name, each)) for each in examples
        ]
    sets["news"] = [replace(each, content_weight=_NEWS_WEIGHT) for each in sets["news"]]
    with GENERAL_TYPES.open(encoding="utf-8") as file:
        types = dict(csv.reader(file, delimiter="\t"))
    seen = {each.page.url for examples in sets.values() for each in examples}
    for name in ("offers", "general"):
        pages = (
            page for shard in list_shards(data / name / "crawl") for page in read_pages(shard, ReadLog())
        )
        typed = ((page, "product" if name == "offers" else types.get(_digest(page.url))) for page in pages)
        sets[name] = [Example(page, page_type=kind) for page, kind in typed if kind and page.url not in seen]
    return sets | {"invented": list(invented_pages(_INVENTED))}


def _type_in(name: str, example: Example) -> str | None:
    """The web set has pages of all kinds, but one with an author and a date is an article."""
    return "article" if name != "web" or (example.authors and example.date) else None


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:10]
