"""One page's things, with no cluster and no folder."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from functools import lru_cache
from typing import get_args

import pandas as pd

from ibex.archive.formats.media import is_pdf
from ibex.archive.only_page import only_page
from ibex.engine.tables.parquet import arrow_rows
from ibex.entities.elect.in_memory import ranked_names
from ibex.entities.extraction import Extraction, named_rows
from ibex.entities.names.model import crawl_weights
from ibex.entities.offers.offer import Offer
from ibex.entities.schemas import CANDIDATE_ROWS, MENTION_ROWS
from ibex.ids import load_types
from ibex.support.display import text_table
from ibex.userfiles import FilePath
from ibex.web import Kind, Page

Types = str | Iterable[str] | None
_ENTITY = MENTION_ROWS.names.index("entity")


@dataclass(frozen=True)
class Thing:
    type: str
    id: str
    name: str | None
    confidence: float | None


def harvest_page(html: str | bytes, url: str | None = None, *, types: Types = None) -> list[Thing]:
    """The identifiers on one page and their names, as a harvest of that page alone gives them.

    Bytes are decoded as a browser does, or read as a PDF. Raises PageRefused for a page past the limits.
    """
    if isinstance(html, str):
        return things_on(Page.from_text(html, url or ""), types)
    return things_on(Page(url or "", html, kind="pdf" if is_pdf(html) else "html"), types)


def things_in_file(path: FilePath, types: Types = None, *, pdf: bool = True) -> list[Thing]:
    with only_page(path, [kind for kind in get_args(Kind) if pdf or kind != "pdf"]) as page:
        return things_on(page, types)


def page_offers(html: str | bytes, url: str | None = None, *, types: Types = None) -> list[Offer]:
    """The things for sale on one page, as `harvest` with `offers` gives them. The main one comes first."""
    return _offers_on(
        Page.from_text(html, url or "") if isinstance(html, str) else Page(url or "", html), types
    )


def offers_in_file(path: FilePath, types: Types = None) -> list[Offer]:
    with only_page(path, ["html"]) as page:
        return _offers_on(page, types)


def _offers_on(page: Page, types: Types) -> list[Offer]:
    from ibex.entities.offers.extraction import offers_on

    return offers_on(page, _extraction(_hashable(types))(page, Counter()))


def offers_table(offers: Sequence[Offer]) -> str:
    columns = ["id", "name", "sku", "brand", "price", "list_price", "currency", "availability", "confidence"]
    return text_table(columns, ([getattr(offer, column) for column in columns] for offer in offers))


def _hashable(types: Types) -> str | tuple[str, ...] | None:
    return types if types is None or isinstance(types, str) else tuple(map(str, types))


def things_table(things: Sequence[Thing]) -> str:
    return text_table([field.name for field in fields(Thing)], map(astuple, things))


@lru_cache(maxsize=4)  # Looking for installed types takes longer than reading a page.
def _extraction(types: str | tuple[str, ...] | None) -> Extraction:
    return Extraction.of(list(load_types(types).values()))


def things_on(page: Page, types: Types) -> list[Thing]:
    extraction = _extraction(_hashable(types))
    rows = [row for part in extraction(page, Counter()) for row in named_rows([part])]
    chosen: dict[int, tuple[str, float]] = {}
    if candidates := [row for part, row in rows if part == "candidates"]:
        frame: pd.DataFrame = arrow_rows(candidates, CANDIDATE_ROWS).to_pandas(use_threads=False)
        ranked = ranked_names(frame, crawl_weights())
        ranked = ranked[ranked["verdict"] == "chosen"]
        chosen = dict(
            zip(ranked["entity"], zip(ranked["name"], ranked["confidence"], strict=True), strict=True)
        )
    mentions = sorted(row for part, row in rows if part == "mentions")
    return [Thing(*row[:2], *chosen.get(row[_ENTITY], (None, None))) for row in mentions]
