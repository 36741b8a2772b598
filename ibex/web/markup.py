"""What a page declares about itself, in any syntax."""

from collections.abc import Iterator
from typing import Any

from ibex.web.jsonld import Item, json_ld
from ibex.web.microdata import microdata
from ibex.web.tree import Element


def items(tree: Element) -> list[Item]:
    """The top-level items of JSON-LD, microdata and RDFa."""
    return json_ld(tree) + microdata(tree)


def walk_items(value: Any) -> Iterator[Item]:
    """Every item in a value, at any depth, in the page's order."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            yield value
            stack += reversed(value.values())
        elif isinstance(value, list):
            stack += reversed(value)


def meta_tags(tree: Element) -> dict[str, list[str]]:
    """The contents of the meta tags, by lower-case name."""
    tags: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        content = meta.get("content", "").strip()
        if content:
            for name in {meta.get(key, "").strip().lower() for key in ("name", "property", "itemprop")} - {
                ""
            }:
                tags.setdefault(name, []).append(content)
    return tags
