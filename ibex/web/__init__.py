"""One page: its text, tree, markup and address."""

from ibex.web.domains import host_of, registrable_domain
from ibex.web.jsonld import Item, json_ld, parse_json
from ibex.web.markup import items, meta_tags, walk_items
from ibex.web.microdata import microdata
from ibex.web.page import Kind, Page
from ibex.web.text import BLOCK_TAGS, HIDDEN_TAGS, letters, squeeze, text_of
from ibex.web.tree import Element, parse_html

__all__ = [
    "BLOCK_TAGS",
    "HIDDEN_TAGS",
    "Element",
    "Item",
    "Kind",
    "Page",
    "host_of",
    "items",
    "json_ld",
    "letters",
    "meta_tags",
    "microdata",
    "parse_html",
    "parse_json",
    "registrable_domain",
    "squeeze",
    "text_of",
    "walk_items",
]
