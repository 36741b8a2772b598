"""One parsed page. Each view of it is made on first use."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode
from stringzilla import contains

from ibex.errors import PageRefused
from ibex.web.model.blocks import Blocks
from ibex.web.model.items import Item, items_in, resolve_references
from ibex.web.model.lenient_json import parse_json
from ibex.web.model.microdata import read_microdata
from ibex.web.model.parsing import parse
from ibex.web.model.scripts import add_field, read_script
from ibex.web.model.tables import Tables
from ibex.web.text import squeeze
from ibex.web.tree import MAX_TEXT, TOO_MUCH_TEXT

_SCOPES = (b"itemscope", b"itemScope", b"ITEMSCOPE", b"typeof=")
_SCRIPT = re.compile(r"<script[^>]*+>(.*?)</script>", re.DOTALL)  # As lexbor writes one.
_META_NAMES = ("name", "property", "itemprop", "http-equiv")
_SELECTORS_AT_ONCE = 50


class Document:
    def __init__(self, html: bytes, data: Any = None) -> None:
        """`data` is the content of a JSON or XML document, which has no HTML."""
        self.source, self._data = html, data
        self._root = parse(html)

    @cached_property
    def blocks(self) -> Blocks:
        blocks = Blocks(self._root)
        if len(blocks.text) > MAX_TEXT:
            raise PageRefused(TOO_MUCH_TEXT)
        return blocks

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.blocks)

    def _nodes(self, tag: str) -> list[LexborNode]:
        return self.blocks.data[tag]

    @cached_property
    def title(self) -> str:
        return next((squeeze(node.text()) for node in self._nodes("title")), "")

    @cached_property
    def meta(self) -> list[tuple[str, str]]:
        """Each lower-case name of each meta tag, with its content, in the page's order."""
        tags = []
        for node in self._nodes("meta"):
            given = node.attributes
            if content := given.get("content"):
                names = [name.strip().lower() for key in _META_NAMES if (name := given.get(key))]
                tags += [(name, content) for name in (names if len(names) == 1 else dict.fromkeys(names))]
        return tags

    @cached_property
    def first_meta(self) -> dict[str, str]:
        return dict(reversed(self.meta))

    @cached_property
    def own_address(self) -> str:
        """Where the page says that it stands, which a mirror or a saved copy keeps."""
        for node in self._nodes("link"):
            if node.attrs.get("rel") == "canonical" and (address := node.attrs.get("href")):
                return address
        return self.first_meta.get("og:url") or self.base_address

    @cached_property
    def base_address(self) -> str:
        """What its links are relative to, if it says so. It may be relative itself."""
        return next((address for node in self._nodes("base") if (address := node.attrs.get("href"))), "")

    @cached_property
    def declared_language(self) -> str:
        """In lower case, as in "en-gb". Templates often declare one that the text is not in."""
        declared = self._root.attrs.get("lang") or self.first_meta.get("og:locale", "")
        return declared.strip().lower().replace("_", "-")

    @cached_property
    def linked_data(self) -> list[Item]:
        """The items of JSON-LD alone, which cost far less to read than all."""
        linked: list[Item] = []
        for node in self._nodes("script"):
            if _is_json_ld(node):
                code = node.text()
                linked += items_in(parse_json(code) or read_script(code), "json-ld")
        return resolve_references(linked)

    @cached_property
    def items(self) -> list[Item]:
        """What JSON-LD, microdata, RDFa and citation tags state, or all that a data document holds."""
        items = self.linked_data.copy()
        if any(contains(self.source, word) for word in _SCOPES):
            items += items_in(read_microdata(self._root), "microdata")
        items += [_cited(content) for name, content in self.meta if name == "citation_reference"]
        return items if self._data is None else items + items_in(self._data, "script")

    def scripts(self) -> Iterator[str]:
        """The code of the other scripts. Some hold HTML instead, as does <noframes>.

        They are large, so a caller chooses which to read.
        """
        for node in self._nodes("script") + self._nodes("noframes"):
            if (code := node.first_child) is not None and not _is_json_ld(node):
                yield code.text_content or ""
        for node in self._nodes("template"):  # Its content is no part of the tree.
            yield from _SCRIPT.findall(node.html or "")

    def select(self, css: str) -> list[LexborNode]:
        """For elements that the blocks leave out, such as frames."""
        return self._root.css(css)

    def with_attributes(self, names: Collection[str] | None) -> list[LexborNode]:
        """The elements, seen or not, that have any of some attributes. None stands for all elements.

        A link is not chosen for its address alone, as the blocks have the links.
        """
        if names is None or len(names) > _SELECTORS_AT_ONCE:
            return [node for node in self._root.traverse() if node.is_element_node]
        selectors = ",".join(f"[{_escaped(name)}]" + ":not(a)" * (name == "href") for name in names)
        return self._root.css(f":is({selectors})") if names else []

    def with_text_in(self, tag: str, attribute: str, text: str) -> list[LexborNode]:
        """The elements, outside of drawings, whose attribute holds a text in any letter case."""
        return self._root.css(f'{tag}[{attribute}*="{_escaped(text)}" i]:not(svg *)')


def _escaped(text: str) -> str:
    return re.sub(r"[^\w-]", r"\\\g<0>", text)


def _is_json_ld(script: LexborNode) -> bool:
    return "ld+json" in (script.attrs.get("type") or "").lower()


def _cited(reference: str) -> Item:
    """A `citation_reference` is plain text, or fields as in "citation_title=...; citation_doi=..."."""
    fields: dict[str, Any] = {}
    first, *named = reference.split("citation_")
    for field in named:
        key, _, value = field.partition("=")
        add_field(fields, key, value.strip(" ;\n"))
    return Item(fields | {"text": first}, "meta", key="citation")
