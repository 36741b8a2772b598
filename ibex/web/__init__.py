"""One page: its text, model and address."""

from ibex.web.domains import host_of, registrable_domain
from ibex.web.page import Kind, Page
from ibex.web.text import BLOCK_TAGS, HIDDEN_TAGS, letters, squeeze

__all__ = [
    "BLOCK_TAGS",
    "HIDDEN_TAGS",
    "Kind",
    "Page",
    "host_of",
    "letters",
    "registrable_domain",
    "squeeze",
]
