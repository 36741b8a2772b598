"""From a page's sightings to each identifier's passages."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice, takewhile
from operator import eq
from urllib.parse import unquote

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import STATED, Clue
from ibex.entities.names.headline import Headline
from ibex.entities.names.journals import offer_journals
from ibex.entities.names.passages import (
    CUT,
    FAR,
    LINK_PATH,
    LINK_WORDS,
    MARKED,
    NOWHERE,
    Batch,
    Offered,
    Subject,
    Traits,
)
from ibex.entities.names.stated import (
    offer_element,
    offer_item,
    offer_link,
    with_mark,
    words_of_item_address,
    words_of_links,
    words_of_path,
)
from ibex.entities.names.surroundings import Spot, Surroundings
from ibex.entities.people.fit import mailbox_traits
from ibex.entities.people.offering import StatedPeople, offer_people
from ibex.ids import IdType
from ibex.ids.protocol import THINGS
from ibex.web import Page, host_of
from ibex.web.model import Document, Item

_MOST_SPOTS = 2  # Of one identifier, whose surroundings are read.
_SAME_PLACE = 4  # Lines.
_MOST_HOLDERS = 8  # Links, items and attributes.
_IDS_A_BATCH, _CHARACTERS_A_BATCH = 250, 120_000  # They bound the memory of the arrays.
_FEW_IDS, _MANY_IDS = 6, 20
_WHOLE_CITATION = 100  # Characters.
_FIRM = Clue.item_name | Clue.typed_item  # In a long list, the text around such an identifier is not read.
_SAME_SERIES = 12  # Characters that two DOIs share.
_OWN_META = re.compile(
    r"citation_|dc\.|dcterms\.|prism\.|og:|books?:|product:|bepress_|eprints\.|gtin|isbn|ean|doi"
)

Seen = dict[str, list[Sighting]]  # By identifier.


def gather(page: Page, sightings: list[Sighting]) -> list[Batch]:
    """One batch, or several if the page has very many identifiers."""
    by_kind: dict[IdType, Seen] = defaultdict(lambda: defaultdict(list))
    for sighting in sightings:
        by_kind[sighting.kind][sighting.id].append(sighting)
    batches, gatherer = [Batch()], None
    for kind, seen in by_kind.items():
        own = None
        for order, (identifier, places) in enumerate(seen.items()):
            if len(batches[-1].subjects) == _IDS_A_BATCH or batches[-1].characters > _CHARACTERS_A_BATCH:
                batches.append(Batch())
            batch = batches[-1]
            if not kind.has_name(identifier):
                batch.add(Subject(kind, identifier, None, False), [])
                continue
            gatherer = gatherer or _Gatherer(page, sightings)
            own = gatherer.declared_own(kind, seen) if own is None else own
            offered, traits, may_be_own = gatherer.read(places, order, len(seen), own)
            references = [] if batch.passages else gatherer.headline.references
            batch.add(Subject(kind, identifier, traits, may_be_own), [*offered.values(), *references])
    return batches


def _shared(identifier: str, own: str) -> int:
    return -len(own) if identifier.startswith(own) else len(list(takewhile(bool, map(eq, identifier, own))))


class _Gatherer:
    def __init__(self, page: Page, sightings: list[Sighting]) -> None:
        self._page, self.headline = page, Headline(page, dict.fromkeys(each.kind for each in sightings))
        placed: dict[Document, list[Sighting]] = defaultdict(list)
        for each in sightings:
            if each.element is not None:
                placed[each.document].append(each)
        self._around = {document: Surroundings(document, each) for document, each in placed.items()}
        things = Counter(thing for thing, _ in {(each.kind.thing, each.id) for each in sightings})
        self._papers, self._products = things["paper"], things["product"]
        self._item_names: dict[Item, list[str]] = {}
        self._addresses = unquote(f"{page.url} {page.document.own_address}")

    @cached_property
    def _people(self) -> StatedPeople:
        return StatedPeople(self._page.document)

    def declared_own(self, kind: IdType, seen: Seen) -> dict[str, tuple[bool, bool]]:
        """The identifiers that the page's address or meta tags hold, and which of the two."""
        in_address = {canonical for canonical, _ in kind.find(self._addresses)}
        in_meta = {
            identifier
            for identifier, places in seen.items()
            for each in places
            if each.where == "meta" and _OWN_META.match(each.key) and "description" not in each.key
        }
        return {
            each: (each in in_address, each in in_meta)
            for each in sorted((in_address | in_meta) & seen.keys())
        }

    def read(
        self, places: list[Sighting], order: int, count: int, own: dict[str, tuple[bool, bool]]
    ) -> tuple[Offered, Traits, bool]:
        first, offered, headline = places[0], Offered(), self.headline
        thing, identifier = first.kind.thing, first.id
        by_where: dict[str, list[Sighting]] = defaultdict(list)
        for each in places:
            by_where[each.where].append(each)
        links, items = by_where["link"], by_where["item"]
        spots = self._spots(places)
        path = ""
        if thing == "person":
            offer_people(places, spots, self._page.document, self._people, offered)
        elif first.kind.is_journal:
            offer_journals(places, spots, self._page.document, headline, count, offered)
        else:
            path = self._offer_things(by_where, spots, offered, count > _MANY_IDS and identifier not in own)
        is_stated = any(passage[1] & STATED for passage in offered.values())
        is_cited = (
            bool(spots)
            and identifier not in own
            and all(around.is_cited(spot, thing) for _, around, spot in spots)
        )
        shared = max(
            [_shared(identifier, each) for each in islice(own, 3) if each != identifier], key=abs, default=0
        )
        is_version = abs(shared) > _SAME_SERIES and not any(a.length(*s.record) > 250 for _, a, s in spots)
        is_listed = count > _FEW_IDS and (is_stated or (thing == "paper" and (is_cited or bool(own))))
        is_listed = is_listed and (is_stated or not is_version)
        takes_headline = headline.may_name(first.kind, identifier in own, spots[0][2].block if spots else 0)
        if takes_headline and (
            identifier in own or ((order < 2 or not is_listed) and not self._is_of_another_page(places))
        ):
            for text, clues, cut, place, slot in headline.offered.values():
                offered.add(text, clues, cut, place, slot)
            for text in headline.volume_titles if thing == "book" else ():
                offered.add(text, Clue.outer_item_name | Clue.citation_title, slot="volume")
        if path:
            offered.add(path, Clue.link_path, slot="path")
            offered[LINK_PATH] = [path, 0, LINK_PATH, NOWHERE, ""]
        if thing in ("book", "product") and (
            words := words_of_links((links + by_where["image"])[:4], self._around)
        ):
            offered[LINK_WORDS] = [words, 0, LINK_WORDS, NOWHERE, ""]
        in_address, in_own_meta = own.get(identifier, (False, False))
        metas = by_where["meta"]
        hosts = {host_of(each.value) for each in links[:_MOST_HOLDERS]} - {""}
        item = items[0].item if items else None
        siblings = item.parent.fields.get(item.key) if item and item.parent else None
        values = (
            THINGS.index(thing),
            count,
            order,
            len(by_where["text"]),
            len(links),
            len(items),
            len(by_where["attribute"]) + len(by_where["image"]),
            in_own_meta,
            len(metas) > in_own_meta,
            in_address,
            any(each.key == "title" for each in metas),
            any(each.is_explicit for each in places),
            len(own) > (identifier in own),
            shared,
            sum(not host.endswith(headline.sites) for host in hosts),
            max([self._link_length(each) for each in links[:_MOST_HOLDERS]], default=-1),
            *self._spot_traits(spots),
            len(list(item.lineage(9))) if item else 0,
            len(siblings) if isinstance(siblings, list) else 0,
            is_stated,
            headline.is_product,
            headline.is_article,
            headline.is_paper,
            self._papers if thing != "paper" else 0,
            self._products if thing != "product" else 0,
            *(mailbox_traits(identifier, headline.sites) if thing == "person" else (0, 0, 0, 0, 0)),
        )
        return (
            offered,
            Traits._make(values),
            identifier in own or len(places) > len(links) + len(by_where["image"]),
        )

    def _is_of_another_page(self, places: list[Sighting]) -> bool:
        """A theme may list the whole shop's codes in the data of every page."""
        addresses = (
            words_of_item_address(each.item) if each.where == "item" and each.item else ""
            for each in places[:_MOST_HOLDERS]
        )
        return all(words and not self.headline.spells(words) for words in addresses)

    def _spots(self, places: list[Sighting]) -> list[tuple[Sighting, Surroundings, Spot]]:
        """A few sightings that are not on one line."""
        placed = [each for each in places if each.element is not None]
        if not placed:
            return []
        around = self._around[placed[0].document]
        if not len(around.blocks):
            return []
        placed = [each for each in placed if each.document is around.document]
        parts = list(map(around.part_of, placed))
        by_block: dict[int, Sighting] = {}
        for each, part in zip(placed, parts, strict=True):
            by_block.setdefault(around.blocks.block_of(part), each)
        blocks = list(by_block)[:_MOST_HOLDERS]
        if len(blocks) > _MOST_SPOTS:  # A row of links to shops has the same lines around it.
            blocks[1:] = [next((each for each in blocks if abs(each - blocks[0]) > _SAME_PLACE), blocks[-1])]
        parts.sort()
        return [(by_block[each], around, around.spot(by_block[each], parts)) for each in blocks]

    def _offer_things(
        self,
        by_where: dict[str, list[Sighting]],
        spots: list[tuple[Sighting, Surroundings, Spot]],
        offered: Offered,
        is_in_list: bool,
    ) -> str:
        """Returns the words in the address of its links."""
        for each in by_where["item"][:_MOST_HOLDERS]:
            offer_item(each, offered, self._item_names)
        holders = (by_where["link"] + by_where["image"] + by_where["attribute"])[:_MOST_HOLDERS]
        for each in holders[: 3 if is_in_list else None]:
            offer_element(each, self._around[each.document], offered)
        for each in by_where["meta"][:2]:
            if each.key != "title" and each.value.count(" ") > 3:
                offered.add(with_mark(each), Clue.field_text, CUT, slot=each.key)
        if is_in_list and any(
            clues & _FIRM == _FIRM or clues & Clue.link_query for _, clues, *_ in offered.values()
        ):
            return ""
        for each, around, spot in spots:
            around.offer(spot, each, offered)
            if around.is_cited(spot, each.kind.thing) and around.length(*spot.record) > _WHOLE_CITATION:
                break
        if not spots or spots[0][0].kind.thing == "paper":
            return ""
        first, around, spot = spots[0]
        if first.where == "text" and len(spot.others) < 2 * _FEW_IDS:
            for block in around.labelled_blocks(first):
                around.offer_block(spot, block, Clue.name_label, first.kind.thing, offered)
        path = max((words_of_path(each.value) for each in holders), key=len, default="")
        if not path:
            address, links = around.card_links(spot)
            for link in links[:3]:
                offer_link(link, address, first.kind.thing, around, offered, Clue.same_record)
            path = words_of_path(address)
        if path and len(spot.others) < 4 * _FEW_IDS:
            for block in around.blocks_spelling(path):
                line = around.line(block)
                place = around.place(spot, block, around.blocks.first_part(block), line.traits)
                offered.add(line.text[:1200], line.clues | Clue.elsewhere, MARKED, place, line.slot)
        return path

    def _link_length(self, link: Sighting) -> int:
        assert link.element is not None
        return self._around[link.document].length(link.element.start, link.element.end)

    def _spot_traits(self, spots: list[tuple[Sighting, Surroundings, Spot]]) -> tuple[float, ...]:
        if not spots:
            return -1, 0, -1, -10 * FAR, -1, -1, -1, 0
        _, around, spot = spots[0]
        blocks = around.blocks
        first, end = blocks.first_part(spot.block), blocks.ends[spot.block]
        h1 = (
            self.headline.h1s[0].start
            if self.headline.h1s and around.document is self._page.document
            else None
        )
        return (
            around.length(first, end),
            bisect_right(spot.others, end) - bisect_left(spot.others, first),
            around.length(*spot.record),
            -10 * FAR if h1 is None else spot.block - blocks.block_of(h1),
            -1 if h1 is None else around.headings_between(h1, spot.part),
            -1 if h1 is None else spot.record[0] <= h1 < spot.record[1],
            spot.block / len(blocks),
            all(around.line(each.block).clues & Clue.in_menu for _, _, each in spots),
        )
