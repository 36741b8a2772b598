"""Identifiers in links, meta tags and other attributes."""

from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborNode

from ibex.entities.find.gate import Gate
from ibex.entities.find.in_values import in_address, in_value, is_label
from ibex.entities.find.sighting import Sighting, Where
from ibex.ids import IdType
from ibex.web.model import Document

_READ = (
    "href",
    "src",
    "value",
    "content",
    "alt",
    "title",
    "aria-label",
    "action",
    "onclick",
)  # And any data-*, and any that holds JSON or a number.
_INERT = frozenset({"style", "srcset", "placeholder"})
# Attributes that say what another holds, as in <input name="ean" value="...">.
_KEYS_OF = {"value": ("name", "id", "class"), "content": ("itemprop", "property")}
_HELD_BY = {key: held for held, keys in _KEYS_OF.items() for key in keys}
_READ_ELSEWHERE_OR_EXAMPLE = frozenset({("href", "a"), ("href", "area"), ("aria-label", "input")})
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg")


def in_links(gate: Gate, kinds: Collection[IdType], document: Document) -> Iterator[Sighting]:
    blocks = document.blocks
    addresses = [link.node.attrs.get("href") or "" for link in blocks.links]
    for kind, numbers in gate.holding(addresses).items():
        for number in numbers if kind in kinds else ():
            link, address = blocks.links[number], addresses[number]
            at = blocks.offsets[link.start]
            for canonical, is_explicit in in_address(kind, address):
                yield Sighting(
                    kind, canonical, "link", is_explicit, document, link, at, at, None, "href", address
                )


def link_to(kind: IdType, identifier: str, document: Document) -> Sighting | None:
    """One link that holds an identifier, found without the blocks."""
    for node in document.with_text_in("a", "href", identifier):
        address = node.attrs.get("href") or ""
        if (is_explicit := dict(in_address(kind, address)).get(identifier)) is not None:
            return Sighting(kind, identifier, "link", is_explicit, document, key="href", value=address)
    return None


def in_meta(gate: Gate, kinds: Collection[IdType], document: Document) -> Iterator[Sighting]:
    tags = [*document.meta, ("title", document.title), ("canonical", document.own_address)]
    tags = [(name, value) for name, value in tags if name != "citation_reference" and "image" not in name]
    for kind, numbers in gate.holding([f'"{name}" {value}' for name, value in tags]).items():
        for name, value in (tags[number] for number in numbers if kind in kinds):
            for canonical, is_explicit in in_value(kind, name, value, is_label(kind, name)):
                yield Sighting(kind, canonical, "meta", is_explicit, document, key=name, value=value)


def attribute_values(
    document: Document, names: Collection[str] | None
) -> Iterator[tuple[LexborNode, str, str]]:
    """Each element's attributes among `names` that may say something, with the key that stands for each."""
    if names is not None:
        names = {_HELD_BY.get(name, name) for name in names}
        names = sorted(names - _INERT)
    for node in document.with_attributes(names):
        attributes = node.attributes
        for name in attributes if names is None else names:
            value = attributes.get(name)
            if not value or len(value) < 6 or name in _INERT:
                continue
            if not (name in _READ or name.startswith("data-") or value[0] in "{[" or value.isdigit()):
                continue
            if name == "content" and "itemprop" not in attributes and node.tag == "meta":
                continue  # A meta tag, which has no place in the text.
            if name in _KEYS_OF:
                name = '" "'.join([attributes.get(each) or "" for each in _KEYS_OF[name]])
            elif (name, node.tag) in _READ_ELSEWHERE_OR_EXAMPLE:
                continue
            yield node, name, value


def in_attributes(
    gate: Gate, kinds: Collection[IdType], document: Document, attributes: list[tuple[LexborNode, str, str]]
) -> Iterator[Sighting]:
    blocks = document.blocks
    for kind, numbers in gate.holding([f'"{name}" {value}' for _, name, value in attributes]).items():
        for node, name, value in (attributes[number] for number in numbers if kind in kinds):
            is_file = name in ("src", "href") or value.partition("?")[0].lower().endswith(_PICTURES)
            if is_file and not value.startswith("mailto:"):
                # A cover is named after its number. Any other identifier has no clear end in a file's name.
                found = [each for each in in_address(kind, value) if each[0].isdigit()]
            else:
                found = list(in_value(kind, name, value, is_label(kind, name)))
            for canonical, is_explicit in found:
                element, part = blocks.place_of(node)
                at = blocks.offsets[part]
                where: Where = "image" if element.tag == "img" else "attribute"
                yield Sighting(
                    kind, canonical, where, is_explicit, document, element, at, at, None, name, value, node
                )
