"""The facts on each side of a title in a citation or a byline."""

import re

from ibex.entities.facts.labels import label_end
from ibex.entities.facts.record import Facts
from ibex.entities.facts.values import MONTH, YEAR, is_known_name, leading_people, people_in, proper_name
from ibex.entities.words import FILLER, names_a_format
from ibex.web import letters

_NUMBERING = re.compile(r"[\W\d]*+(?:[a-z] )*+")
_ANY_YEAR = re.compile(YEAR)
_BEFORE_TITLE = " ,:;“”\"'‘„«–—-"
# What follows is the identifier, an address, or the day on which someone read it.
_END = re.compile(
    r"[Dd][Oo][Ii]\b|https?:|10\.\d{4}|ISBN|ISSN|PMID|arXiv|Retrieved|[Aa]ccessed|[Aa]bgerufen|Archived"
)
_TITLE_END = re.compile(r"(?::[^.]*)?[ ]?[.,?!”\"’“»]++[ ]*+|(?<=[?!]) |^ (?=[A-Z])")
_YEAR_IN_BRACKETS = re.compile(rf"\((?:[^()\d]{{3,12}}(?:\d\d?, )?)?({YEAR})\)")
_LONE_YEAR = re.compile(rf"(?<![\w:–/-])({YEAR})(?![\w–/-])")
_JOURNAL = re.compile(
    r"(?:In:? )?([^\W\d_a-z][^\d()\[\];\"“”]{2,120}?)[ ,.;:]*+"
    r"(?:\(?\be?\d|\b(?:[Vv]ol|Band|Bd|no|pp)\b|(?<=, )[vn]\.)"
)
_HOLDS_AUTHORS = re.compile(r"(?:,|\band) [A-Z]\. |\(?\b[Ee]ds?\b\.?[),]|et al")
_SMALL_WORD = re.compile(r" [a-z]{5,}")
_MONTH = re.compile(rf"[ ,.]*\b{MONTH}$")
_NO_JOURNAL = re.compile(
    r"(?:Received|Accepted|Issue|Page|Copyright|Available|"
    r"Published|Preprint|Online|Version|Part|Chapter|Vol|Proceedings of the$|In$)"
)
_PLACE_AND_PUBLISHER = re.compile(r"(?:^|[.(] ?)[A-Z][\w ,]{2,30}: ([A-Z][\w &'’-]{2,60}?)(?:[.,;)]| \d|$)")
_PUBLISHER = re.compile(
    r"(?:^|[.,(] ?)((?:[A-Z][\w&'’-]* (?:of |& )?){0,4}[\w-]*"
    r"(?:Press|[Vv]erlag|Books|Publish\w+|Publications|[EÉ]ditions|Editora)(?: [A-Z]\w+){0,3})"
    r"(?:[.,;)]| \d|$)"
)
_BY = re.compile(r"[ ,(/–—-]*(?:[Ww]ritten )?(?:[Bb]y|[Vv]on|par|door|por|av|af):? ")
_AFTER_BYLINE = re.compile(r" ?\((?![Aa]ut).*| [|–—-] .*")
_NEXT_SENTENCE = re.compile(r"(?<=\w{3})\. .*")
_COMPANY = r"(?P<name>[^\W\d_a-z][^\d,:()/|·]{2,50})"
_IMPRINT = re.compile(
    rf"(?:[\w .]{{2,30}}: )?{_COMPANY}(?:[,/|·] |(?= {YEAR} ?[,/|·]) )(?P<year>{YEAR})(?:\.| ?[,/|·] .*)?"
)
_YEAR_FIRST_IMPRINT = re.compile(rf"(?P<year>{YEAR}), {_COMPANY}")
_IN_BRACKETS = re.compile(r"[”\"’]? ?\(([^()]{5,80})\)")
_PRESS = re.compile(
    r"(?:[A-Z][\w&.'’-]* (?:of |& )?){1,4}(?:Press|Verlag|Publishing|Publishers|Publications)"
    r"|[A-Z]\w+(?:Books|Press|-?[Vv]erlag)"
    r"|(?:Verlag|[EÉ]ditions|Editora|Editorial|Ediciones|Wydawnictwo)(?: [A-Z][\w&.-]+){1,3}"
)
_ITS_DOI = re.compile(
    r"(?i)^(?:doi:? ?)?10\.\d+/\S+ (?:\([\w ]+\) )?|[ ,]*(?:doi:? ?|https?://\S*doi.org/)10\.\d+/\S+$"
)
_DATE_LINE = re.compile(
    rf"(?:(?:First published|Published(?: online)?|Available online):? )?"
    rf"(?:\d\d?\.? (?:de )?[^\W\d]{{3,12}}\.? (?:de )?"
    rf"|{MONTH}(?:/\w+)?\.? (?:\d\d?, )?|(?:\d\d?[./]){{1,2}})?"
    rf"({YEAR})(?:-\d\d-\d\d)?"
)
_HISTORY = re.compile(r"Received|Accepted|Revised|\d:\d\d\b(?![–-])")  # Or a time of day.
_PAGES = re.compile(r"\d: ?\d+[–-]\d")
_VOLUME = re.compile(r"\d[ ,]*[:(,]\s?\d|\b[Vv]ol")
_BODY = r"((?:(?:(?:[A-Z]\.){2}|[A-Z][\w&’'-]*+)(?:,? (?:of|for|the|and|&)\b)* ?){1,8}+)"
_LICENSEE = re.compile(rf"(?:[Ll]icensee|Published by(?: the)?) {_BODY}")
_HOLDER = re.compile(rf"©(?:[ ,]*(?:{YEAR}[ ,.–-]*)+| )(?:by )?{_BODY}")
# Authors hold copyrights too.
_PUBLISHING_BODY = re.compile(
    r"Press|Verlag|Publi|Societ|Associat|Academ|Institut|Union|Media|Group|Ltd|Limited|Inc\b|GmbH|\bAG\b"
    r"|Elsevier|Springer|Wiley|IEEE|ACM|MDPI|Taylor &"
)
_LABEL = re.compile(r"(?:[\w-]+ ){0,3}[\w-]+: ")
_FIELD_END = re.compile(r"(?<=\w{3})\.(?: |$)|[,;·|/•()]|\s[–—-]\s")
_PLACES = re.compile(
    r"(?:New York|London|Oxford|Cambridge|Boston|Chicago|Berlin|München|Munich|Frankfurt.*|Hamburg"
    r"|Stuttgart|Köln|Leipzig|Wien|Zürich|Paris|Madrid|Barcelona|Milano|Roma|Amsterdam|[A-Z]{2})\b"
)
_NO_PUBLISHER = re.compile(r"(?i)\d|\b(?:eds?|edition|auflage|hrsg|trans\w*|vol|band|pp|isbn|euro?)\b|^\W|:")
_LONGEST, _LONGEST_SOURCE = 300, 120


def around_title(before: str, after: str, thing: str) -> Facts:
    """Prose may stand around a title too, so without authors or a journal's volume nothing is given."""
    facts = _authors_and_year(before) if len(before) > 3 else {}
    if not facts and (label := _LABEL.match(before)):  # As "Cite as:" is.
        facts = _authors_and_year(before[label.end() :])
    if not facts and (authors := byline(after, needs_by=True)):
        return {"authors": authors}
    if end := _END.search(after):
        after = after[: end.start()]
    after = after[:_LONGEST]
    source = after[mark.end() :] if (mark := _TITLE_END.match(after)) else ""
    if thing == "paper":
        # Without authors or a year, a caption's next sentence would pass for a journal.
        if (facts or _ANY_YEAR.search(source)) and (journal := _journal(source)):
            facts["journal"] = journal
    elif facts:
        facts["publisher"] = _publisher(source, is_cited=bool(end))
    elif (found := _IN_BRACKETS.match(after)) and _PUBLISHER.search(found[1]):
        return _in_imprint(found[1])
    if (
        facts
        and "year" not in facts
        and (found := _YEAR_IN_BRACKETS.search(after) or _LONE_YEAR.search(after))
    ):
        facts["year"] = int(found[1])
    return facts


def _publisher(source: str, is_cited: bool) -> str | None:
    """The name after a place or with a word such as "Press", or else the only one before an ISBN."""
    if found := _PLACE_AND_PUBLISHER.search(source) or _PUBLISHER.search(source):
        return proper_name(found[1])
    fields = (
        [each.strip() for each in _FIELD_END.split(_ANY_YEAR.sub(",", source))]
        if is_cited and not source.startswith("In")
        else []
    )
    names = [
        each
        for each in fields
        if each[:1].isupper()
        and not (_NO_PUBLISHER.search(each) or _PLACES.fullmatch(each) or names_a_format(each))
    ]
    return proper_name(names[0]) if len(names) == 1 and names[0].count(" ") < 4 else None


def _authors_and_year(text: str) -> Facts:
    numbering = _NUMBERING.match(text)
    text, facts = text[numbering.end() if numbering else 0 :], Facts()
    if year := _ANY_YEAR.search(text):
        opening = text.rfind("(", 0, year.start())
        if len(text) - year.end() > 16:
            return {}
        facts["year"] = int(year[0])
        text = text[: opening if opening >= 0 else year.start()]
    authors = people_in(text.rstrip(_BEFORE_TITLE))
    if authors and (facts or "," in text or is_known_name(authors[0])):
        return facts | {"authors": authors}
    return facts if year and opening >= 0 else {}


def _journal(source: str) -> str | None:
    if not (found := _JOURNAL.match(source)) or _NO_JOURNAL.match(name := _MONTH.sub("", found[1])):
        return None
    if _HOLDS_AUTHORS.search(name) or " : " in name:
        return None
    # A title's second sentence has more plain words than a journal's name.
    return (
        name
        if len(name) > 2 and "@" not in name and len(_SMALL_WORD.findall(name)) < 2 - ("." in name)
        else None
    )


def in_source_line(line: str, thing: str) -> Facts:
    """A line that only says where it appeared, as "Harbour Press, 2006" or "Tides 13: 181 (2013)" do."""
    if len(line) > _LONGEST_SOURCE:
        return {}
    line = _ITS_DOI.sub("", line)
    if dated := year_of_date(line):
        return {"year": dated}
    if thing == "book":
        return _in_imprint(line)
    if not _VOLUME.search(line) or _END.match(line) or _HISTORY.search(line):
        return {}
    year = _YEAR_IN_BRACKETS.search(line) or _LONE_YEAR.search(line)
    journal = _journal(line[label_end(line) :]) if year or _PAGES.search(line) else None
    return {"journal": journal, "year": year and int(year[1])}


def year_of_date(line: str) -> int | None:
    """If the line is a date and nothing else."""
    return int(found[1]) if (found := _DATE_LINE.fullmatch(line)) else None


def _in_imprint(line: str) -> Facts:
    if not (found := _IMPRINT.fullmatch(line) or _YEAR_FIRST_IMPRINT.fullmatch(line)):
        return {"publisher": proper_name(line)} if _PRESS.fullmatch(line) else {}
    name = found["name"].strip()
    if _MONTH.search(name) or names_a_format(name) or letters(name) in FILLER:
        return {}
    return {
        "publisher": None if name.endswith(("..", "…")) else proper_name(name),
        "year": int(found["year"]),
    }


def byline(text: str, needs_by: bool = False, is_of_paper: bool = False) -> list[str]:
    """The authors in a text that follows a title."""
    by = _BY.match(text)
    if not by and needs_by:
        return []
    text = _NEXT_SENTENCE.sub("", text[by.end() : _LONGEST]) if by else text
    authors = people_in(_AFTER_BYLINE.sub("", text))
    if authors and (by or any(map(is_known_name, authors[:3]))):
        return authors
    return leading_people(text) if by or is_of_paper else []


def in_copyright(line: str) -> str | None:
    """The publisher that a paper's notice names, as its holder or its licensee."""
    found = _LICENSEE.search(line) or _HOLDER.search(line)
    return proper_name(found[1]) if found and _PUBLISHING_BODY.search(found[1]) else None
