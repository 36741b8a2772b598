"""What a page's markup says about its article."""

import html
from collections.abc import Iterator
from typing import Any

from ibex.web import host_of, letters, squeeze
from ibex.web.model import Document, Item
from ibex.web.model.items import listed

_POST_TYPES = ("Article", "Posting")
_ARTICLE_TYPES = (*_POST_TYPES, "Report", "Review", "Recipe", "HowTo")
_OTHER_WORKS = ("CreativeWork", "Blog", "Episode", "Question", "Guide", "PressRelease")
_MAX_VALUES = 50


class Declared:
    def __init__(self, document: Document, url: str) -> None:
        self.meta: dict[str, list[str]] = {}
        for name, content in document.meta:
            self.meta.setdefault(name, []).append(content)
        self.url = url or document.own_address
        self.language, self.title = document.declared_language, document.title[:1000]
        typed = [(kind, item) for item in document.linked_data for kind in item.type.split()[:_MAX_VALUES]]
        self.types = {kind for kind, _ in typed}
        self.articles = _of_type(typed, _ARTICLE_TYPES)
        self.other_items = [item for kind, item in typed if kind.endswith(_OTHER_WORKS)][:2]
        self.pages = _of_type(typed, ("Page",))
        site_names = [
            *self.in_meta("og:site_name", "application-name"),
            *self.in_items(_of_type(typed, ("WebSite",)), "name"),
            *self.in_items(self.articles, "publisher"),
        ]
        self.site_names = list(dict.fromkeys(site_names))[:3] or [""]
        host = host_of(self.url).removeprefix("www.")
        self._site_keys = {letters(name) for name in (*self.site_names, host, *host.split(".")[:-1])} - {""}

    def likeness_to_site(self, key: str) -> float:
        """How much of a text's `letters` the site's name is, or the reverse."""
        shared = [sorted((len(key), len(site))) for site in self._site_keys if key in site or site in key]
        return max([short / long for short, long in shared], default=0)

    def in_meta(self, *names: str) -> Iterator[str]:
        for name in names:
            for content in self.meta.get(name, ())[:_MAX_VALUES]:
                yield _plain(content)

    def in_items(self, items: list[Item], *keys: str) -> Iterator[str]:
        """The texts under these keys. An item stands for its name."""
        for value in [value for item in items for key in keys for value in _listed(item.fields.get(key))]:
            for text in _listed(value.get("name") if isinstance(value, dict) else value):
                if isinstance(text, str) and text.strip():
                    yield _plain(text)


def declares_article(document: Document) -> bool:
    meta = document.first_meta
    return (
        meta.get("og:type", "").lower() == "article"
        or "article:published_time" in meta
        or any(item.type.endswith(_POST_TYPES) for item in document.linked_data)
    )


def _plain(text: str) -> str:
    # Templates often escape these values twice, and JSON can hold half a character.
    return squeeze(html.unescape(text[:1000].encode(errors="replace").decode()))


def _listed(value: Any) -> list[Any]:
    return listed(value)[:_MAX_VALUES]


def _of_type(typed: list[tuple[str, Item]], endings: tuple[str, ...]) -> list[Item]:
    """The first two, as later ones are mostly teasers."""
    return list({_identity(item): item for kind, item in typed if kind.endswith(endings)}.values())[:2]


def _identity(item: Item) -> object:
    """References to an item are items too."""
    name = item.fields.get("@id")
    return name if isinstance(name, str) else item
