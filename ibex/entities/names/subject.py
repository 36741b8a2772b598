"""Whether an identifier is the page's own subject, or something that the page cites, lists or recommends."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.headline import Headline

_FIELD_LINE = 45  # A line with no more than this beside the identifier is a field, not a citation or a sentence.


def subject_evidence(by_id: Mapping[str, Sequence[Sighting]], url: str, headline: Headline) -> dict[str, tuple[str, ...]]:
    """For each identifier of one type on a page, the evidence that the page's headline names it."""
    kind = next(iter(by_id.values()))[0].kind
    declared = {identifier for identifier, _ in kind.find(f"{unquote(url)} {headline.title}")}
    declared |= {identifier for identifier, seen in by_id.items() if any(each.where == "meta" for each in seen)}
    declared &= by_id.keys()
    fields = sorted(
        (min(places), identifier)
        for identifier, seen in by_id.items()
        if (places := [(each.position, each.start) for each in seen if _is_field(each)])
    )
    rank = {identifier: place for place, (_, identifier) in enumerate(fields)}
    crowd = "only_id" if len(by_id) == 1 else "few_ids" if len(by_id) < 5 else "many_ids"
    is_article = headline.page_type == "article" and kind.thing != "paper"
    evidence = {}
    for identifier, seen in by_id.items():
        words = ["declared_own"] if identifier in declared else [crowd, "other_is_own"] if declared else [crowd]
        if identifier in rank:
            if len(fields) == 1:
                words.append("only_field")
            else:
                words.append(("first" if not rank[identifier] else "later") + ("_of_few_fields" if len(fields) < 5 else "_of_many_fields"))
        elif identifier not in declared:
            places = {each.where for each in seen}
            words.append("in_running_text" if "text" in places else "only_in_links" if "link" in places else "only_in_data")
        evidence[identifier] = (*words, "page_is_article") if is_article else tuple(words)
    return evidence


def _is_field(sighting: Sighting) -> bool:
    if sighting.where != "text" or sighting.lines is None:
        return sighting.where == "attribute" and sighting.labelled
    lines = sighting.lines
    number = lines.number_at(sighting.start)
    if lines.starts[number + 1] - lines.starts[number] > 2000:
        return False
    before = lines.text[lines.starts[number] : sighting.start]
    return len(" ".join(before.split())) <= _FIELD_LINE
