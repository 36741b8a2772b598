"""Which of a page's lines speak of an identifier: those of its record, and those at the heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, islice

from ibex.entities.facts.citations import around_title, byline, in_copyright, in_source_line, year_of_date
from ibex.entities.facts.labels import field_of, labelled, linked_brand, under_label, without_colon
from ibex.entities.facts.record import FIELDS_OF_THING, Facts
from ibex.entities.facts.sources import Places, Sources
from ibex.entities.facts.values import ORGANISATION, abbreviates, agrees_with
from ibex.entities.names.ranking import Name
from ibex.ids import IdType
from ibex.web.model import SEAM
from ibex.web.model.blocks import plain_text

# In lines.
_ABOVE, _BELOW = 16, 6  # From an identifier to its title, and to the end of its record.
_CITATION = 5
_PAGE_REACH = 40  # Around the page's own identifier, and below its heading.
_NEAR = 3
_MOST_AUTHOR_LINES = 60
_MASTHEAD = 200
# In characters.
_LONGEST_JOURNAL = 120
_LONGEST_LINE = 4000
_MARK = 3  # A bullet, a comma or a footnote.
_AFTER_A_TITLE = 40  # A format or a series. More is a citation or a sentence.


class VisibleText:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._lines = sources, sources.lines

    def line(self, number: int) -> str:
        return plain_text(self._lines[number][:_LONGEST_LINE])

    def spelt_out(self, journal: str) -> str:
        """The page's masthead often has in full what its citation abbreviates."""
        lines = (each for each in self._lines[:_MASTHEAD] if len(journal) < len(each) < _LONGEST_JOURNAL)
        return next(
            (plain_text(each) for each in lines if "." not in each and abbreviates(journal, each)), journal
        )

    def on_its_line(self, thing: str, places: Places) -> Facts:
        """If that says where a paper appeared, and does not hold its title."""
        return (
            in_source_line(self.line(places.lines[0]), thing) if places.printed and thing == "paper" else {}
        )

    def date_below(self, kind: IdType, places: Places) -> Facts:
        """In a list of versions, in which each has a line and then its date."""
        line, taken = places.lines[0], self._sources.taken[kind.name]
        is_below = line + 1 < len(self._lines) and not year_of_date(self.line(max(0, taken[0] - 1)))
        return {"year": is_below and year_of_date(self.line(line + 1))}

    def in_notice(self) -> Facts:
        """Of copyright. The paper's own comes before the site's."""
        lines = (line[:_LONGEST_LINE] for line in self._lines if "©" in line)
        return {"publisher": next(filter(None, (in_copyright(plain_text(line)) for line in lines)), None)}

    def in_row(self, places: Places) -> Iterator[Facts]:
        return (under_label(field, self.line(line)) for field, line in places.cells or ())

    def beside_identifier(self, kind: IdType, places: Places, is_shown: bool) -> Iterator[Facts]:
        """For a thing whose title is the page's, and so may be far away."""
        for line in places.lines[: max(1, places.printed * is_shown)]:
            yield from self._beside(kind, places, line, is_shown)

    def _beside(self, kind: IdType, places: Places, line: int, is_shown: bool) -> Iterator[Facts]:
        fields, reach = FIELDS_OF_THING[kind.thing], _PAGE_REACH if is_shown else _NEAR
        previous, following = self._neighbours(kind, places, line)
        above = range(line - 1, max(previous, line - reach - 1), -1)
        below = range(line + 1, min(following, line + reach + 1))
        has_previous = previous >= max(0, line - reach)
        has_following = following < min(len(self._lines), line + reach)
        # The lines between two editions may be of either, so the side without a neighbour comes first.
        if has_previous != has_following:
            numbers = [*below, *above] if has_previous else [*above, *below]
        elif is_shown or not has_previous:
            numbers = sorted([*above, *below], key=lambda number: abs(number - line))
        else:
            numbers = []
        if places.printed or is_shown:
            yield labelled(self._lines, [line, *numbers], fields)
        if "year" in fields and not is_shown:
            if places.printed:
                yield from (without_colon(self.line(each)) for each in numbers)
            yield in_source_line(self.line(line), kind.thing)

    def in_fields_around(self, line: int, fields: frozenset[str]) -> Facts:
        numbers = range(max(0, line - _PAGE_REACH), min(line + _ABOVE, len(self._lines)))
        # In running text, the nearest label is that of the article around it.
        is_field = len(self._lines[line]) < _AFTER_A_TITLE
        return labelled(self._lines, sorted(numbers, key=lambda each: abs(each - line)) * is_field, fields)

    def titles(self, name: Name) -> list[int]:
        """The main headings that have the name, or else the lines that start with it."""
        titles = [line for line in self._sources.headings if agrees_with(name.key, self.line(line))]
        start = name.text[:20].lower()
        others = (
            number for number, line in enumerate(self._lines) if start in line[: len(start) + _MARK].lower()
        )
        return titles or list(islice(others, _NEAR))

    def at_heading(self, name: Name, fields: frozenset[str]) -> Iterator[Facts]:
        taken = sorted(chain.from_iterable(self._sources.taken.values()))
        for title in self.titles(name):
            # Other things are often advertised below, each with its identifier and fields.
            others = taken[bisect_right(taken, title) :][_NEAR : _NEAR + 1]
            yield labelled(
                self._lines, range(title, min(*others, title + _PAGE_REACH, len(self._lines))), fields
            )
            if "brand" in fields:
                for field, line in self._sources.classed:
                    if field == "brand" and abs(line - title) <= _ABOVE:
                        yield under_label(field, self.line(line))
                near = range(max(0, title - _NEAR), min(title + _BELOW, len(self._lines)))
                lines = sorted((self.line(line) for line in near if line != title), key=len)
                yield from (linked_brand(line, name.text) for line in lines)

    def in_record(self, kind: IdType, name: Name, places: Places) -> Iterator[Facts]:
        """From its title down to the identifier. No record reaches past another identifier."""
        fields = FIELDS_OF_THING[kind.thing]
        for line in places.lines[:2]:
            previous, following = self._neighbours(kind, places, line)
            for title in range(line, max(previous, line - _ABOVE), -1):
                before, found, after = self.line(title).partition(name.text)
                if found:
                    break
            else:
                continue
            if "authors" in fields:
                if title < line <= title + _CITATION:
                    yield from self._over_lines(before, after, range(title, line + 1), previous, kind.thing)
                else:
                    yield around_title(before, after, kind.thing)
                if len(before) > _MARK or len(after) > _AFTER_A_TITLE:
                    return
            # What stands below may be of the next record, unless each starts with its identifier.
            is_last = following == len(self._lines)
            end = min(line + _BELOW, following - 1) if is_last or title == line else line
            yield labelled(self._lines, chain(range(line, title - 1, -1), range(line + 1, end + 1)), fields)
            if "authors" in fields and title < end:
                yield {"authors": byline(after, needs_by=True) or self.authors_below(title, kind.thing)}

    def _neighbours(self, kind: IdType, places: Places, line: int) -> tuple[int, int]:
        """The nearest lines of other identifiers of its type, or the page's ends."""
        taken = self._sources.taken[kind.name]
        left = right = bisect_left(taken, line)
        while left >= 0 and taken[left] in places.lines:
            left -= 1
        while right < len(taken) and taken[right] in places.lines:
            right += 1
        return taken[left] if left >= 0 else -1, taken[right] if right < len(taken) else len(self._lines)

    def authors_below(self, above: int, thing: str) -> list[str]:
        """A paper's authors may each have a line. Below a book's stands its translator or publisher."""
        authors: list[str] = []
        for line in range(above + 1, min(above + _MOST_AUTHOR_LINES, len(self._lines))):
            if len(text := self._lines[line][:_LONGEST_LINE]) > _MARK and not text.startswith("<"):
                authors += (more := byline(plain_text(text.replace(SEAM, " ")), is_of_paper=thing == "paper"))
                is_between = ORGANISATION.search(text) or field_of(text) == "authors"
                if not (more or is_between) or thing != "paper":
                    break
        return list(dict.fromkeys(authors))

    def _over_lines(
        self, before: str, after: str, lines: range, previous: int, thing: str
    ) -> Iterator[Facts]:
        """A citation whose authors, title and source each have a line."""
        rest = [self.line(line) for line in lines[1:]]
        if len(before) <= _MARK:
            if len(after) <= _MARK and (authors := byline(rest[0])):
                yield {"authors": authors}
                before, rest = "", rest[1:]
            elif lines[0] - 1 > previous:
                before = self.line(lines[0] - 1)
        yield around_title(before, " ".join([after if after.strip() else ".", *rest]), thing)
