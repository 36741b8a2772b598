"""Ties a page's facts to the identifiers that they describe."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ibex.entities.facts.markup import Markup
from ibex.entities.facts.ranking import RANKED, best_spans
from ibex.entities.facts.record import FIELDS_OF_THING, OF_THE_WORK, OWN, STATED, Facts, add_missing
from ibex.entities.facts.sources import Places, Sources
from ibex.entities.facts.spans import Window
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
        self._known: dict[tuple[str, str], Facts] = {}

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

    def is_shown(self, subject: Subject) -> bool:
        return self._shown.get(subject.kind.name) is subject

    def read(self, subject: Subject, name: Name) -> Facts:
        """The subject's other editions ask for its facts too."""
        if (key := (subject.kind.name, subject.id)) not in self._known:
            self._known[key] = self._read(subject, name)
        return self._known[key]

    def _read(self, subject: Subject, name: Name) -> Facts:
        if not (fields := FIELDS_OF_THING.get(subject.kind.thing)):
            return {}
        facts, is_shown = self._tied_to_it(subject, name), self.is_shown(subject)
        is_stated = bool(facts)
        if len(facts) < len(fields) and name.score >= _LEAST_SCORE:
            if subject.kind.thing == "paper" and not is_shown:
                # A paper's citation has no publisher. What reads like one is a link or the citing site.
                fields -= {"publisher"}
            for more in (self._of_subject if is_shown else self._of_other)(subject, name, facts):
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

    def stated(self, subject: Subject, name: Name) -> Facts:
        """Of the page's subject, from markup and a book's labelled fields. The model learns from these."""
        facts = self._tied_to_it(subject, name)
        for more in self._plainly_stated(subject, name):
            add_missing(facts, more, FIELDS_OF_THING[subject.kind.thing])
        return facts

    def window(self, subject: Subject, name: Name) -> Window:
        titles = self._text.titles(name) or self._sources.headings[:1]
        return Window(self._sources, subject, name.text, titles)

    def _places(self, subject: Subject) -> Places:
        return self._sources.places[subject.kind.name, subject.id]

    def _tied_to_it(self, subject: Subject, name: Name) -> Facts:
        """By the markup that holds its identifier."""
        thing, fields = subject.kind.thing, FIELDS_OF_THING[subject.kind.thing]
        is_in_tags = self.is_shown(subject) and subject.traits and subject.traits.in_own_meta
        facts = self._markup.in_tags(fields) if is_in_tags and thing == "paper" else {}
        for item in self._places(subject).items:
            if len(facts) < len(fields):
                add_missing(facts, self._markup.of_identifier(item, thing, fields), fields)
        if is_in_tags and thing == "book":
            add_missing(facts, self._markup.in_tags_of_book(name.key, fields), fields)
        return facts

    def _plainly_stated(self, subject: Subject, name: Name) -> Iterator[Facts]:
        kind, places = subject.kind, self._places(subject)
        yield self._markup.of_page(kind.thing, name.key, FIELDS_OF_THING[kind.thing])
        yield from self._text.in_row(places)
        if kind.thing != "paper":  # Its references have labels too.
            yield from () if places.cells else self._text.beside_identifier(kind, places, True)
            yield from self._text.at_heading(name, FIELDS_OF_THING[kind.thing])

    def _of_subject(self, subject: Subject, name: Name, known: Facts) -> Iterator[Facts]:
        """The best source first. Later ones are read only while a fact is missing."""
        yield from self._plainly_stated(subject, name)
        kind, places = subject.kind, self._places(subject)
        if kind.thing == "paper":
            if places.printed:
                yield self._text.in_fields_around(places.lines[0], frozenset({"journal", "publisher"}))
            yield self._text.in_notice()
        yield self._at_heading(subject, name, FIELDS_OF_THING[kind.thing].difference(known))
        yield from self._text.in_record(kind, name, places)

    def _of_other(self, subject: Subject, name: Name, known: Facts) -> Iterator[Facts]:
        kind, text, places = subject.kind, self._text, self._places(subject)
        fields = FIELDS_OF_THING[kind.thing]
        yield from text.in_row(places) if places.cells else text.in_record(kind, name, places)
        # A catalogue's record has the site's name for a heading, and no other thing to confuse with it.
        if not places.cells and self._counts[kind.name] == 1 and places.printed:
            yield text.in_fields_around(places.lines[0], fields)
            if text.titles(name):
                yield from text.at_heading(name, fields)
                yield self._at_heading(subject, name, fields.difference(known))
        if (kind.name, subject.id) in self._own:
            yield from text.beside_identifier(kind, places, False)
            yield text.date_below(kind, places) if places.printed else {}
            yield self._shared_by_editions(subject, name)
            yield self._publisher_of_edition(subject)
        else:
            yield text.on_its_line(kind.thing, places)
            shown = self._shown.get(kind.name)
            if shown and _short_title(self._names[shown.id]) == _short_title(name):
                yield self._shared_by_editions(shown, self._names[shown.id])
            elif name.clues & HEADLINE and name.score > 1:
                yield self._shared_by_editions(subject, name)

    def _at_heading(self, subject: Subject, name: Name, fields: frozenset[str]) -> Facts:
        thing = subject.kind.thing
        if thing == "product":
            return self._markup.in_scripts(name.key, fields)
        if not (fields := fields.intersection(RANKED.get(thing, ()))):
            return {}
        window = self.window(subject, name)
        spans = best_spans(window, fields)
        facts = {field: span.value for field, span in spans.items()}
        if span := spans.get("authors"):
            if thing == "paper" and (line := window.lines[span.line].number) >= 0 and not span.start:
                facts["authors"] = list(dict.fromkeys(span.value + self._text.authors_below(line, thing)))
            elif thing == "book" and self._markup.writers().intersection(span.value):
                del facts["authors"]  # Below the title of a review stands the reviewer.
        return facts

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

    def _shared_by_editions(self, subject: Subject, name: Name) -> Facts:
        thing, shown = subject.kind.thing, self._shown.get(subject.kind.name)
        if shown and self._names[shown.id].key == name.key:
            return {
                field: value
                for field, value in self.read(shown, self._names[shown.id]).items()
                if field in OF_THE_WORK
            }
        if (thing, name.key) not in self._of_work:
            fields = FIELDS_OF_THING[thing] & OF_THE_WORK
            facts = self._of_work[thing, name.key] = self._markup.of_page(thing, name.key, fields)
            for more in self._text.at_heading(name, fields) if thing != "paper" else ():
                add_missing(facts, more, fields)
            if (missing := fields.difference(facts)) and self._text.titles(name):
                add_missing(facts, self._at_heading(subject, name, missing), fields)
        return self._of_work[thing, name.key]


def _short_title(name: Name) -> str:
    """Editions differ in their subtitles and series."""
    return letters(name.text.partition(":")[0].partition("(")[0])


def _is_declared(subject: Subject) -> bool:
    return subject.traits is not None and bool(subject.traits.in_own_meta or subject.traits.in_address)
