"""Whether an identifier is the page's own subject, or something that the page cites, lists or recommends."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.headline import Headline
from ibex.web import squeeze

# A line with no more than this before the identifier is a field, not a citation or a sentence.
_FIELD_LINE = 45
_PAGE_TYPES: dict[str, tuple[str, ...]] = {
    "article": ("page_is_article",),
    "part": ("page_is_part",),
    **dict.fromkeys(["product", "book", "books"], ("page_is_product",)),
}


def subject_evidence(
    by_id: Mapping[str, Sequence[Sighting]], url: str, headline: Headline
) -> dict[str, tuple[str, ...]]:
    """For each identifier of one type on a page, the evidence that the page's headline names it."""
    kind = next(iter(by_id.values()))[0].kind
    declared = {
        identifier for identifier, _ in kind.find(f"{unquote(url)} {headline.title}") if identifier in by_id
    }
    fields: dict[str, tuple[int, int]] = {}
    for identifier, seen in by_id.items():
        for each in seen:
            if each.where == "meta":
                declared.add(identifier)
            elif each.where != "link" and identifier not in fields and _is_field(each):
                fields[identifier] = each.position, each.start
    first_field = min(fields, key=fields.__getitem__, default=None)
    crowd: tuple[str, ...] = (
        "subject",
        "only_id" if len(by_id) == 1 else "few_ids" if len(by_id) < 5 else "many_ids",
    )
    crowd += ("other_is_own",) * bool(declared)
    of_page = (
        ()
        if kind.thing == "paper"
        else _PAGE_TYPES.get(headline.page_type.partition(".")[0].removeprefix("og:"), ())
    )
    crowd += of_page
    evidence: dict[str, tuple[str, ...]] = {}
    for identifier, seen in by_id.items():
        if identifier in declared:
            evidence[identifier] = ("subject", "declared_own", *of_page[: headline.page_type == "part"])
        elif identifier in fields and identifier != first_field and all(map(_is_in_footer, seen)):
            evidence[identifier] = (*crowd, "in_footer")
        elif identifier in fields:
            order, many = (
                "first" if identifier == first_field else "later",
                "few" if len(fields) < 5 else "many",
            )
            evidence[identifier] = (*crowd, "only_field" if len(fields) == 1 else f"{order}_of_{many}_fields")
        else:
            evidence[identifier] = (*crowd, _whereabouts(seen))
    return evidence


def _whereabouts(seen: Sequence[Sighting]) -> str:
    is_linked = in_sentence = False
    for each in seen:
        if each.where == "text":
            return "in_running_text"
        is_linked |= each.where == "link"
        for name in each.stated:
            in_sentence |= "mid_sentence" in name.evidence
    if seen[0].edition:
        return "other_edition"
    if is_linked:
        return "linked_from_text" if in_sentence else "only_in_links"
    return "named_in_data" if any(each.stated for each in seen) else "only_in_data"


def _is_in_footer(sighting: Sighting) -> bool:
    lines = sighting.lines
    block = None if lines is None else lines.blocks[lines.number_at(sighting.start)]
    return block is not None and (
        block.tag == "footer" or next(block.iterancestors("footer"), None) is not None
    )


def _is_field(sighting: Sighting) -> bool:
    if sighting.where != "text" or sighting.lines is None:
        return sighting.where == "attribute" and sighting.is_explicit and not sighting.stated
    lines = sighting.lines
    start = lines.starts[lines.number_at(sighting.start)]
    before = squeeze(lines.text[max(start, sighting.start - 1000) : sighting.start])
    return (
        len(before) <= _FIELD_LINE
        and "). " not in before
        and not (before.count("(") > before.count(")") and before.count(" ") > 2)
    )
