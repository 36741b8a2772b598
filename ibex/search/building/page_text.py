"""Which text of a page is indexed."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter

from ibex import articles
from ibex.web import Page
from ibex.web.model import Blocks, Element
from ibex.web.model.blocks import plain_text

_MARGINS = frozenset({"nav", "aside", "footer", "noscript"})
_ITEMS = frozenset({"li", "dt", "dd", "td", "th", "tr", "p"})
_STUB = 200  # Characters. The body of such a page may stand in a script.


def searchable_text(page: Page, extractor: articles.Extractor) -> str:
    """An article's body. On other pages, such as a shop's, people look for what the tables and lists hold."""
    blocks = page.document.blocks
    # Finding a body costs more than all the rest, and nothing that people search for is lost without it.
    found = extractor.type_and_content(page) if articles.declares_article(page.document) else None
    if found and found[0] == "article":
        return found[1]
    text = _outside_menus(blocks) or plain_text(blocks.text)
    if not found and len(text) >= _STUB:
        return text
    page_type, content = found or extractor.type_and_content(page)
    return content if page_type == "article" or len(content) > 2 * len(text) + _STUB else text


def _outside_menus(blocks: Blocks) -> str:
    """A restaurant's menu has the class names of a site's, so from those only the links go."""
    kept, position = list[str](), 0
    for element in sorted(_margins(blocks) + blocks.links, key=attrgetter("start")):
        if element.end <= max(position, element.start):
            continue
        if element.is_box or blocks.is_menu(_list_round(element)):
            kept += blocks.parts[position : element.start]
            kept.append(" ")
            position = element.end
    return plain_text("".join(kept + blocks.parts[position:]))


def _list_round(link: Element) -> Element:
    """Many links share it, and so the cost of judging it."""
    element = link
    while element.parent and (element.tag in _ITEMS or not element.is_box):
        element = element.parent
    return element


def _margins(blocks: Blocks) -> list[Element]:
    """One that holds the main heading or the main part was never closed."""
    found, main_starts = [], []
    for element in blocks.elements:
        tag = element.tag
        if tag in _MARGINS or (tag == "header" and element.parent and element.parent.tag == "body"):
            found.append(element)
        elif tag in ("h1", "main"):
            main_starts.append(element.start)
    return [
        each for each in found if bisect_left(main_starts, each.start) == bisect_left(main_starts, each.end)
    ]
