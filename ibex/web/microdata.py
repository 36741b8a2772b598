"""Microdata and RDFa, read into the shape of JSON-LD."""

import re

from lxml import etree

from ibex.web.jsonld import Item
from ibex.web.text import text_of
from ibex.web.tree import Element

_MARKED = etree.XPath("//*[@itemprop or @itemscope or @property or @typeof]")
_VOCABULARY = re.compile(r".*[/#:]")
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value"}


def is_scope(element: Element) -> bool:
    return element.get("itemscope") is not None or element.get("typeof") is not None


def scope_of(element: Element) -> Element | None:
    """The item that an element's property belongs to."""
    return next(filter(is_scope, element.iterancestors()), None)


def properties_of(element: Element) -> list[str]:
    """Its property names, without their vocabulary."""
    names = element.get("itemprop") or element.get("property") or ""
    return [_VOCABULARY.sub("", name) for name in names.split()]


def value_of(element: Element, name: str) -> str:
    content = element.get("content")
    if content is not None:
        return content
    # By the standard a link's value is its address, but pages mean its text when they call it a name.
    if element.tag == "a" and name in ("name", "headline", "author", "brand", "publisher", "creator"):
        return text_of(element)
    return element.get(_VALUE_ATTRIBUTES.get(str(element.tag), "value")) or text_of(element)


def microdata(tree: Element) -> list[Item]:
    """The top-level items. A property that occurs twice becomes a list."""
    top: list[Item] = []
    by_scope: dict[Element | None, Item] = {}
    for element in _MARKED(tree):
        owner, names = by_scope.get(scope_of(element)), properties_of(element)
        item = None
        if is_scope(element):
            kind = element.get("itemtype") or element.get("typeof") or ""
            item = by_scope[element] = {"@type": _VOCABULARY.sub("", kind.strip().rstrip("/"))}
            if owner is None or not names:
                top.append(item)
        if owner is None:
            continue
        for name in names:
            value = item or value_of(element, name)
            if name not in owner:
                owner[name] = value
            elif isinstance(owner[name], list):
                owner[name].append(value)
            else:
                owner[name] = [owner[name], value]
    return top
