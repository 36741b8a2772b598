"""An entity for a terminal, as look-ups and searches show it."""

from collections.abc import Mapping
from typing import Any

from ibex.engine.reporting.progress import counted
from ibex.entities import FACT_TYPES
from ibex.support.display import printable

_MOST_LISTED = 8


def card_text(entity: Mapping[str, Any]) -> str:
    """Takes the fields of a `Match`."""
    pages, sources = entity["pages"], entity["sources"]
    fields = [("name", entity["name"] or "(none found)")]
    if entity["confidence"] is not None:
        fields.append(("confidence", f"{entity['confidence']:.2f}"))
    fields += card_details(entity)
    fields.append(("seen on", f"{counted(pages, 'page')} of {counted(entity['domains'], 'site')}"))
    fields += [("", url) for url in sources]
    if pages > len(sources) > 0:
        fields.append(("", f"and {pages - len(sources):,} more"))
    width = max(len(label) for label, _ in fields)
    lines = [f"{entity['type']} {entity['id']}", *(f"  {label:{width}}  {value}" for label, value in fields)]
    return "\n".join(map(printable, lines))


def card_details(entity: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Its facts, attributes and offers, each with a label. A card of an older index has only attributes."""
    shown = {column: _shown(entity[column]) for column in FACT_TYPES if entity.get(column)}
    if shown.pop("et_al", None) and "authors" in shown:
        shown["authors"] += " et al."
    facts = list(shown.items())
    attributes = [(name, " | ".join(values)) for name, values in entity["attributes"].items()]
    stated = {value for _, value in facts}
    offers = [("offer", _offer_text(offer)) for offer in entity.get("offers", ())]
    return [*facts, *(each for each in attributes if each[1] not in stated), *offers]


def _offer_text(offer: Mapping[str, Any]) -> str:
    price = " ".join(filter(None, [f"{offer['price']:,.2f}", offer["currency"]]))
    notes = [(offer["availability"] or "").replace("_", " "), (offer["date"] or "")[:10]]
    return ", ".join([f"{price} at {offer['domain']}" if offer["domain"] else price, *filter(None, notes)])


def _shown(fact: list[str] | str | int) -> str:
    if not isinstance(fact, list):
        return str(fact)
    more = [f"and {len(fact) - _MOST_LISTED} more"] if len(fact) > _MOST_LISTED else []
    return " | ".join(fact[:_MOST_LISTED] + more)
