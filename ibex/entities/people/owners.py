"""The texts that a page ties to a person's identifier: in its data, its links and its line."""

import re
from collections.abc import Iterator

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import Clue
from ibex.entities.names.passages import BLANK
from ibex.entities.names.stated import names_of
from ibex.entities.names.surroundings import Spot, Surroundings, without_label
from ibex.web.model import Document, Item
from ibex.web.model.blocks import plain_text

_GIVEN_KEY, _FAMILY_KEY = (
    re.compile(r"(?i)(?:first|given)[_-]?name"),
    re.compile(r"(?i)(?:last|family|sur)[_-]?name"),
)
STATED_OWNER = Clue.item_name | Clue.person_item
_MOST_HOLDERS = 8
_REACH = 300
_MOST_PARTS = 30
# What follows a name: the marks of its notes, an email address, a label, and the start of a printed link.
_MARKS = r"[\d\s*†‡§,(\[:|–-]*+"
_AFTER_NAME = re.compile(
    rf"{_MARKS}(?:[\w.+-]++@[\w.-]++;?{_MARKS})?(?:(?i:orcid(?: id)?){_MARKS})?(?:https?://[a-z./]*+)?$"
)
_BEFORE_NAME = re.compile(r".*(?:[,;:&|)\d*†‡]|(?:[A-Z]{2}|\w{4})\.\s|\b(?:and|und|et|by|By)\s)")


def tied_texts(
    places: list[Sighting], spots: list[tuple[Sighting, Surroundings, Spot]], document: Document
) -> Iterator[tuple[str, int]]:
    """Each text that may be the owner's whole name, with its clues. The firmest come first."""
    for each in [each for each in places if each.item or each.where == "meta"][:_MOST_HOLDERS]:
        for item in each.item.lineage(2) if each.item else ():
            if "Person" in item.type or (item is each.item and not item.type and item.syntax != "meta"):
                yield from ((name, STATED_OWNER) for name in full_names(item))
        if each.where == "meta" and each.key.startswith("citation_author_"):
            yield author_before(each, document), STATED_OWNER
    for each in [each for each in places if each.where == "link"][:_MOST_HOLDERS]:
        if each.element is not None:
            text = each.document.blocks.text_of(each.element, 8)[:_REACH]
            if not each.kind.follows_label(text, ""):
                yield text, STATED_OWNER | Clue.link_text
    for each, around, spot in spots:
        if spot.has_line:
            yield _words_before(each, around, spot), STATED_OWNER | Clue.same_line


def author_before(sighting: Sighting, document: Document) -> str:
    """Citation tags give an author's address or ORCID after the author."""
    before = document.meta[: document.meta.index((sighting.key, sighting.value))]
    return next((value for name, value in reversed(before) if name == "citation_author"), "")


def full_names(item: Item) -> Iterator[str]:
    yield from names_of(item)
    given, family = (
        next((item.text(key) for key in item.fields if pattern.fullmatch(key)), "")
        for pattern in (_GIVEN_KEY, _FAMILY_KEY)
    )
    if given and family:
        yield f"{given} {family}"


def _words_before(sighting: Sighting, around: Surroundings, spot: Spot) -> str:
    """In a list of authors, each one's ORCID follows the name and its superscripts."""
    blocks = around.blocks
    parts = range(max(blocks.first_part(spot.block), spot.part - _MOST_PARTS), spot.part + 1)
    pieces = [
        "*"
        if blocks.owners[part].tag == "sup"
        else blocks.text[blocks.offsets[part] : min(blocks.offsets[part + 1], sighting.start)]
        for part in parts
    ]
    before = without_label(sighting.kind, plain_text("".join(pieces))[-_REACH:]).rstrip(BLANK)
    words = _AFTER_NAME.sub("", before)
    # After the comma of a list, it stands before its owner, and the name before it is the last author's.
    is_next = sighting.where == "link" and before.endswith((",", ";"))
    return "" if is_next or sighting.kind.find(before[len(words) :]) else _BEFORE_NAME.sub("", words).strip()
