"""The people on a page who may own an address."""

import re
from collections.abc import Iterator

from stringzilla import contains

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import BITS, Clue
from ibex.entities.names.passages import NOWHERE, WHOLE, Offered
from ibex.entities.names.surroundings import Spot, Surroundings
from ibex.entities.people.east_asian import possible_owners
from ibex.entities.people.fit import TELLING_FITS, fit
from ibex.entities.people.owners import STATED_OWNER, author_before, full_names, tied_texts
from ibex.entities.people.spotting import ANNOUNCED, as_person, is_mere_phrase, people_in
from ibex.entities.words import FAMILY_NAMES, GIVEN_NAMES
from ibex.web import letters
from ibex.web.lexicon import plain
from ibex.web.model import BREAK, Document, Item
from ibex.web.model.blocks import plain_text

_REACH = 300  # Characters of a line.
_FAR = 60_000  # Characters on each side of an address, in which its owner is looked for.
_WHOLE_NAME = 60
_MOST_PLACES = 6  # Of one word, elsewhere on the page.
# A digit, a sign, or a word in lower case that is too long for a particle such as "van".
_NO_NAME_LINE = re.compile(r"[0-9@|/&!?©]| [a-z]{5}|^[a-z]{5}|^[A-Za-z:.]+$")
_LETTERS = re.compile(r"[a-z]{3,}")
# A name that the page ties to an ORCID fits it as well as one that an address spells out.
_TIED = Clue.whole_line | Clue.fits_in_full | Clue.both_ends_fit
_WIDE_TEXT = 1.05  # Bytes a character. With fewer, a text is not East Asian.
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü"}
_AUTHOR_TAGS = (
    "author",
    "citation_author",
    "dc.creator",
    "dc.contributor",
    "article:author",
    "twitter:data1",
)


def offer_people(
    places: list[Sighting],
    spots: list[tuple[Sighting, Surroundings, Spot]],
    document: Document,
    stated: "StatedPeople",
    offered: Offered,
) -> None:
    people = _People(places[0].id, offered)
    # An ORCID spells no name by which to choose among co-authors, so only its owner's is offered, if known.
    if "@" not in places[0].id and people.owner(places, spots, document):
        return
    for each in places[:8]:
        if each.item is not None:
            people.of_item(each.item)
        if each.where == "link" and each.element is not None:
            people.of_text(each.document.blocks.text_of(each.element, 8), Clue.link_text, slot="a")
            people.of_text(each.element.get("title") or each.element.get("aria-label"), Clue.link_title)
        elif each.where != "text" and " " in each.value:
            people.of_text(each.value[:_REACH], Clue.field_text)
        if each.key == "citation_author_email":
            people.of_text(author_before(each, document), Clue.item_name | Clue.person_item)
    for each, around, spot in spots:
        people.near(each, around, spot)
    at = max(0, places[0].start)
    people.elsewhere(stated, document.blocks.text[max(0, at - _FAR) : at + _FAR])


class StatedPeople:
    """The names in a page's data that may be people's, by the first letters of each word."""

    def __init__(self, document: Document) -> None:
        authors = [value for name, value in document.meta if name in _AUTHOR_TAGS]
        self.only_author = authors[0] if len(authors) == 1 else ""
        names = [(name, Clue.author_tag) for name in authors]
        names += [
            (name, Clue.person_item)
            for item in document.items
            if "Person" in item.type
            for name in full_names(item)
        ]
        names += [(document.title, Clue.title), (document.first_meta.get("og:site_name", ""), Clue.og_title)]
        h1 = next((each for each in document.blocks.headings if each.tag == "h1"), None)
        self.headlines = [
            (document.title, Clue.title),
            (document.blocks.text_of(h1, 8) if h1 else "", Clue.h1),
        ]
        self._by_start: dict[str, list[tuple[str, int]]] = {}
        for name in dict.fromkeys(names):
            for word in _LETTERS.findall(plain(name[0][:_REACH])):
                self._by_start.setdefault(word[:3], []).append(name)

    def starting(self, letters: str) -> list[tuple[str, int]]:
        return self._by_start.get(letters[:3], [])[: 4 * _MOST_PLACES]


class _People:
    def __init__(self, address: str, offered: Offered) -> None:
        self._address, self._mailbox, self._offered = address, address.partition("@")[0], offered
        self._read: dict[str, tuple[str, int] | None] = {}

    def _people_in(self, text: str) -> Iterator[tuple[str, int]]:
        """Each name, with its clues."""
        readings = [(run, Clue.part_of_run * is_cut) for run, is_cut in people_in(text, self._mailbox)]
        if 1 < len(text) < _WHOLE_NAME and not _NO_NAME_LINE.search(text):
            readings.insert(0, (text, Clue.whole_line))
        if not text.isascii() and max(text) > "\u2e80":
            readings += [("".join(name), Clue.name_label) for name in ANNOUNCED.findall(text)]
        for words, clue in readings:
            if words not in self._read:
                person = None if is_mere_phrase(words, self._address) else as_person(words, self._mailbox)
                traits = (*person[1], *fit(person[0], self._address)) if person else ()
                self._read[words] = (person[0], sum({BITS[trait] for trait in traits})) if person else None
            if read := self._read[words]:
                yield read[0], read[1] | clue

    def of_text(
        self, text: str, clues: int, place: tuple = NOWHERE, slot: str = "", must_fit: bool = False
    ) -> None:
        for name, traits in self._people_in(text):
            if not must_fit or traits & TELLING_FITS:
                self._offered.add(name, clues | traits, WHOLE, place, slot)

    def owner(
        self, places: list[Sighting], spots: list[tuple[Sighting, Surroundings, Spot]], document: Document
    ) -> bool:
        """Offer the name that data or the line ties to the identifier, and tell whether there is one."""
        is_stated = False
        for text, clue in tied_texts(places, spots, document):
            is_stated |= bool(text) and clue == STATED_OWNER
            # Data may give a family name that is also a common word, as a mailbox may.
            if person := as_person(text, letters(text) if clue == STATED_OWNER else ""):
                traits = sum({BITS[trait] for trait in person[1]})
                self._offered.add(person[0], clue | traits | _TIED, slot="owner")
                return True
        return is_stated

    def of_item(self, holder: Item) -> None:
        for item in holder.lineage(2):
            clues = Clue.item_name if item is holder else Clue.outer_item_name
            kind = item.type
            clues |= Clue.person_item if "Person" in kind else Clue.other_kind_of_item if kind else 0
            for name in full_names(item):
                self.of_text(name, clues, slot=item.key)
        siblings = holder.parent.fields.get(holder.key) if holder.parent else None
        if isinstance(siblings, list) and len(siblings) < 12:
            # XML that was turned into JSON spreads one person over several objects.
            values = [value for each in siblings if isinstance(each, dict) for value in each.values()]
            words = [each for each in values if isinstance(each, str) and each[:1].isupper()]
            self.of_text(" ".join(words)[:_REACH], Clue.field_text, must_fit=True)

    def near(self, sighting: Sighting, around: Surroundings, spot: Spot) -> None:
        blocks = around.blocks
        own = around.line(spot.block)
        start = max(blocks.offsets[blocks.first_part(spot.block)], sighting.start - _REACH)
        end = min(blocks.offsets[blocks.ends[spot.block]], sighting.end + _REACH // 3)
        for side, text in enumerate((blocks.text[start : sighting.start], blocks.text[sighting.end : end])):
            # Each other address in the line moves the names beyond it further away.
            pieces = plain_text(text).split("@")
            for between, piece in enumerate(pieces if side else pieces[::-1]):
                place = 0, side, len(text), between, 0, *own.traits
                self.of_text(piece.strip(" (<:"), own.clues | Clue.same_line, place, own.slot)
        names = {}
        for block, clue in around.near_blocks(spot, "person").items():
            part = blocks.first_part(block)
            if abs(block - spot.block) > 1 and around.length(part, blocks.ends[block]) > _REACH:
                continue
            box = blocks.box(block)
            # A heading may put the given name and the family name on two lines.
            is_broken = box.is_heading and len(blocks.blocks_in(box, 3)) == 2 and box.end - box.start < 8
            text = blocks.line(block, _FAR)
            text = blocks.text_of(box) if is_broken and " " not in text else text
            if clue & Clue.same_row and (cell := around.document.tables.cell(block, in_grids=False)):
                names[letters(cell.header)] = text
            for name, traits in self._people_in(text[:_REACH]):
                line = around.line(block)
                clues = (
                    clue | traits | line.clues | Clue.same_record * (spot.record[0] <= part < spot.record[1])
                )
                self._offered.add(name, clues, WHOLE, around.place(spot, block, part, line.traits), line.slot)
        given, family = (
            next((names[key] for key in names if key in keys), "") for keys in (GIVEN_NAMES, FAMILY_NAMES)
        )
        if given and family:
            self.of_text(f"{given} {family}", Clue.same_row | Clue.same_record | Clue.name_label)

    def elsewhere(self, stated: "StatedPeople", text: str) -> None:
        """Names in the page's data, or anywhere in a text, that the address spells out."""
        starts = _starts_of_names(self._address)
        self.of_text(stated.only_author[:_REACH], Clue.author_tag)
        for headline, clue in stated.headlines:
            self.of_text(headline[:_WHOLE_NAME], clue)
        for name, clue in dict.fromkeys(each for start in starts for each in stated.starting(start)):
            self.of_text(name[:_REACH], clue, must_fit=True)
        nearby: dict[str, None] = {}
        source = text.encode(errors="replace")
        for start in starts:
            # Most words are absent, which takes a tenth of the time to tell on bytes.
            word = next((each for each in (start.capitalize(), start.upper()) if contains(source, each)), "")
            at = -1
            for _ in range(_MOST_PLACES if word else 0):
                if (at := text.find(word, at + 1)) < 0:
                    break
                if not text[at - 1].isalpha():
                    before, after = text[max(0, at - 30) : at].rpartition(BREAK)[2], text[at : at + 40]
                    nearby[plain_text(before + after.partition(BREAK)[0])] = None
        for each in nearby:
            self.of_text(each, Clue.elsewhere, must_fit=True)
        if len(source) > len(text) * _WIDE_TEXT:
            for each in dict.fromkeys(possible_owners(text, self._mailbox)):
                self.of_text(each, Clue.elsewhere)


def _starts_of_names(address: str) -> list[str]:
    """How the parts of the mailbox would start as names. Short, since a name may go on with an accent."""
    parts = _LETTERS.findall(plain(address.partition("@")[0]))
    starts = parts[1::-1] if len(parts) > 1 else [part[skip:] for part in parts for skip in (1, 0, 2)]
    # Somebody's own domain may spell the family name.
    starts += _LETTERS.findall(address.partition("@")[2])[:1] if len(parts) == 1 else []
    starts += [start[0] + _UMLAUTS[start[1:3]] + start[3:] for start in starts if start[1:3] in _UMLAUTS]
    return [start[:4] for start in starts if len(start) > 2]
