"""The text that a page holds only as data, for a script to put in place."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from ibex.web.model.document import Document
from ibex.web.model.items import Item, items_in
from ibex.web.model.payloads import react_articles, react_values, unflattened
from ibex.web.model.scripts import read_script
from ibex.web.text import letters, without_tags

_SPAN_KEYS, _SPAN_LISTS = ("text", "value"), ("children", "content")
_IS_HTML = re.compile(r"^\s*<[a-z]|</p>|<br\b")
_TITLE_KEYS = ("title", "headline", "name")
_DATA_ATTRIBUTE = re.compile(rb"""(data-[\w-]++)=["']\s*+[{\[]""")
_HOLDS_DATA = re.compile(r'\s*+[{\[]\s*+["{]')
_SENTENCE = re.compile(r"[^\W\d_]{2}[.!?。！？।](?:\s|$)|[。！？]")
_ASIDE = re.compile("(?i)review|comment|related|recommend|suggest")
_CODE = re.compile(r"[{}]")
_LEAST_PROSE = 80  # Characters.
# Only a quick look, as most scripts are code: a key whose value is a long text.
_HAS_PROSE = re.compile(r':\s?"(?:[^"\\]|\\.){100}')
_SHORTEST_TITLE = 8  # Letters.
_MOST_WRAPPINGS = 2  # JSON is often a string in other JSON.


def embedded_html(document: Document) -> str:
    """The largest body of prose in the data about the page's own subject: one text, or many under one key."""
    titles = [letters(document.title), letters(document.first_meta.get("og:title", ""))]
    titles += [letters(document.blocks.text_of(each)) for each in document.blocks.h1s[:1]]
    # By subject and key, and then by the paragraph that each text belongs to.
    texts: dict[tuple[Item | None, str], dict[Item, str]] = defaultdict(dict)
    subjects: dict[Item, Item | None] = {}
    from_react = react_values(document.scripts())
    for item in chain(_items(document), items_in(from_react, "script")):
        subject = subjects[item] = _subject(item, subjects, titles)
        for key, value in item.fields.items():
            if type(value) is str and (subject or key == "articleBody"):
                paragraphs, paragraph = (
                    texts[subject, key],
                    _paragraph_of(item) if key in _SPAN_KEYS else item,
                )
                paragraphs[paragraph] = paragraphs.get(paragraph, "") + value
    bodies = [dict.fromkeys(paragraphs.values()) for paragraphs in texts.values()]
    bodies += [{f"<div>{each}</div>": None} for each in react_articles(from_react)]
    best = max(bodies, key=lambda body: sum(map(_prose_size, body)), default={})
    return "".join(map(_as_html, best)) if any(map(_prose_size, best)) else ""


def _paragraph_of(span: Item) -> Item:
    """Rich-text editors store a paragraph as a list of spans, of which a link has spans of its own."""
    if span.key not in _SPAN_LISTS or span.parent is None:
        return span
    holder = span.parent
    is_link = any("link" in str(holder.fields.get(key)) for key in ("type", "nodeType"))
    return holder.parent if is_link and holder.parent else holder


def _items(document: Document) -> Iterator[Item]:
    yield from document.linked_data
    names = {name.decode().lower() for name in _DATA_ATTRIBUTE.findall(document.source)}
    attributes = (pair for node in document.with_attributes(names) for pair in node.attributes.items())
    sources = [*document.scripts(), *(value or "" for name, value in attributes if name in names)]
    for _ in range(_MOST_WRAPPINGS):
        holding = (code for code in sources if code.startswith("[") or _HAS_PROSE.search(code))
        items = [item for code in holding for item in items_in(unflattened(read_script(code)), "script")]
        yield from items
        sources = [
            value
            for item in items
            for value in item.fields.values()
            if type(value) is str and _HOLDS_DATA.match(value)
        ]


def _subject(item: Item, subjects: dict[Item, Item | None], titles: list[str]) -> Item | None:
    """The nearest item with the page's title. One with another title is a teaser, with all its parts."""
    if _ASIDE.search(item.key):
        return None
    for key in _TITLE_KEYS:
        if key in item.fields and len(own := letters(item.text(key))) >= _SHORTEST_TITLE:
            if any(own in title and 3 * len(own) > len(title) for title in titles):
                return item
            if key != "name":  # A post bears its writer's name.
                return None
    return subjects.get(item.parent) if item.parent else None


def _prose_size(text: str) -> int:
    if len(text) < _LEAST_PROSE or _HOLDS_DATA.match(text):
        return 0
    plain = without_tags(text.replace("</p>", " "))
    return len(plain) if _SENTENCE.search(plain) and 50 * len(_CODE.findall(plain)) < len(plain) else 0


def _as_html(text: str) -> str:
    if _IS_HTML.search(text):
        return f"<div>{text}</div>"
    lines = html.escape(html.unescape(text)).strip().splitlines()
    return "<p>" + "".join(f"{line}<br>" if line.strip() else "<p>" for line in lines)
