"""Microdata and RDFa, read into the shape of JSON-LD."""

from typing import Any

from selectolax.lexbor import LexborNode

from ibex.web.model.blocks import text_of
from ibex.web.model.items import local_name
from ibex.web.model.scripts import add_field

_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime"}
# By the standard a link's value is its address, but pages mean its text when they call it a name.
_NAMES = frozenset({"name", "headline", "author", "brand", "publisher", "creator"})
# The blocks hold these already, and they may be nested in each other without end.
_LONG_TEXTS = frozenset(
    {"articleBody", "description", "text", "reviewBody", "mainContentOfPage", "mainEntity"}
)
_MOST_LEVELS = 60  # Between a property and its item.


class LongText(str):
    """Empty, as few callers need it. `text_of(its.node)` gives the text."""

    node: LexborNode


def read_microdata(root: LexborNode) -> list[dict[str, Any]]:
    """The top-level items."""
    top: list[dict[str, Any]] = []
    scopes: dict[int, dict[str, Any] | None] = {}
    for node in root.css(":is([itemprop],[itemscope],[property],[typeof])"):
        attributes = node.attributes
        names = (attributes.get("itemprop") or attributes.get("property") or "").split()
        owner, item = _scope_around(node, scopes) if names else None, None
        if "itemscope" in attributes or "typeof" in attributes:
            item = scopes[node.mem_id] = {
                "@type": attributes.get("itemtype") or attributes.get("typeof") or ""
            }
            if owner is None:
                top.append(item)
        if owner is not None:
            for name in map(local_name, names):
                add_field(owner, name, item or _value(node, attributes, name))
    return top


def _scope_around(node: LexborNode, scopes: dict[int, dict[str, Any] | None]) -> dict[str, Any] | None:
    passed, parent = list[int](), node.parent
    while parent is not None and parent.mem_id not in scopes and len(passed) < _MOST_LEVELS:
        passed.append(parent.mem_id)
        parent = parent.parent
    scope = None if parent is None else scopes.get(parent.mem_id)
    scopes.update(dict.fromkeys(passed, scope))
    return scope


def _value(node: LexborNode, attributes: dict[str, str | None], name: str) -> str:
    if (content := attributes.get("content")) is not None:
        return content
    stated = None if name in _NAMES else attributes.get(_VALUE_ATTRIBUTES.get(node.tag or "", "value"))
    if stated or name not in _LONG_TEXTS:
        return stated or text_of(node)
    unread = LongText()
    unread.node = node
    return unread
