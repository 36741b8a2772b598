"""The harvest's page job, with offers read from the same parse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ibex.entities.extraction import Extraction, Gathered, Rows, named_rows
from ibex.entities.offers.gate import may_sell
from ibex.entities.offers.model import load_model
from ibex.entities.offers.offer import Offer
from ibex.entities.offers.reading import Key, read_offers
from ibex.entities.offers.stated import IN_SCRIPT
from ibex.ids import IdType
from ibex.web import Page

_NOT_FOR_SALE = ("person", "paper")
_cells = attrgetter(*(field.name for field in fields(Offer)))


class OfferRows(NamedTuple):
    rows: Rows

    @property
    def size(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class OfferExtraction:
    things: Extraction

    def __call__(self, page: Page, counters: Counter[str]) -> list[Gathered | OfferRows]:
        gathered = self.things(page, counters)
        offers = offers_on(page, gathered)
        counters["pages_with_offers"] += bool(offers)
        rows: Rows = [("offers", (page.url, page.domain, page.date, *_cells(each))) for each in offers]
        return [*gathered, OfferRows(rows)] if rows else [*gathered]


def rows_with_offers(drafts: Sequence[Gathered | OfferRows]) -> Rows:
    gathered = [each for each in drafts if not isinstance(each, OfferRows)]
    offers = [row for each in drafts if isinstance(each, OfferRows) for row in each.rows]
    return (named_rows(gathered) if gathered else []) + offers


def offers_on(page: Page, gathered: Sequence[Gathered]) -> list[Offer]:
    """An offer has only an identifier that the harvest found on its page, so that the tables join."""
    if page.kind != "html" or not may_sell(page.source):
        return []
    subjects = [
        each for part in gathered for each in part.batch.subjects if each.kind.thing not in _NOT_FOR_SALE
    ]
    found: dict[IdType, set[str]] = {}
    for subject in subjects:
        found.setdefault(subject.kind, set()).add(subject.id)
    offers = read_offers(page, load_model(), partial(_identified, found))
    # A variant that only a script lists has its codes there.
    may_be_its = [each for each in offers if each.main or each.id or each.confidence != IN_SCRIPT]
    if len(may_be_its) == len(subjects) == 1 and offers[0].main and subjects[0].may_be_own:
        offers[0].type, offers[0].id = subjects[0].kind.name, subjects[0].id
    return offers


def _identified(found: dict[IdType, set[str]], codes: Sequence[str]) -> Key | None:
    for code in codes:
        for kind, ids in found.items():
            if (identifier := kind.normalize(code.strip("()[],;"))) and identifier in ids:
                return kind.name, identifier
    return None
