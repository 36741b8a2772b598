"""The passages that may name a journal. Most ISSNs stand by an article, whose title is never offered."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote_plus

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import Clue
from ibex.entities.names.headline import Headline
from ibex.entities.names.passages import BLANK, Offered
from ibex.entities.names.stated import names_of
from ibex.entities.names.surroundings import Spot, Surroundings, without_label
from ibex.web.model import Document, Item
from ibex.web.model.blocks import plain_text

Spots = list[tuple[Sighting, Surroundings, Spot]]

_STATED = Clue.item_name | Clue.typed_item
JOURNAL_TAGS = (
    "citation_journal_title bepress_citation_journal_title prism.publicationname eprints.publication"
)
_TAGS = (*JOURNAL_TAGS.split(), "citation_series_title")
_JOURNAL_KEY = re.compile(
    r"(?i)(?:full)?(?:journal|source|src|container|publication|series|periodical)[_-]?(?:title|name)|journal"
)
_SERIAL = re.compile(r"(?i)periodical|journal|newspaper|series|website|blog\b|container|source|venue")
_ARTICLE_KEY = re.compile(r"(?i)doi|pmid|pii|authors?|abstract|volume|pages?|headline")
_IN_QUERY = re.compile(r"[?&](?:rft\.)?(?:jtitle|series)=([^&]+)")
_CITATION = re.compile(r"(?i)\bdoi\b|\b(?:vol|pp?|no)\. ?\d|\d ?\(\d+\)|[\s(](?:19|20)\d\d[).,;]|\bet al\b")
_AFTER_JOURNAL = re.compile(r"(?:\W|\([^()]*\))*+(?:[^\W\d]+\W*)?(?:\d|$)")
_IMPRINT = re.compile(r"(?i)©|copyright|\(c\) ?\d")
_MEDIUM = re.compile(r"(?i)[\s(\[|,:·–-]*(?:\b(?:print|online|electronic|[ep]))?[\s(\[|,:·–-]*$")
_BEFORE_NAME = re.compile(r".*(?:^,|[|·]|(?<=\w{6})\.)\s")
_OWN_ISSNS = 3  # Print, online, and an earlier title's.
_MOST_HOLDERS = 8
_MOST_PARTS = 40
_REACH = 400
_LONGEST = 150
_LINES_BELOW = 40  # A page's imprint is among its last lines.


def offer_journals(
    places: list[Sighting], spots: Spots, document: Document, headline: Headline, count: int, offered: Offered
) -> None:
    """What data states, or else what the text does. `count` is the number of ISSNs on the page."""
    for each in [each for each in places if each.where != "text"][:_MOST_HOLDERS]:
        for name in _stated(each):
            offered.add(name[:_LONGEST], _STATED, slot=each.key)
    is_in_tags = any(each.where == "meta" for each in places)
    is_own = is_in_tags or (count <= _OWN_ISSNS and any(_may_be_own(*each) for each in spots))
    if is_own and not offered:
        tagged = next((document.first_meta[tag] for tag in _TAGS if tag in document.first_meta), "")
        offered.add(tagged[:_LONGEST], _STATED, slot="journal")
    if offered:
        return
    is_article = headline.is_article or headline.is_paper
    site = document.first_meta.get("og:site_name", "")[:_LONGEST]
    for each, around, spot in spots:
        line = around.line(spot.block)
        place = 0, 0, 0, 0, 0, *line.traits
        if _is_cited(each, around, spot):
            offered.add(_cited_journal(each, around, spot), _STATED | Clue.same_line, place=place)
        elif is_own and _is_imprint(around, spot):
            offered.add(site, _STATED, slot="site")
        elif is_article:
            offered.add(_words_before(each, around, spot), line.clues | Clue.same_line, place=place)
        elif each.where == "text":
            around.offer(spot, each, offered)
            for text, clues, cut, where, slot in headline.offered.values() if count <= _OWN_ISSNS else ():
                offered.add(text, clues, cut, where, slot)


def _stated(sighting: Sighting) -> Iterator[str]:
    if sighting.item is not None:
        yield from _of_item(sighting.item)
    if len(sighting.value) < 10 * _REACH and (title := _IN_QUERY.search(sighting.value)):
        yield unquote_plus(title[1])


def _of_item(holder: Item) -> list[str]:
    """An identifier may be an item of its own, within that of the journal or the article."""
    for item in holder.lineage(2):
        if names := [name for key in item.fields if _JOURNAL_KEY.fullmatch(key) and (name := item.text(key))]:
            return names[:1]
        is_plain_record = (
            item is holder
            and not item.type
            and item.syntax != "meta"
            and "value" not in item.fields
            and not any(map(_ARTICLE_KEY.fullmatch, item.fields))
        )
        if (is_plain_record or _SERIAL.search(f"{item.type} {item.key}")) and (names := names_of(item)):
            return names[:1]
    return []


def _line_before(sighting: Sighting, around: Surroundings, spot: Spot) -> str:
    blocks = around.blocks
    start = max(blocks.offsets[blocks.first_part(spot.block)], sighting.start - _REACH)
    return plain_text(blocks.text[start : sighting.start])


def _is_cited(sighting: Sighting, around: Surroundings, spot: Spot) -> bool:
    line = around.blocks.line(spot.block, _REACH)
    return bool(spot.has_line and _CITATION.search(line) and not _IMPRINT.search(line))


def _may_be_own(sighting: Sighting, around: Surroundings, spot: Spot) -> bool:
    """Whether it may be the ISSN of the page's own journal, and not of one that its line names."""
    if _is_cited(sighting, around, spot):
        return False
    return _is_imprint(around, spot) or not _words_before(sighting, around, spot)


def _is_imprint(around: Surroundings, spot: Spot) -> bool:
    blocks = around.blocks
    near = range(max(0, spot.block - 1), min(len(blocks), spot.block + 2))
    is_low = len(blocks) - spot.block < min(_LINES_BELOW, len(blocks) // 4)
    return bool(
        is_low
        or around.line(spot.block).clues & Clue.in_menu
        or any(_IMPRINT.search(blocks.line(block, _REACH)) for block in near)
    )


def _cited_journal(sighting: Sighting, around: Surroundings, spot: Spot) -> str:
    """Most styles set the journal in italics, after the article's title and before its volume."""
    blocks = around.blocks
    first = max(blocks.first_part(spot.block), spot.part - _MOST_PARTS)
    for owner in reversed(blocks.owners[first : spot.part]):
        # A <cite> may hold the whole reference.
        if italic := next((each for each in islice(owner.lineage(), 3) if each.tag in ("i", "em")), None):
            follows = blocks.text[blocks.offsets[italic.end] : sighting.start]
            # Else the italics are a report's title, or a species within an article's.
            return blocks.text_of(italic, 8)[:_LONGEST] if _AFTER_JOURNAL.match(plain_text(follows)) else ""
    return _words_before(sighting, around, spot)


def _words_before(sighting: Sighting, around: Surroundings, spot: Spot) -> str:
    """As in "Tidal Marsh Letters (ISSN 2434-561X)"."""
    before = without_label(sighting.kind, _line_before(sighting, around, spot) + " ").rstrip(BLANK)
    words = _BEFORE_NAME.sub("", _MEDIUM.sub("", before))
    return "" if len(words) > _LONGEST or any(map(str.isdigit, words)) else words
