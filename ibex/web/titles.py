"""A page's title without the name of its site."""

import re
from functools import lru_cache

from ibex.web.domains import host_of
from ibex.web.text import letters, squeeze

# Captured, so that the parts can be joined again as they were. The look ahead is only for speed.
TITLE_SEPARATOR = re.compile(
    r"(?=[\s|｜:_-])(\s*[|｜]\s*|\s[-–—·•»›>/~]{1,2}\s|\s?::\s?|\s?:\s|\s[@]\s|(?<=[^\x00-\u2fff])[-_])"
)


@lru_cache(maxsize=4)  # A page's title and headlines are often the same text.
def title_parts(title: str) -> tuple[str, ...]:
    """The parts at even places, and what separates them at odd ones."""
    return tuple(TITLE_SEPARATOR.split(title))


@lru_cache(maxsize=1)  # A page asks many times in a row.
def _spellings(url: str, site_name: str | None) -> tuple[set[str], list[str]]:
    labels = [letters(label) for label in host_of(url).removeprefix("www.").split(".")]
    whole = "".join(labels)
    spellings = {"", letters(site_name or ""), whole, f"www{whole}", "".join(labels[-2:])}
    return spellings, [label for label in labels[:-1] if len(label) > 2]


def is_site_name(text: str, url: str, site_name: str | None = None) -> bool:
    """Whether the text is the declared name of the site, or spells its host."""
    key = letters(text)
    spellings, labels = _spellings(url, site_name)
    if key in spellings:
        return True
    for label in labels:
        if key == label or (len(label) > 4 and label in key and len(key) <= len(label) + 6):
            return True
    return False


def without_site_name(title: str, url: str, site_name: str | None = None) -> str:
    """Drop the site's name from either end of a title. A title that is nothing else stays."""
    parts = title_parts(squeeze(title))
    for start in range(len(parts) - 1, max(1, len(parts) - 8), -2):
        if is_site_name("".join(parts[start:]), url, site_name):
            parts = parts[: start - 1]
            break
    if len(parts) > 1 and is_site_name(parts[0], url, site_name):
        parts = parts[2:]
    return "".join(parts)
