"""Name the identifiers of one page, with no archive and no cluster."""

from dataclasses import replace
from functools import cache

from ibex.entities.extraction import named_ids
from ibex.entities.find.finder import Finder
from ibex.entities.names.model import load_model
from ibex.ids import BUILT_IN, load_types
from ibex.web import Page


@cache
def finder(gated=True):
    types = load_types(BUILT_IN).values()
    return Finder([kind if gated else replace(kind, clues=None) for kind in types])


def read(page, gated=True):
    """Each identifier with its likeliest name, or None if no name is more likely than not."""
    page = page if isinstance(page, Page) else Page.from_text(page, "https://site.example/page")
    return {
        identifier: candidates[0].name if candidates and candidates[0].score >= 0 else None
        for _, found in named_ids(page, finder(gated), load_model())
        for identifier, candidates in found.items()
    }
