"""One page: its text, tree, markup and address."""

from ibex.web.domains import host_of, registrable_domain
from ibex.web.page import Kind, Page
from ibex.web.text import BLOCK_TAGS, HIDDEN_TAGS, squeeze, text_of
from ibex.web.tree import Element, parse_html

__all__ = [
    "BLOCK_TAGS",
    "HIDDEN_TAGS",
    "Element",
    "Kind",
    "Page",
    "host_of",
    "parse_html",
    "registrable_domain",
    "squeeze",
    "text_of",
]
