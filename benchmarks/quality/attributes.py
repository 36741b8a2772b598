"""Page-level F1 of attribute extraction on a part of SWDE (Hao, Cai, Pang and Zhang, 2011).

python -m benchmarks.quality.attributes --shared PATH
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.attributes.likeness import Knowledge
from ibex.attributes.model import Model, Seed
from ibex.attributes.outline import Outline, outline_of
from ibex.attributes.ranking import Weights
from ibex.attributes.scoring import Evaluation, score
from ibex.attributes.seeds import learn_seed
from ibex.attributes.sites import read_site
from ibex.attributes.stated import stated_by
from ibex.userfiles import read_table

TUNED_ON = ("book", "camera", "job")
HELD_OUT = ("movie", "university")


@dataclass
class Site:
    name: str
    pages: list[Outline]
    labels: dict[str, dict[str, list[str]]]  # By url and attribute.

    def seed(self, pages: int | None = None) -> Seed:
        seed = learn_seed(self.name, [(page, self.labels[page.url]) for page in self.pages[:pages]])
        assert seed
        return seed


def load_sites(shared: Path, vertical: str) -> list[Site]:
    sites = []
    for path in sorted((shared / "data" / "attributes" / vertical).glob("*.tsv")):
        labels: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in read_table(path, {"url": [], "attribute": [], "value": []}, ["url"]).rows:
            labels[row["url"]][row["attribute"]].append(row["value"])
        [shard] = list_shards([str(path.with_suffix(".warc.gz"))])
        pages = [outline_of(page.url, page.tree, stated_by(page)[1]) for page in read_pages(shard, ReadLog())]
        sites.append(Site(path.stem, pages, {url: dict(values) for url, values in labels.items()}))
    return sites


def judge(seeds: list[Seed], site: Site, weights: Weights, alone: bool = False, skip: int = 0) -> Evaluation:
    """`alone` hands over each page by itself, which leaves nothing to aggregate."""
    known, pages = Knowledge(Model(seeds)), site.pages[skip:]
    result = [
        (page.url, name, values[0])
        for group in ([[page] for page in pages] if alone else [pages])
        for page, found in read_site(site.name, group, [known], weights)
        for name, (values, _) in found.items()
    ]
    labels = [
        (page.url, name, value)
        for page in pages
        for name in known.attributes
        for value in site.labels[page.url].get(name, ())
    ]
    return score(result, labels)
