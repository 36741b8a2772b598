"""Keywords: the tags that the article shows, and those in its markup."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ibex.articles.reading import Located

_META = ("article:tag", "keywords", "news_keywords", "citation_keywords", "dc.subject", "parsely-tags")
_SEPARATOR = re.compile(r"[,;|，、；،]")
_TAG_ADDRESS = re.compile(
    r"/(?:tags?|tagged|schlagwort|etiqueta|mot-cle|search/label)/[^/]|[?&]tag=[\w%+-]+$"
)
_MAX_LENGTH = 60
_MAX_KEYWORDS = 50
_NEAR = 12  # Blocks from the article's start or end.


def keywords_of(page: Located) -> list[str]:
    declared = page.reading.declared
    lists = [*declared.in_items(declared.articles[:1], "keywords"), *declared.in_meta(*_META)]
    found: dict[str, str] = {}
    for keyword in (
        *islice(_shown(page), _MAX_KEYWORDS),
        *(part for listed in lists for part in _SEPARATOR.split(listed)),
    ):
        keyword = keyword.strip(" #,")
        if 0 < len(keyword) <= _MAX_LENGTH:
            found.setdefault(keyword.casefold(), keyword)
    return list(found.values())[:_MAX_KEYWORDS]


def _shown(page: Located) -> Iterator[str]:
    """Tag links beside the article. Those of a tag cloud or a teaser are not its own."""
    reading, (first, last) = page.reading, page.span
    near = range(page.top - 4, first + 1), range(last, last + _NEAR + 1)
    for element, address in chain(*map(reading.measures.links_in, near)):
        if _TAG_ADDRESS.search(address) or element.get("rel") == "tag":
            block = reading.measures.block_of(element)
            in_sentence = reading.measures.linked[block] < 0.3 and page.chances[block] > 0.5
            elsewhere = any(reading.is_within(block, hint) for hint in ("side", "<aside>", "related", "menu"))
            if not in_sentence and not elsewhere and "cloud" not in element.get("class"):
                yield reading.document.blocks.text_of(element)
