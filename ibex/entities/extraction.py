"""The page job: from pages to their mentions and candidate names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64_intdigest as hash64

from ibex.entities.facts.reading import FactReader
from ibex.entities.facts.record import encoded
from ibex.entities.facts.sources import Sources
from ibex.entities.find.finder import Finder
from ibex.entities.names.clues import HEADLINE, STATED
from ibex.entities.names.gathering import gather
from ibex.entities.names.model import Model, load_model
from ibex.entities.names.passages import Batch, Subject
from ibex.entities.names.ranking import Name, rank
from ibex.entities.schemas import OWN_PAGE, text_hash
from ibex.ids import IdType, load_types
from ibex.ids.registry import load_source
from ibex.web import Page

_USUAL_PASSAGE = 70  # Characters.
_LINES_A_PASSAGE = 16  # That take as much memory as it does with its features.

Rows = list[tuple[str, tuple]]
TypeSources = tuple[tuple[str, str | None], ...]  # Each one's spec, and the source of a user's file.


class Gathered(NamedTuple):
    """What is kept of a page, or of a part of a long list, until its names are ranked."""

    url: str
    domain: str
    date: str | None
    shard: str
    offset: int
    batch: Batch
    sources: Sources | None = None  # Of facts.

    @property
    def size(self) -> int:
        lines = len(self.sources.lines) if self.sources else 0
        return self.batch.characters // _USUAL_PASSAGE + len(self.batch.subjects) + lines // _LINES_A_PASSAGE


@dataclass(frozen=True)
class Extraction:
    """Holds plain values only, so that any worker can load it."""

    types: TypeSources

    @classmethod
    def of(cls, types: Sequence[IdType]) -> "Extraction":
        return cls(tuple((kind.spec, kind.source) for kind in types))

    def __call__(self, page: Page, counters: Counter[str]) -> list[Gathered]:
        sightings = _finder(self.types).find(page)
        counters["pages_with_ids"] += bool(sightings)
        if not sightings:
            return []
        batches, sources = gather(page, sightings), Sources.of(page, sightings)
        capture = page.url, page.domain, page.date, page.shard, page.offset
        return [Gathered(*capture, each, sources) for each in batches]


@lru_cache(maxsize=4)
def _finder(types: TypeSources) -> Finder:
    return Finder(
        [load_source(spec, source) if source else load_types([spec]).popitem()[1] for spec, source in types]
    )


def named_rows(pages: Sequence[Gathered], model: Model | None = None) -> Rows:
    """Rank the names of several pages at once, which is far quicker. No page's result depends on another."""
    names = iter(rank([page.batch for page in pages], model or load_model()))
    return [
        row for page in pages for row in _rows(page, [(each, next(names)) for each in page.batch.subjects])
    ]


def _facts(sources: Sources | None, named: list[tuple[Subject, list[Name]]]) -> list[str | None]:
    """To go with each one's best name. Without them, as for a person, that name is no alias either."""
    reader = sources and FactReader(sources, [(each, names[0]) for each, names in named if names])
    return [
        encoded(reader.read(each, names[0]) if reader else {})
        if names and each.kind.thing != "person"
        else None
        for each, names in named
    ]


def _rows(page: Gathered, named: list[tuple[Subject, list[Name]]]) -> Rows:
    url, domain, date, shard, offset, *_ = page
    url_bytes, domain_bytes = url.encode(errors="replace"), domain.encode(errors="replace")
    of_page, of_kind = hash64(url_bytes), {subject.kind: text_hash(subject.kind.name) for subject, _ in named}
    families: dict[int, int] = {}
    rows: Rows = []
    entities = [text_hash(subject.id, of_kind[subject.kind]) for subject, _ in named]
    with_facts = zip(entities, named, _facts(page.sources, named), strict=True)
    for entity, (subject, names), facts in sorted(with_facts, key=lambda each: each[0]):
        seed = of_kind[subject.kind]
        is_own = subject.may_be_own and bool(names) and names[0].score > 0 and bool(names[0].clues & HEADLINE)
        on_site, on_page = hash64(domain_bytes, entity), hash64(url_bytes, entity)
        mention = (
            subject.kind.name,
            subject.id,
            url,
            domain,
            date,
            shard,
            offset,
            is_own,
            entity,
            on_site,
            on_page,
        )
        rows.append(("mentions", mention))
        for name in names:
            key = text_hash(name.key, seed)
            row = (
                entity,
                hash64(domain_bytes, seed),
                key,
                text_hash(name.slot),
                families.setdefault(key, entity),
                text_hash(name.text + name.evidence, entity ^ of_page),
                name.score,
                bool(name.clues & STATED),
                name.text,
                url,
                OWN_PAGE + name.evidence if is_own and name is names[0] else name.evidence,
                facts if name is names[0] else None,
            )
            rows.append(("candidates", row))
    return rows
