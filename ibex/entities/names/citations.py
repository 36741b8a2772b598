"""The title inside a citation, in the common styles."""

import re
from collections.abc import Iterator

from ibex.entities.memory import remembered

_UPPER = "A-ZÀ-ÖØ-ÞĀ-ŽА-Я"
_PARTICLE = r"(?:(?:van|von|der?|den|del|della|d[aiou]s?|l[ae]|te[nr]|el|al)\s){0,2}"
_FAMILY = rf"{_PARTICLE}(?:d['’])?[{_UPPER}][^\W\d][\w'’‐-]*+"
_DOTTED = rf"(?:[{_UPPER}][a-z]?\s?\.[\s‐-]{{0,2}}){{1,4}}"
_BARE = rf"[{_UPPER}](?:[ ‐-]?[{_UPPER}]){{0,3}}\b(?![‐'’-]|(?<=, A)\s\w\w|\s[a-z]{{4}}|\s(?:of|in|to|is)\b)"
_AUTHOR = (
    rf"(?:(?:{_FAMILY}\s){{0,2}}{_FAMILY}\s?,?\s(?:{_DOTTED}(?:{_BARE}(?=\s?[,;.(]))?|{_BARE})"
    rf"(?:\s?,?\s(?:Jr|Sr|III?|[23][nr]d)\b\.?)?"
    rf"|{_DOTTED}{_FAMILY}(?:\s{_FAMILY}(?=\s?[,.:;]|\sand\b))?|{_FAMILY}(?=,?\set\.?\sal\b))"
)
_AUTHORS = re.compile(
    rf"(?:{_AUTHOR}[\s,;…]*+(?:\.\s?\.\s?\.\s?)?(?:(?:and|und|et|y|&)\s(?!al\b))?)++(?:et\.?\sal\b\.?)?"
    rf"(?:\s?\((?:[eE]ds?|Hrsg)\.?\))?"
)
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_YEAR_MARK = re.compile(
    rf"\((?:[\w ]{{0,14}}\s)?\s?{_YEAR}\s?(?:,[\w ]{{1,16}})?\)[.:,]?\s"
    r"|1(?<=[.,]\s.)[6-9]\d\d[a-z]?[.:]\s|2(?<=[.,]\s.)0\d\d[a-z]?[.:]\s"
)
_LEAD = re.compile(
    r"[\W\d_]*+(?:(?:[a-z]\s)++|Jump up to:\s|[A-Z][a-z]{3,}(?:\s[a-z]+){1,3}:\s|"
    r"(?:Citation|Source|Quelle|Reference|Literatur|Original)\w*:\s)*+"
)
_AFTER_AUTHORS = re.compile(rf"[\s.,:;]*+(?:\(?\s?{_YEAR}\s?\)?(?=[\s.,:])[\s.,:;]*+)?")
_QUOTED = re.compile(
    r"“([^“”]{6,400})”|\"([^\"]{6,400})\"|„([^„“”]{4,400})[“”]|«([^«»]{4,400})»|»([^«»]{4,400})«"
    r"|《([^《》]+)》|『([^『』]+)』|(?<!\w)[‘'](\w.{8,400}?)[’'](?!\w)"
)
_SENTENCE_END = re.compile(
    rf"(?=[.,\s]|$)(?:(?:(?<!\bvs)(?<!\bSt)(?<!\bDr)(?<!\bsp)(?<!\bspp)(?<!\be\.g)(?<!\bU\.S)\.|"
    rf"(?<=[?!]))\s(?![a-z]{{2,}}+\b(?<!doi)(?<!https)(?<!http)(?<!vol)(?<!pp))"
    rf"|,\s(?=[Ii]n:?\s[{_UPPER}]|[{_UPPER}][\w.&]*+\s?"
    rf"(?:(?:[{_UPPER}&][\w.]*+|of|the|and|in|for|on)\s?){{0,9}},?\s?\(?(?:vol|pp?\.|\d))|\s//\s|\s/\s|\s\("
    rf"(?:{_YEAR}|\d\w\w\sed|PDF)|\s\[|\s(?=(?i:doi|isbn)\b|https?:)|$)"
)
_SOURCE = re.compile(
    r"\b(?=[A-Zvp])(?:J|Proc|Phys|Chem|Rev|Res|Sci|Lett|Int|Am|Soc|Acad|Nat|Biol|Med|Eur|Ann|[Vv]ol|pp"
    r"|Press|Verlag|Publish\w+)\b"
)
_SOURCE_FIRST = re.compile(rf"(?:The )?Journal|Proceedings|In:? [{_UPPER}]\S*[,.]")
_SOURCE_NUMBERS = re.compile(rf"\d(?:\s?[:(,;]\s?\d|[–-]\d+$|(?<=, .)\d{{3}}(?:,|$)|(?<=\((?={_YEAR}\)).))")
_ABBREVIATIONS = re.compile(rf"[{_UPPER}][a-z]+\.\s[{_UPPER}][a-z]+\.\s")
_FULL_NAMES = re.compile(
    rf"(?:(?:{_FAMILY}|{_DOTTED})\s?){{2,4}}(?:(?:[,;]\s(?:and\s|&\s)?|(?:and|&|und)\s)"
    rf"(?:(?:{_FAMILY}|{_DOTTED})\s?){{1,4}})++"
)
_SMALL_WORD = re.compile(r"(?<![\w'’-])[a-zà-ÿа-я]{3,}+(?<!\b(?:and|und|van|von|der|del|eds)\b)")
_ANY_YEAR = re.compile(_YEAR)
_SECOND_SENTENCE = re.compile(r"\.(?<=[a-z)]{2}\.)\s+[A-Z]\w*+,?(?:\s[\w’']++,?){7}")
_LONG_SENTENCE = re.compile(r" [a-zäöüßé’']++,?(?: [a-zäöüßé’']++,?){8}[^.]{0,300}+\.")
# GB/T 7714 puts the kind of work after the title: [J] for an article, [M] for a book.
_BEFORE_KIND = re.compile(r"[.．]\s?([^.．]{4,300}+)(?:(?<=\[[JMCDR]\])|(?<=/OL\]))")
_OPENING_QUOTES = frozenset("“\"„«»《『‘'")
_MORE_OF_A_JOURNAL = re.compile(r"\.\s?[A-Z][a-z]{0,9}\.|[.,]+\s?\(?(?:\d{4}\)?[,;]\s?\d|\d+\s?[,(:])")
_AND_OTHERS = re.compile(r"et(?<!\wet)\.? al\b\.?|u(?<!\wu)\. ?a\.")
_FULL_STOP = re.compile(r"[.:](?<=\w\w.)\s")
_NUMBERS_FOLLOW = re.compile(r"[\s.,;]*(?:\(?\d|vol)", re.IGNORECASE)


def citation_traits(name: str) -> tuple[str, ...]:
    """Whether a text reads as a citation's authors or source, rather than as its title."""
    small_words = len(_SMALL_WORD.findall(name, 0, 120))
    if small_words < 2:
        authors = _AUTHORS.match(name + ".")
        if (authors and authors.end() > 0.6 * len(name)) or (
            "," in name and _FULL_NAMES.fullmatch(name[:150])
        ):
            return ("like_authors",)
    if (
        _SOURCE_FIRST.match(name)
        or _SOURCE.search(name)
        or _SOURCE_NUMBERS.search(name)
        or ("." in name and _ABBREVIATIONS.search(name))
    ):
        return ("like_source",)
    return ("like_a_sentence",) if small_words > 1 else ()


@remembered
def stands_by_itself(line: str) -> bool:
    """Whether a line is running text or a whole citation, rather than a title or a field."""
    if len(line) < 50:
        return False
    return bool((_ANY_YEAR.search(line) and _AUTHORS.match(line, _start_of(line))) or _is_prose(line))


def _is_prose(line: str) -> bool:
    return "." in line and bool(_SECOND_SENTENCE.search(line) or _LONG_SENTENCE.search(line))


def _start_of(line: str) -> int:
    """Where a citation starts, after its number."""
    return _LEAD.match(line).end()  # type: ignore[union-attr]


def titles_in(line: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The parts of one line that may be the title of what it cites, with the evidence for each."""
    if "]" in line and (marked := _BEFORE_KIND.search(line)):
        yield marked[1].rpartition("[")[0], ("quoted", "after_authors")
        return
    start = _start_of(line)
    end_of_authors, style = _authors(line, start)
    has_quotes = not _OPENING_QUOTES.isdisjoint(line)
    for quoted in _QUOTED.finditer(line) if has_quotes else ():
        follows_authors = style and abs(quoted.start() - end_of_authors) < 3
        yield quoted[quoted.lastindex or 0], ("quoted", "after_authors") if follows_authors else ("quoted",)
        if style and len(quoted[0]) > 20 and (follows_authors or quoted[0][-2] in ",."):
            return
    end = _SENTENCE_END.search(line, end_of_authors + 3)
    if end and line.endswith(("?", "!"), 0, end.start()):
        # A question may be only the first half of the title.
        further = _SENTENCE_END.search(line, end.end() + 3)
        if further and citation_traits(line[end.end() : further.start()]) == ("like_a_sentence",):
            end = further
    if not style and _is_prose(line):
        return
    if (
        end
        and not (has_quotes and _QUOTED.search(line, end_of_authors, end.end()))
        and (style or end.end() < len(line))
    ):
        evidence: tuple[str, ...] = ("after_authors", style) if style else ("first_sentence",)
        if _NUMBERS_FOLLOW.match(line, end.start()):
            evidence += ("numbers_follow",)
        if not style and _AUTHORS.match(line, end.end()):
            evidence += ("authors_follow",)
        title = line[end_of_authors : end.start()]
        # A citation with no title goes straight on to its journal.
        if len(title) > 4 and (title.count(" ") > 2 or not _MORE_OF_A_JOURNAL.match(line, end.start())):
            yield title, evidence


def _authors(line: str, start: int) -> tuple[int, str]:
    """Where the authors and the year end, and how they were recognised."""
    year = _YEAR_MARK.search(line, start)
    if year and year.start() > start and len(line) - year.end() > 20:
        before = line[start : year.start()]
        if len(_SMALL_WORD.findall(before)) <= len(before) // 100 and not any(map(str.isdigit, before)):
            listed = _AUTHORS.match(line, start)
            if not listed or not re.search(r"[a-z]{3}[.?]\s.", line[listed.end() : year.start()]):
                return year.end(), "author_year"
    others = _AND_OTHERS.search(line, start, start + 300)
    if others and not _SMALL_WORD.search(line, start, others.start()):
        return _AFTER_AUTHORS.match(line, others.end()).end(), "author_initials"  # type: ignore[union-attr]
    if listed := _AUTHORS.match(line, start):
        return _AFTER_AUTHORS.match(line, listed.end()).end(), "author_initials"  # type: ignore[union-attr]
    stop = _FULL_STOP.search(line, start)
    if stop and len(line) - stop.end() > 10:
        before = line[start : stop.start()]
        if (
            before.count(" ") > 0
            and not _SMALL_WORD.search(before)
            and ("," in before or before.count(" ") < 3)
        ):
            return _AFTER_AUTHORS.match(line, stop.end()).end(), "author_names"  # type: ignore[union-attr]
    return start, ""
