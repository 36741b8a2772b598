"""From one page to its row of the articles table."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from ibex.articles.content import Content
from ibex.articles.fields.authors import author_choices, cited_authors, is_plainly_author, pick_authors
from ibex.articles.fields.keywords import keywords_of
from ibex.articles.fields.published import date_of
from ibex.articles.fields.title import title_of
from ibex.articles.models import Models, load_models
from ibex.articles.page_types import KIND_OF_TYPE
from ibex.articles.reading import Reading
from ibex.errors import UsageError
from ibex.support.cycle_collector import rare_collections
from ibex.userfiles import FilePath
from ibex.web import Page
from ibex.web.languages import page_language

Fields = Mapping[str, Any] | None
AUTHOR_THRESHOLD = 0.12
# By page type: the chance of being an article after all, from which it gets authors and a date.
_LEAST_ARTICLE_CHANCE = {
    "listing": 0.3,
    "collection": 0.3,
    "product": 0.1,
    "service": 0.1,
    "other": 0.1,
    "error": 2,
}
_PLAIN_ARTICLE = 0.99


class Extractor:
    """Finds the type, main content, title, authors, date and keywords of pages.

    Authors are given when the chance that the likeliest is right reaches `author_prob_threshold`.
    The `meta_postprocess` callbacks get the HTML; then the `postprocess` callbacks get the HTML and the
    result so far. Each returns fields to add. They run in order, and fill only fields that are still empty.
    `model` is a file from `ibex.articles.train`. `markdown` adds the content as Markdown.
    """

    def __init__(
        self,
        author_prob_threshold: float = AUTHOR_THRESHOLD,
        meta_postprocess: Sequence[Callable[[str], Fields]] = (),
        postprocess: Sequence[Callable[[str, dict[str, Any]], Fields]] = (),
        model: FilePath | Models | None = None,
        markdown: bool = False,
    ) -> None:
        if not 0 <= author_prob_threshold <= 1:
            raise UsageError(f"author_prob_threshold must be from 0 to 1, not {author_prob_threshold}")
        self.author_prob_threshold = author_prob_threshold
        self.meta_postprocess = _callbacks("meta_postprocess", meta_postprocess)
        self.postprocess = _callbacks("postprocess", postprocess)
        self.markdown = markdown
        self.models = model if isinstance(model, Models) else load_models(model)

    def extract(self, html: str | bytes, url: str | None = None) -> dict[str, Any]:
        """The columns of the articles table, and what callbacks add. Bytes are decoded as in a browser."""
        if not isinstance(html, str | bytes):
            raise TypeError(f"html must be text or bytes, not {type(html).__name__}")
        with rare_collections():  # Until the page is freed, or the collector would visit all its elements.
            return self.extract_page(
                Page.from_text(html, url or "") if isinstance(html, str) else Page(url or "", html)
            )

    def extract_page(self, page: Page) -> dict[str, Any]:
        result = self._fields(page)
        for from_html in self.meta_postprocess:
            _fill(result, from_html(page.text))
        for from_result in self.postprocess:
            _fill(result, from_result(page.text, deepcopy(result)))
        return result

    def title(self, page: Page) -> str | None:
        title = title_of(Content(Reading(page), self.models).located, self.models.title)
        return title and _tidy(title)

    def type_and_content(self, page: Page) -> tuple[str, str]:
        """Quicker than all fields."""
        content = Content(Reading(page), self.models)
        return content.page_type, _tidy(content.text())

    def _fields(self, page: Page) -> dict[str, Any]:
        content = Content(Reading(page), self.models)
        located, text, page_type = content.located, _tidy(content.text()), content.page_type
        title, kind = title_of(located, self.models.title), KIND_OF_TYPE.get(page_type, "other")
        authors, confidence = self._authors(content)
        date, is_update = None, False
        if authors or _may_be_signed(content):
            is_plain_article = content.article_chance > _PLAIN_ARTICLE
            date, is_update = date_of(located, self.models.date, bool(authors), is_plain_article)
        return {
            "url": located.reading.declared.url or None,
            "title": title and _tidy(title),
            "authors": [_tidy(name) for name in authors],
            "author_confidence": confidence,
            "date": date,
            "date_is_update": is_update,
            "keywords": [_tidy(keyword) for keyword in keywords_of(located)],
            "content": text,
            "is_article": page_type == "article",
            "kind": kind,
            "page_type": page_type,
            "language": page_language(title or "", text, page.document.declared_language),
            **({"markdown": content.markdown()} if self.markdown else {}),
        }

    def _authors(self, content: Content) -> tuple[list[str], float | None]:
        if cited := cited_authors(content.located):
            return cited, 1.0
        ranked = (
            author_choices(content.located).ranked(self.models.authors) if _may_be_signed(content) else []
        )
        if content.page_type == "documentation":  # It names many people and things, and seldom its author.
            ranked = [(chance, each) for chance, each in ranked if is_plainly_author(each)]
        return pick_authors(content.located, ranked, self.author_prob_threshold)


def _may_be_signed(content: Content) -> bool:
    """The names and dates on a listing are those of other pages, and on a shop's page those of reviews."""
    return content.article_chance >= _LEAST_ARTICLE_CHANCE.get(content.page_type, 0)


def _tidy(text: str) -> str:
    """One spelling for each word: composed accents, and no soft hyphens."""
    return unicodedata.normalize("NFC", text.replace("\xad", ""))


def _callbacks(name: str, given: Sequence[Callable[..., Fields]]) -> list[Callable[..., Fields]]:
    if not isinstance(given, Sequence) or not all(map(callable, given)):
        raise TypeError(f"{name} must be a list of functions")
    return list(given)


def _fill(result: dict[str, Any], fields: Fields) -> None:
    if not isinstance(fields, Mapping | None):
        raise TypeError(f"a callback must return a dictionary of fields or None, not {type(fields).__name__}")
    for name, value in (fields or {}).items():
        earlier = result.get(name)
        if earlier is None or (isinstance(earlier, str | list) and not earlier):
            result[name] = value
