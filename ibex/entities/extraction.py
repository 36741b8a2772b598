"""The page job: from one page to its mentions and candidate names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from xxhash import xxh3_64_intdigest as hash64

from ibex.entities.find.finder import Finder
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.model import Model
from ibex.entities.names.namer import Namer
from ibex.entities.names.page_names import PageNames
from ibex.ids import IdType, load_types
from ibex.ids.registry import load_source
from ibex.web import Page

KEPT = 4  # Candidates of one identifier on one page.
LEAST_SCORE = -4.0  # No evidence from the rest of the crawl could save a lower one.
_URL_TAIL = re.compile(r"[/_.;]|v\d")


@dataclass(frozen=True)
class Extraction:
    """Holds plain values only, so that any worker can load it."""

    types: tuple[tuple[str, str | None], ...]  # Each one's spec, and the source of a user's file.
    model: Model

    def __call__(self, page: Page, counters: Counter[str]) -> list[tuple[str, tuple]]:
        rows: list[tuple[str, tuple]] = []
        for kind, candidates in named_ids(page, _finder(self.types), self.model):
            rows += _rows(page, kind.name, candidates)
        counters["pages_with_ids"] += bool(rows)
        return rows


def named_ids(
    page: Page, finder: Finder, model: Model
) -> Iterator[tuple[IdType, dict[str, list[Candidate]]]]:
    """For each type on the page, its identifiers with their candidates, best first."""
    names = PageNames(page.url, model)
    sightings, outline = finder.find(page, names.headline_is_clear)
    by_kind: dict[IdType, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        by_kind[sighting.kind].append(sighting)
    for kind, seen in by_kind.items():
        yield kind, Namer(_without_url_tails(seen), names, outline).candidates()


@lru_cache(maxsize=4)
def _finder(types: tuple[tuple[str, str | None], ...]) -> Finder:
    return Finder(
        [load_source(spec, source) if source else load_types([spec]).popitem()[1] for spec, source in types]
    )


def _without_url_tails(sightings: list[Sighting]) -> list[Sighting]:
    """Drop what is only another identifier of the page, followed by more of the path of a link."""
    ids = {each.id for each in sightings if "/" in each.id}
    if not ids:
        return sightings
    printed = {each.id for each in sightings if each.is_explicit}
    tails = {
        identifier
        for identifier in ids - printed
        if any(identifier[: cut.start()] in ids for cut in _URL_TAIL.finditer(identifier))
    }
    return [each for each in sightings if each.id not in tails] if tails else sightings


def _rows(page: Page, kind: str, found: Mapping[str, list[Candidate]]) -> list[tuple[str, tuple]]:
    url, domain, date, shard, offset = page.url, page.domain, page.date, page.shard, page.offset
    url_bytes, domain_bytes = url.encode(errors="replace"), domain.encode(errors="replace")
    of_kind = hash64(kind.encode())
    site, of_page = hash64(domain_bytes, of_kind), hash64(url_bytes)
    families: dict[str, int] = {}
    rows: list[tuple[str, tuple]] = []
    for entity, identifier in sorted(
        [(hash64(each.encode("utf-8", "replace"), of_kind), each) for each in found]
    ):
        candidates = found[identifier]
        is_own = bool(candidates) and candidates[0].score > 0 and candidates[0].is_subject
        on_site, on_page = hash64(domain_bytes, entity), hash64(url_bytes, entity)
        mention = kind, identifier, url, domain, date, shard, offset, is_own, entity, on_site, on_page
        rows.append(("mentions", mention))
        for each in candidates[:KEPT]:
            if each.score <= LEAST_SCORE:
                break
            evidence = " ".join(each.evidence)
            row = (
                entity,
                site,
                hash64(each.key.encode("utf-8", "replace"), of_kind),
                hash64(each.slot.encode("utf-8", "replace")),
                families.setdefault(each.key, entity),
                hash64((each.name + evidence).encode("utf-8", "replace"), entity ^ of_page),
                each.score,
                each.evidence[0] == "markup",
                each.name,
                url,
                evidence,
            )
            rows.append(("candidates", row))
    return rows
