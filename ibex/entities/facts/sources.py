"""What is kept of a page until its names are ranked: its lines and data, but not its tree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ibex.entities.facts.labels import field_of
from ibex.entities.facts.record import FIELDS_OF_THING
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web import Page
from ibex.web.model import Document, Item

_MOST_PLACES = 3
_MOST_CELLS = 16
_ABOVE_HEADING, _BELOW_HEADING = 2, 8  # Lines.
_FACT_CLASS = re.compile(
    r"(?P<brand>(?<!navbar-)brand(?!ing)|vendor|manufacturer)|(?P<authors>author)|(?P<publisher>publisher)"
)
_FACT_LINK = re.compile(
    r"[/?&](?:(?P<brand>brand|mar[ck][ae]|vendor|hersteller|manufacturer)|(?P<authors>auth?or|auteur)"
    r"|(?P<publisher>publisher|verlag|editora|editeur|wydawnictwo))(?:s|es|en|e)?[/=][\w%]"
)
_BRAND_KEY = re.compile(r"""(?:rand|endor)(?:_?[Nn]ame)?["']?\s?:""")
_MOST_SCRIPTS, _LONGEST_SCRIPT = 6, 30_000
_MOST_ITEMS = 30
_SUBJECT_KEYS = ("mainEntity", "itemReviewed")


@dataclass(slots=True)
class Places:
    """Of one identifier."""

    lines: list[int] = field(default_factory=list)  # Those that print it come first.
    printed: int = 0  # How many do.
    items: list[Item] = field(default_factory=list)
    cells: list[tuple[str, int]] | None = None  # In a table with a header: its row's facts, and their lines.


@dataclass
class Sources:
    url: str
    lines: list[str]
    headings: list[int]  # The lines of the main ones.
    classed: list[tuple[str, int]]  # Lines beside a heading whose class or link names a fact.
    title: str
    meta: list[tuple[str, str]]
    items: list[Item]  # Those that may be the page's subject.
    scripts: list[str]  # Those that may give a product's brand, if the items do not.
    places: dict[tuple[str, str], Places]  # By type and ID.
    taken: dict[str, list[int]]  # By type: the lines that hold an identifier, in order.

    @classmethod
    def of(cls, page: Page, sightings: list[Sighting]) -> "Sources | None":
        if not (sightings := [each for each in sightings if each.kind.thing in FIELDS_OF_THING]):
            return None
        document = page.document
        blocks = document.blocks
        places: dict[tuple[str, str], Places] = defaultdict(Places)
        taken: dict[str, set[int]] = defaultdict(set)
        has_text = len(blocks) > 0
        for each in sightings:
            own = places[each.kind.name, each.id]
            if each.item is not None:
                if len(own.items) < _MOST_PLACES and each.item not in own.items:
                    own.items.append(each.item)
            elif each.element is not None and each.document is document and has_text:
                line = blocks.block_of(blocks.part_at(each.start))
                taken[each.kind.name].add(line)
                if (
                    each.where == "text"
                    and own.printed < _MOST_PLACES
                    and line not in own.lines[: own.printed]
                ):
                    own.lines.insert(own.printed, line)
                    own.lines[:] = dict.fromkeys(own.lines)
                    own.printed += 1
                    own.cells = own.cells or _cells(document, line, each.kind)
                elif line not in own.lines and len(own.lines) < _MOST_PLACES:
                    own.lines.append(line)
        headings = [blocks.block_of(each.start) for each in blocks.h1s]
        top = [item for item in document.items if item.parent is None or item.key in _SUBJECT_KEYS]
        has_products = any(each.kind.thing == "product" for each in sightings)
        return cls(
            page.url,
            blocks.texts,
            headings,
            [each for line in headings[:1] for each in classed_lines(document, line)],
            document.title,
            document.meta,
            [item for item in top if "@type" in item.fields][:_MOST_ITEMS],
            _with_brands(document)
            if has_products and not any("brand" in item.fields for item in top)
            else [],
            dict(places),
            {kind: sorted(lines) for kind, lines in taken.items()},
        )


def _with_brands(document: Document) -> list[str]:
    small = (code for code in document.scripts() if len(code) < _LONGEST_SCRIPT)
    return list(islice(filter(_BRAND_KEY.search, small), _MOST_SCRIPTS))


def classed_lines(document: Document, heading: int) -> Iterator[tuple[str, int]]:
    """Those beside a heading whose class or link names a fact, each after that fact."""
    blocks = document.blocks
    for line in range(max(0, heading - _ABOVE_HEADING), min(len(blocks), heading + _BELOW_HEADING)):
        # The element that holds all the line's text, and the one around that.
        owner = blocks.owners[blocks.first_part(line)]
        holders = [each for each in islice(owner.lineage(), 3) if each.end >= blocks.ends[line] - 1]
        names = " ".join(each.get("class") for each in holders if each.end <= blocks.ends[line] + 1)
        links = " ".join(each.get("href") for each in holders if each.tag == "a")
        found = _FACT_CLASS.search(names.lower()) or _FACT_LINK.search(links.lower())
        if found and line != heading:
            yield found.lastgroup or "", line


def _cells(document: Document, line: int, kind: IdType) -> list[tuple[str, int]] | None:
    blocks, tables = document.blocks, document.tables
    if blocks.box(line).tag != "td" or (cell := tables.cell(line, False)) is None or not cell.header:
        return None
    if kind.label and kind.label.search(blocks.line(line - 1, 40)) and not kind.label.search(cell.headers):
        return None  # Each row has a label and a value, and the first is no header.
    cells = ((tables.cell(number, False), number) for number in blocks.blocks_in(cell.row, _MOST_CELLS))
    return [(name, number) for each, number in cells if each and (name := field_of(each.header))] or None
