"""The texts that may hold the names of a page's identifiers, gathered for one pass over arrays."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibex.entities.names.clues import Clue
from ibex.ids import IdType
from ibex.web.text import without_tags

# Marks within a passage: where its identifier stands, where any identifier stood, and a change of style.
HERE, BLANK, STYLES = "\x01", "\x02", "".join(map(chr, range(0x10, 0x18)))
ID_LINK_STYLES = "".join(map(chr, range(0xF810, 0xF818)))  # The same, where a link to any identifier starts.

# Which spans of a passage are candidates. The last kinds give none: candidates are compared with them.
WHOLE, MARKED, CUT, TITLE, HEADING, PAGE_PATH, SITE, LINK_PATH, LINK_WORDS = range(9)
REFERENCES = {"title": TITLE, "h1": HEADING, "page_path": PAGE_PATH, "site": SITE}
REFERENCES |= {"link_path": LINK_PATH, "link_words": LINK_WORDS}
FAR = 60  # The distance of what has no place in the text.


class Place(NamedTuple):
    """Where a passage stands, seen from its identifier."""

    distance: int = FAR  # In blocks: negative before it.
    rise: int = FAR  # Levels up to the element that holds both.
    common_size: int = 0  # Of that element, in parts.
    ids_between: int = 0
    characters_between: int = 0
    # The rest is true of its line, wherever the identifier stands.
    heading_rank: int = 0
    repeats: int = 0  # Of its text on the page.
    is_minor: int = 0
    after_label: int = 0


class Traits(NamedTuple):
    """Of an identifier on a page."""

    thing: int
    ids_on_page: int
    order: int
    in_text: int
    in_links: int
    in_items: int
    in_attributes: int
    in_own_meta: int
    in_other_meta: int
    in_address: int
    in_title: int
    explicit: int
    other_is_own: int
    shared_with_own: (
        int  # Characters at the start. Negative if it goes on from the own one, as a figure's DOI does.
    )
    hosts_linked: int  # Other than the page's own.
    link_length: int
    line_length: int
    ids_in_line: int
    record_length: int
    after_h1: int
    headings_after_h1: int
    h1_in_record: int
    share_of_page: float
    in_menu: int
    item_depth: int
    item_siblings: int
    has_item_name: int
    page_is_product: int
    page_is_article: int
    page_is_paper: int
    other_papers: int  # Identifiers of another type, to which the page's headline may belong.
    other_products: int
    mailbox_length: int
    mailbox_is_code: int
    mailbox_is_name: int
    mailbox_is_word: int
    host_is_site: int


NOWHERE = Place()
Passage = list  # Text, clues, what to cut from it, place, and its slot in the site's template.


class Offered(dict[object, Passage]):
    """One identifier's passages, the most telling first. One that is offered twice gathers the clues."""

    def add(self, text: str, clues: int, cut: int = WHOLE, place: tuple = NOWHERE, slot: str = "") -> None:
        if "&" in text:  # Attributes and data are often escaped twice.
            text = html.unescape(text)
        if "</" in text:
            text = without_tags(text)
        if "..." in text[-9:] or "…" in text[-7:]:
            clues |= Clue.cut_short
        if (passage := self.get(text)) is not None:
            passage[1] |= clues
            passage[2] = max(passage[2], cut)
            if abs(place[0]) < abs(passage[3][0]) or passage[3] is NOWHERE:
                passage[3] = place
        elif len(text) > 1:
            self[text] = [text, clues, cut, place, slot]


class Subject(NamedTuple):
    """An identifier on a page."""

    kind: IdType
    id: str
    traits: Traits | None  # None if it gets no name.
    may_be_own: bool


@dataclass
class Batch:
    """Of one page, or of several."""

    subjects: list[Subject] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # How many passages each subject has.
    characters: int = 0  # Of the passages. The memory of the arrays grows with them.

    def add(self, subject: Subject, passages: list[Passage]) -> None:
        self.subjects.append(subject)
        self.passages += passages
        self.sizes.append(len(passages))
        self.characters += sum([len(each[0]) for each in passages])

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        whole = cls()
        for each in batches:
            whole.subjects += each.subjects
            whole.passages += each.passages
            whole.sizes += each.sizes
        return whole
