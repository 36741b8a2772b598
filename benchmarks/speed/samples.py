"""The inputs on which every feature is timed."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import click
import pandas as pd

from benchmarks.crawls import Response, distinct_pages, repeated, write_crawl
from benchmarks.measure import IBEX, call, run
from benchmarks.speed import peers
from benchmarks.speed.bench import ALL_PAGES, Bench
from benchmarks.speed.reports import invented, some_product
from ibex.web import Page

QUERIES = 100
_FILES = 8


_pages_in = cache(distinct_pages)


@dataclass
class Sample:
    """What a feature needs at one size. Each is made when first asked for, and that is not timed."""

    bench: Bench
    size: int
    may_repeat: bool

    def pages(self, count: int) -> Iterable[Response]:
        """Those of the test archives, again and again, or else those of all sets, each once."""
        if self.may_repeat:
            return repeated(_pages_in(self.bench.sets("archives")), count, distinct=True)
        pages = _pages_in(self.bench.sets(ALL_PAGES))
        if count > len(pages):
            raise click.UsageError(
                f"the data has {len(pages):,} distinct pages, not {count:,}: lower --scale"
            )
        return pages[:count]

    @cached_property
    def folder(self) -> Path:
        folder = self.bench.scratch / f"{'repeated' if self.may_repeat else 'distinct'}-{self.size}"
        folder.mkdir(exist_ok=True)
        return folder

    @cached_property
    def crawl(self) -> Path:
        pages = self.pages(self.size)
        return self.bench.kept(self.folder.name, lambda to: write_crawl(pages, self.size, to, _FILES))

    @cached_property
    def site(self) -> Path:
        """The pages as files, and an index.html that links to them."""
        site = self.folder / "site"
        site.mkdir()
        for number, page in enumerate(self.pages(self.size - 1)):
            (site / f"{number:x}.html").write_bytes(page.body)
        (site / "index.html").write_text(
            "".join(f"<a href={n:x}.html>Page</a>" for n in range(self.size - 1))
        )
        return site

    @cached_property
    def harvest(self) -> Path:
        return self._made("harvest", "harvest", self.crawl)

    @cached_property
    def halves(self) -> list[Path]:
        shards = sorted(self.crawl.iterdir())
        return [self._made(f"half-{half}", "harvest", *shards[half::2]) for half in (0, 1)]

    @cached_property
    def entities(self) -> pd.DataFrame:
        return pd.read_parquet(self.harvest / "entities")

    @cached_property
    def gold(self) -> Path:
        self.entities.fillna({"name": "Some name"}).to_csv(self.folder / "gold.csv", index=False)
        return self.folder / "gold.csv"

    @cached_property
    def invented(self) -> Path:
        """A harvest of `size` entities. Repeated pages would give only the same few."""
        return invented(self.bench, self.size)

    @cached_property
    def product(self) -> str:
        return some_product(self.invented)

    @cached_property
    def seed(self) -> tuple[Path, Path]:
        """A labelled site's archive and labels."""
        site = self.bench.data / "attributes/book/amazon"
        return site.with_suffix(".warc.gz"), site.with_suffix(".tsv")

    @cached_property
    def model(self) -> Path:
        archive, labels = self.seed
        run([IBEX, "attributes", "learn", archive, "--labels", labels, "--model", self.folder / "model.json"])
        return self.folder / "model.json"

    @cached_property
    def index(self) -> Path:
        return self._made("index", "index", self.crawl)

    @cached_property
    def peer_index(self) -> Path:
        run(call(peers.bm25s_index_pages, self.crawl, self.bench.workers, self.folder / "bm25s"))
        return self.folder / "bm25s"

    @cached_property
    def titles(self) -> dict[str, str]:
        """Searches for known pages: by each page's address, the words of its title."""
        found = {}
        for page in self.pages(self.size):
            title = Page(page.url, page.body, page.content_type).document.title
            if words := re.findall(r"\b[A-Za-z]{4,}\b", title)[:4]:
                found[page.url] = " ".join(words)
            if len(found) == QUERIES:
                break
        return found

    @cached_property
    def judged(self) -> tuple[Path, Path]:
        queries, qrels = self.folder / "queries.jsonl", self.folder / "qrels.tsv"
        numbered = list(enumerate(self.titles.items()))
        queries.write_text("\n".join(json.dumps({"_id": str(n), "text": text}) for n, (_, text) in numbered))
        qrels.write_text(
            "query-id\tcorpus-id\tscore\n" + "".join(f"{n}\t{url}\t1\n" for n, (url, _) in numbered)
        )
        return queries, qrels

    def _made(self, name: str, *words: object) -> Path:
        run([IBEX, *words, "--out", self.folder / name])
        return self.folder / name
