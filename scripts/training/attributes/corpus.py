"""The labelled sites of SWDE, and pages that have no attributes."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.attributes.extraction.markup import stated_by
from ibex.attributes.learning.seeds import learn_seed
from ibex.attributes.model import Seed
from ibex.attributes.templates.flattening import nodes_of
from ibex.attributes.templates.nodes import PageNodes
from ibex.userfiles import read_table

TUNED_ON = ("book", "camera", "job")
HELD_OUT = ("movie", "university")


@dataclass
class Site:
    name: str
    pages: list[PageNodes]
    labels: dict[str, dict[str, list[str]]]  # By url and attribute.

    def seed(self, pages: int | None = None) -> Seed:
        chosen = self.pages[:pages] if pages else sorted(self.pages, key=lambda page: page.url)
        seed = learn_seed(self.name, [(page, self.labels[page.url]) for page in chosen])
        assert seed
        return seed


def load_sites(data: Path, vertical: str) -> list[Site]:
    sites = []
    for path in sorted((data / "attributes" / vertical).glob("*.tsv")):
        labels: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in read_table(path, {"url": [], "attribute": [], "value": []}, ["url"]).rows:
            labels[row["url"]][row["attribute"]].append(row["value"])
        [shard] = list_shards([str(path.with_suffix(".warc.gz"))])
        pages = [nodes_of(page, stated_by(page)[1]) for page in read_pages(shard, ReadLog())]
        sites.append(Site(path.stem, pages, {url: dict(values) for url, values in labels.items()}))
    return sites


def load_web(data: Path, held_out: bool) -> Site:
    """Pages of the general web, from trafilatura's evaluation set, split by site. They have no attributes."""
    shards = list_shards([str(data / "web" / "crawl")])
    pages = (page for shard in shards for page in read_pages(shard, ReadLog()))
    chosen = (page for page in pages if crc32(page.domain.encode()) % 3 == held_out)
    return Site("web", [nodes_of(page, stated_by(page)[1]) for page in chosen], defaultdict(dict))
