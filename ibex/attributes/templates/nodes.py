"""A page as a list of text nodes, each with its place in the tree. All later steps read only this."""

from dataclasses import dataclass
from functools import cached_property

import orjson

H1, HEADING, LINK, BOLD, STRUCK, CHROME, HEADER_CELL, TITLE, MARKUP = (1 << bit for bit in range(9))

# What lies between a node and the one before it. Other gaps are inline punctuation, such as ", ".
NEW_LINE = "\r"


@dataclass
class PageNodes:
    """Node 0 is the page's title, perhaps empty. Stated markup follows the body, as label and value nodes."""

    url: str
    texts: list[str]
    gaps: list[str]
    place_of: list[int]  # For each node, an index into `places`.
    places: list[str]  # Each is "flags, skeleton, neighbourhood", joined by tabs.

    def pack(self) -> bytes:
        return orjson.dumps([self.texts, self.gaps, self.place_of, self.places])

    @cached_property
    def neighbourhoods(self) -> list[str]:
        """For each place, its two nearest named elements and the tags below them: "div.item p.by a"."""
        return [place[place.rindex("\t") + 1 :] for place in self.places]

    @cached_property
    def skeletons(self) -> list[str]:
        """For each place, a digest of the tags from the root down. It holds where class names vary."""
        return [place.split("\t")[1] for place in self.places]

    @cached_property
    def place_flags(self) -> list[int]:
        return [int(place[: place.index("\t")]) for place in self.places]
