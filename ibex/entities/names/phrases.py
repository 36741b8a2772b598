"""The parts of one line that may be a name, with the evidence that the line itself gives."""

import re
from collections.abc import Iterator

from ibex.entities.find.lines import HEADINGS, Lines
from ibex.entities.find.tables import column_header, row_of
from ibex.entities.memory import remembered
from ibex.entities.names.citations import citation_traits, stands_by_itself, titles_in
from ibex.entities.names.cleaning import LONGEST
from ibex.entities.people.spotting import ANNOUNCED, may_hold_name, people_in
from ibex.entities.words import DESCRIPTIONS, FAMILY_NAMES, FILLER, GIVEN_NAMES, NAME_LABELS, OTHER_LABELS
from ibex.web import Element, letters, squeeze

Phrase = tuple[str, tuple[str, ...], Element]

LONGEST_LINE = 2500
_EMPHASIS = {
    "a": "link",
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "cite": "cite",
    "q": "quoted",
}
_BLOCKS = {
    "dt": "term",
    "th": "term",
    "caption": "term",
    "summary": "term",
    "button": "control",
    "option": "control",
}
_NAME_CLASS = re.compile(r"title|titel|titre|titulo|name|headline|\bfn\b")
_OTHER_CLASS = re.compile(
    r"author|contrib|journal|source|publisher|series|price|brand|vendor|categor|crumb|badge|btn|button|label|date|year|vol|host|surname|given"
    r"|section|job|role|position|subtitle"
)
_ITALIC = ("i", "em", "cite")
_CITES_A_BOOK = re.compile(r"\b(?:1[5-9]|20)\d\d\b.*ISBN|doi:")
_INLINE_LABEL = re.compile(r"([^:：]{1,30})[:：]\s?(.+)")
_TITLE_FIELD = re.compile(r"[tT]itle ?= ?\{(.+)\},?|T[I1] - (.+)")  # In BibTeX and RIS.
_NUMBERS_FOLLOW = re.compile(r"[\s.,;]*(?:\(?\d|[Vv]ol)")
CITED = ("paper", "book", "thing")


def phrases(lines: Lines, number: int, thing: str) -> Iterator[Phrase]:
    raw, block = lines.line(number), lines.blocks[number]
    text = squeeze(raw)
    if (
        len(text) < 2
        or (text[-1] in ":：" and len(text) < 30)
        or len(text) > LONGEST_LINE
        or block.tag == "title"
    ):
        return
    if len(text) < 24 and letters(text) in FILLER:
        return
    if thing == "person" and lines.has_table and (name := _name_in_two_columns(lines, number)):
        yield name, ("whole_line", "name_column"), block
        return
    if text[0] in "tT" and (field := _TITLE_FIELD.fullmatch(text)):
        yield (field[1] or field[2]).replace("{", "").replace("}", ""), ("whole_line", "name_label"), block
        return
    if thing == "person" and not may_hold_name(text):
        return
    shared = _of_block(block) + _announced(lines, number)
    whole: tuple[str, ...] = ()
    if (
        thing == "paper"
        and number
        and 25 < len(text) < 200
        and lines.length(number - 1) < 200
        and ". " not in text
    ):
        above = squeeze(lines.line(number - 1))
        whole += ("below_authors",) * ("," in above and citation_traits(above) == ("like_authors",))
    has_italic_title = False
    for start, end, element in lines.inline_in(number)[:60]:
        evidence = _of_inline(element)
        if evidence:
            part = squeeze(lines.text[start:end])
            if len(part) >= len(text) - 2:
                whole += evidence
            elif "other_class" not in evidence or thing == "person":
                if _NUMBERS_FOLLOW.match(lines.text, end):
                    evidence += ("numbers_follow",)
                if (
                    thing == "book"
                    and element.tag in _ITALIC
                    and not has_italic_title
                    and _CITES_A_BOOK.search(text)
                ):
                    # Every style sets a book in italics, and a chapter in quotes or plain.
                    has_italic_title, evidence = True, (*evidence, "italic_in_citation")
                yield part, ("part_of_line", *evidence, *shared), element
    if has_italic_title:
        return
    shared += whole
    labelled = _INLINE_LABEL.match(text)
    label = letters(labelled[1]) if labelled else ""
    if labelled and label in NAME_LABELS:
        yield labelled[2], ("whole_line", "name_label", *shared), block
    elif label in OTHER_LABELS and thing != "person":
        return
    elif len(text) <= LONGEST and not (thing in CITED and stands_by_itself(text)):
        yield (
            text,
            (
                "whole_line",
                *shared,
                *(("like_a_field",) if labelled and len(labelled[1]) < 16 and len(text) < 50 else ()),
            ),
            block,
        )
    if thing == "person":
        if announced := ANNOUNCED.search(text):
            yield announced[1], ("part_of_line", "name_label", *shared), block
        for name, is_cut in people_in(text):
            yield name, ("in_sentence", *shared, *("part_of_run",) * is_cut), block
    elif thing in CITED and len(text) > 30 and "name_class" not in whole and block.tag not in HEADINGS:
        yield from ((title, (*evidence, *shared), block) for title, evidence in titles_in(text))


def may_stand_out(lines: Lines, number: int) -> bool:
    """A quick look at a line that is far from the identifier: is it set like a name, or announced as one?"""
    block, start = lines.blocks[number], lines.starts[number]
    if block.tag in ("dt", "th") or "name_class" in _of_class(block):
        return True
    if number and start - lines.starts[number - 1] < 40 and letters(lines.line(number - 1)) in NAME_LABELS:
        return True
    half = (lines.starts[number + 1] - start) // 2
    return (
        block.tag == "td" and lines.has_table and letters(column_header(lines, number)) in NAME_LABELS
    ) or any(
        (end - first > half and element.tag in ("b", "strong", "cite")) or "name_class" in _of_class(element)
        for first, end, element in lines.inline_in(number)[:8]
    )


def slot_of(element: Element) -> str:
    """Where an element sits in its template. Digits differ from page to page, so they are left out."""
    parent = element.getparent()
    return _step(element) if parent is None else f"{_step(parent)}>{_step(element)}"


def _step(element: Element) -> str:
    return f"{element.tag!s}.{element.get('class', '').lstrip().partition(' ')[0].rstrip('0123456789')[:30]}"


def _name_in_two_columns(lines: Lines, number: int) -> str:
    """The whole name, if a line is a given name and the column beside it holds family names."""
    if letters(column_header(lines, number)) in GIVEN_NAMES:
        row = row_of(lines.blocks[number])
        for other in (number - 1, number + 1):
            is_beside = 0 <= other < len(lines) and row_of(lines.blocks[other]) is row
            if is_beside and letters(column_header(lines, other)) in FAMILY_NAMES:
                return squeeze(f"{lines.line(number)} {lines.line(other)}")
    return ""


def _of_block(block: Element) -> tuple[str, ...]:
    tag = block.tag
    evidence = (
        ("h1" if tag == "h1" else "heading",)
        if tag in HEADINGS
        else (_BLOCKS[tag],)
        if tag in _BLOCKS
        else ()
    )
    return evidence + _of_class(block)


def _of_inline(element: Element) -> tuple[str, ...]:
    emphasis = _EMPHASIS.get(element.tag)  # type: ignore[arg-type]
    return (emphasis, *_of_class(element)) if emphasis else _of_class(element)


def _of_class(element: Element) -> tuple[str, ...]:
    classes = element.get("itemprop") or element.get("class")
    return _of_classes(classes) if classes else ()


@remembered
def _of_classes(classes: str) -> tuple[str, ...]:
    classes = classes.lower()
    return (
        ("other_class",)
        if _OTHER_CLASS.search(classes)
        else ("name_class",)
        if _NAME_CLASS.search(classes)
        else ()
    )


def _announced(lines: Lines, number: int) -> tuple[str, ...]:
    """What the line before, or the column's header, says that this line is."""
    block = lines.blocks[number]
    if block.tag in HEADINGS:
        return ()
    label = (
        lines.line(number - 1).strip()
        if number and lines.starts[number] - lines.starts[number - 1] < 200
        else ""
    )
    key = letters(label) if len(label) < 30 else ""
    if lines.has_table and (header := letters(column_header(lines, number))):
        if header in NAME_LABELS or header.endswith(("name", "title")) or header.startswith("name"):
            return ("name_column",)
        if header in DESCRIPTIONS:
            return ("name_column", "description_column")
        if key not in NAME_LABELS:
            return ("other_label",) if header in OTHER_LABELS or key in OTHER_LABELS else ("in_column",)
    if key in NAME_LABELS:
        return ("name_label",)
    return ("other_label",) if key in OTHER_LABELS or (key and label.endswith(":")) else ()
