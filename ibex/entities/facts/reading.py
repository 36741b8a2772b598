"""Ties a page's facts to the identifiers that they describe."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ibex.entities.facts.markup import Markup
from ibex.entities.facts.record import FIELDS_OF_THING, OF_THE_WORK, OWN, STATED, Facts, add_missing
from ibex.entities.facts.sources import Places, Sources
from ibex.entities.facts.visible import VisibleText
from ibex.entities.names.clues import HEADLINE
from ibex.entities.names.passages import Subject
from ibex.entities.names.ranking import Name
from ibex.web import letters

_PUBLISHERS_DIGITS = 8
_LEAST_SCORE = -1.5  # Of a name. The rest of the crawl seldom saves a lower one.


class FactReader:
    """For one page. Several identifiers may have the name of its subject: editions, versions and variants.

    They share the facts of the work. Only the one that the page shows gets its year.
    """

    def __init__(self, sources: Sources, named: Sequence[tuple[Subject, Name]]) -> None:
        self._sources, self._markup, self._text = sources, Markup(sources), VisibleText(sources)
        self._headings = [key for line in sources.headings if (key := letters(self._text.line(line)))]
        self._counts = Counter(kind for kind, _ in sources.places)
        own = [subject for subject, name in named if self._has_the_pages_name(subject, name)]
        self._own = {(each.kind.name, each.id) for each in own}
        self._shown: dict[str, Subject] = {}
        for each in sorted(own, key=self._prominence, reverse=True):
            if _is_declared(each) or not (each.traits and each.traits.other_is_own):
                self._shown.setdefault(each.kind.name, each)
        self._names = {each.id: name for each, name in named}
        self._of_work: dict[tuple[str, str], Facts] = {}

    def _has_the_pages_name(self, subject: Subject, name: Name) -> bool:
        if subject.kind.thing not in FIELDS_OF_THING or name.score < _LEAST_SCORE:
            return False
        if name.clues & HEADLINE:
            return subject.may_be_own or self._counts[subject.kind.name] == 1
        if subject.kind.thing == "product":  # A variant's name goes on from its product's.
            return any(len(key) > 8 and name.key.startswith(key) for key in self._headings)
        return _is_declared(subject) and self._counts[subject.kind.name] == 1

    def _prominence(self, subject: Subject) -> tuple[bool, bool, int]:
        places = self._sources.places[subject.kind.name, subject.id]
        return _is_declared(subject), places.printed > 0, -min(places.lines[:1], default=0)

    def read(self, subject: Subject, name: Name) -> Facts:
        thing = subject.kind.thing
        if not (fields := FIELDS_OF_THING.get(thing)):
            return {}
        places, facts = self._sources.places[subject.kind.name, subject.id], Facts()
        is_shown = self._shown.get(subject.kind.name) is subject
        if is_shown and thing == "paper" and subject.traits and subject.traits.in_own_meta:
            facts = self._markup.in_tags(fields)
        for item in places.items:
            if len(facts) < len(fields):
                add_missing(facts, self._markup.of_identifier(item, thing, fields), fields)
        if is_shown and thing == "book" and subject.traits and subject.traits.in_own_meta:
            add_missing(facts, self._markup.in_tags_of_book(name.key, fields), fields)
        is_stated = bool(facts)
        if len(facts) < len(fields) and name.score >= _LEAST_SCORE:
            if thing == "paper" and not is_shown:
                # A paper's citation has no publisher. What reads like one is a link or the citing site.
                fields -= {"publisher"}
            for more in self._by_its_name(subject, name, places, is_shown):
                add_missing(facts, more, fields)
                if fields <= facts.keys():
                    break
        if is_stated:
            facts[STATED] = True
        if is_shown and facts:
            if "." in facts.get("journal", ""):
                facts["journal"] = self._text.spelt_out(facts["journal"])
            facts[OWN] = True
        return facts

    def _by_its_name(self, subject: Subject, name: Name, places: Places, is_shown: bool) -> Iterator[Facts]:
        """The best source first. Later ones are read only while a fact is missing."""
        kind, text = subject.kind, self._text
        fields = FIELDS_OF_THING[kind.thing]
        if is_shown:
            yield self._markup.of_page(kind.thing, name.key, fields)
        if places.cells:
            yield from text.in_row(places)
        else:
            yield from text.beside_identifier(kind, places, is_shown) if is_shown else ()
            yield from text.in_record(kind, name, places)
            # A catalogue's record has the site's name for a heading, and no other thing to confuse with it.
            if not is_shown and self._counts[kind.name] == 1 and places.printed:
                yield text.in_fields_around(places.lines[0], fields)
                yield from self._at_heading(kind.thing, name, fields)
        if is_shown:
            yield from self._at_heading(kind.thing, name, fields)
            yield text.in_title(kind.thing, name)
            if kind.thing == "paper":
                yield text.in_notice()
        elif (kind.name, subject.id) in self._own:
            yield from text.beside_identifier(kind, places, is_shown)
            yield text.date_below(kind, places) if places.printed else {}
            yield self._shared_by_editions(kind.thing, name)
            yield self._publisher_of_edition(subject)
        else:
            yield text.on_its_line(kind.thing, places)
            shown = self._shown.get(kind.name)
            if shown and _short_title(self._names[shown.id]) == _short_title(name):
                yield self._shared_by_editions(kind.thing, self._names[shown.id])
            elif name.clues & HEADLINE and name.score > 1:
                yield self._shared_by_editions(kind.thing, name)

    def _at_heading(self, thing: str, name: Name, fields: frozenset[str]) -> Iterator[Facts]:
        # Below the title of a review stands the reviewer.
        writers = self._markup.writers() if thing == "book" else set()
        for facts in self._text.at_heading(thing, name, fields):
            if writers.isdisjoint(facts.get("authors") or ()):
                yield facts
        if thing == "product":
            yield self._markup.in_scripts(name.key, fields)

    def _publisher_of_edition(self, subject: Subject) -> Facts:
        """That of the edition shown, if the start of their ISBNs says that it is the same."""
        shown = self._shown.get(subject.kind.name)
        if (
            subject.kind.thing != "book"
            or not shown
            or shown.id[:_PUBLISHERS_DIGITS] != subject.id[:_PUBLISHERS_DIGITS]
        ):
            return {}
        return {"publisher": self.read(shown, self._names[shown.id]).get("publisher")}

    def _shared_by_editions(self, thing: str, name: Name) -> Facts:
        if (thing, name.key) not in self._of_work:
            fields = FIELDS_OF_THING[thing] & OF_THE_WORK
            facts = self._of_work[thing, name.key] = self._markup.of_page(thing, name.key, fields)
            for more in self._at_heading(thing, name, fields) if len(facts) < len(fields) else ():
                add_missing(facts, more, fields)
        return self._of_work[thing, name.key]


def _short_title(name: Name) -> str:
    """Editions differ in their subtitles and series."""
    return letters(name.text.partition(":")[0].partition("(")[0])


def _is_declared(subject: Subject) -> bool:
    return subject.traits is not None and bool(subject.traits.in_own_meta or subject.traits.in_address)
