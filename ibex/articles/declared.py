"""What a page's markup says about its article."""

import html
from collections.abc import Iterator
from typing import Any

from ibex.web import Element, Item, host_of, json_ld, letters, meta_tags, squeeze, walk_items

_ARTICLE_TYPES = ("Article", "Posting", "Report", "Review", "Recipe", "HowTo")
_OTHER_WORKS = ("CreativeWork", "Blog", "Episode", "Question", "Guide", "PressRelease")
_MAX_VALUES = 50


class Declared:
    def __init__(self, tree: Element, url: str) -> None:
        self.meta = meta_tags(tree)
        self.url = url or next(self.in_meta("og:url"), "") or _canonical(tree)
        self.language = (tree.get("lang") or next(self.in_meta("og:locale"), "")).lower().replace("_", "-")
        title = _title(tree)
        self.title = "" if title is None else squeeze(title.text or "")[:1000]
        items = list(walk_items(json_ld(tree)))
        typed = [
            (kind, item)
            for item in items
            if "@type" in item
            for kind in _listed(item["@type"])
            if isinstance(kind, str)
        ]
        self.types = {kind for kind, _ in typed}
        self._names = {
            item["@id"]: item for item in items if "name" in item and isinstance(item.get("@id"), str)
        }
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
        """The texts under these keys. An item, or a reference to one, stands for its name."""
        for value in [value for item in items for key in keys if key in item for value in _listed(item[key])]:
            if isinstance(value, dict):
                value = value.get("name") or self._names.get(str(value.get("@id")), {}).get("name")
            for text in _listed(value):
                if isinstance(text, str) and text.strip():
                    yield _plain(text)


def _title(tree: Element) -> Element | None:
    for scope in (*tree.iterchildren("head"), tree):  # The whole tree is slow to search, and seldom needed.
        for node in scope.iter("title"):
            if node.getparent().tag != "svg":  # type: ignore[union-attr]
                return node
    return None


def _canonical(tree: Element) -> str:
    return next((link.get("href", "") for link in tree.iter("link") if link.get("rel") == "canonical"), "")


def _plain(text: str) -> str:
    # Templates often escape these values twice, and JSON can hold half a character.
    return squeeze(html.unescape(text[:1000].encode(errors="replace").decode()))


def _listed(value: Any) -> list[Any]:
    return value[:_MAX_VALUES] if isinstance(value, list) else [value]


def _of_type(typed: list[tuple[str, Item]], endings: tuple[str, ...]) -> list[Item]:
    """The first two, as later ones are mostly teasers."""
    return list({id(item): item for kind, item in typed if kind.endswith(endings)}.values())[:2]
