"""A page's title without the name of its site."""

import re

from ibex.web.domains import host_of
from ibex.web.text import letters, squeeze

# Captured, so that the parts can be joined again as they were.
TITLE_SEPARATOR = re.compile(
    r"(\s*[|｜]\s*|\s[-–—·•»›>/~]{1,2}\s|\s?::\s?|\s?:\s|\s[@]\s|(?<=[^\x00-\u2fff])[-_])"
)


def is_site_name(text: str, url: str, site_name: str | None = None) -> bool:
    """Whether the text is the declared name of the site, or spells its host."""
    key = letters(text)
    if not key or key == letters(site_name or ""):
        return True
    labels = [letters(label) for label in host_of(url).removeprefix("www.").split(".")]
    if key in ("".join(labels), "www" + "".join(labels), "".join(labels[-2:])):
        return True
    return any(
        len(label) > 2 and (key == label or (len(label) > 4 and label in key and len(key) <= len(label) + 6))
        for label in labels[:-1]
    )


def without_site_name(title: str, url: str, site_name: str | None = None) -> str:
    """Drop the site's name from either end of a title. A title that is nothing else stays."""
    parts = TITLE_SEPARATOR.split(squeeze(title))
    for start in range(2, len(parts), 2):
        if is_site_name("".join(parts[start:]), url, site_name):
            parts = parts[: start - 1]
            break
    if len(parts) > 1 and is_site_name(parts[0], url, site_name):
        parts = parts[2:]
    return "".join(parts)
