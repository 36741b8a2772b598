"""Free teaching: what markup calls a title, a product or a person, and what menus and prose are made of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from ibex.entities.names import tokens as t
from ibex.entities.names.lexicon import BITS, KINDS, Lexicon, buckets, phrase_buckets
from ibex.entities.names.stated import names_of, title_in_query
from ibex.entities.names.tokens import Tokens
from ibex.web import Page
from ibex.web.lexicon import word_list
from ibex.web.model import Document
from scripts.training.names.corpus import FOLDS, fold_of, site_of, unparsed
from scripts.training.names.phrases import listed_phrases

_KIND_OF_TYPE = {
    "Product": "product",
    "Book": "book",
    "ScholarlyArticle": "paper",
    "Person": "person",
    "Organization": "organisation",
    "Business": "organisation",
    "WebSite": "organisation",
    "Periodical": "source",
}
_KIND_OF_FIELD = {"title": "paper", "journal_title": "source", "author": "person"}
_KIND_OF_TAG = {
    "citation_title": "paper",
    "citation_author": "person",
    "citation_journal_title": "source",
    "citation_journal_abbrev": "source",
    "citation_publisher": "source",
    "og:site_name": "organisation",
}
_BUTTON = re.compile("btn|button")
_NO_NAMES = ("button", "label", "variant", "organisation", "source", "place")
_LISTED = 3  # As on so many sites.
_PAGES_A_SITE = 2  # Whose lines are read.
_MOST_COUNTS = 6  # That one site's names add to a word. Its lines add one.
_LONGEST_LABEL, _SHORT, _PROSE = 20, 60, 120

Texts = dict[str, set[str]]  # By kind.


class SiteTexts:
    def __init__(self, pages: Iterable[Page], names: Iterable[tuple[str, str, str]]) -> None:
        """`names` are those that labels give, each with its page's URL and its kind."""
        self.by_site: dict[str, Texts] = defaultdict(partial(defaultdict, set))
        read: dict[str, int] = defaultdict(int)
        for page in unparsed(pages):
            site = site_of(page.url)
            read[site] += 1
            found = [*_stated(page.document), *(_lines(page.document) if read[site] <= _PAGES_A_SITE else ())]
            for kind, text in found:
                self.by_site[site][kind].add(text)
        for url, kind, name in names:
            self.by_site[site_of(url)][kind].add(name)
        self._words = np.zeros((FOLDS, 1 << BITS, len(KINDS)), np.int16)
        self._phrases = np.zeros((FOLDS, 1 << BITS), np.int16)
        for site, texts in self.by_site.items():
            self._count(fold_of(site), texts)
        self._listed = np.zeros((1 << BITS, len(KINDS)), np.int16)
        for kind, words in (
            ("person", word_list("given") | word_list("family")),
            ("lower_case", word_list("common")),
        ):
            self._listed[_buckets_of(Tokens(sorted(words)), kind), KINDS.index(kind)] = 2
        self._listed_phrases = np.zeros(1 << BITS, np.int16)
        for kind, phrases in listed_phrases().items():
            tokens = Tokens(sorted(phrases))
            np.add.at(self._listed[:, KINDS.index(kind)], _buckets_of(tokens, kind), 2)
            if kind in _NO_NAMES:
                self._listed_phrases[phrase_buckets(tokens.text_hashes())] = _LISTED

    def _count(self, fold: int, texts: Texts) -> None:
        for kind, each in texts.items():
            tokens = Tokens(sorted(each))
            if kind == "line":
                self._phrases[fold, phrase_buckets(tokens.text_hashes())] += 1
            elif kind in KINDS:
                found, counts = np.unique(_buckets_of(tokens, kind), return_counts=True)
                most = 1 if kind in ("menu", "button", "label", "variant", "lower_case") else _MOST_COUNTS
                self._words[fold, found, KINDS.index(kind)] += np.minimum(counts, most).astype(np.int16)

    def lexicon(self, without: Iterable[int] = ()) -> Lexicon:
        """From the sites of all other folds."""
        folds = sorted(set(range(FOLDS)) - set(without))
        return Lexicon.of_counts(
            self._words[folds].sum(axis=0) + self._listed,
            self._phrases[folds].sum(axis=0) + self._listed_phrases,
        )

    def pool(self, fold: int, kind: str) -> list[str]:
        sites = [texts for site, texts in self.by_site.items() if fold_of(site) == fold]
        most = 400 if kind in ("book", "paper") else 8
        return sorted({text for texts in sites for text in sorted(texts.get(kind, ()))[:most]})


def _buckets_of(tokens: Tokens, kind: str) -> np.ndarray:
    words = (tokens.first_flags & t.LOWER) > 0 if kind == "lower_case" else ~tokens.is_edge
    return buckets(np.concatenate([tokens.hashes[words], tokens.endings()[words]]))


def _stated(document: Document) -> Iterator[tuple[str, str]]:
    yield from ((_KIND_OF_TAG[name], value) for name, value in document.meta if name in _KIND_OF_TAG)
    if "product" in document.first_meta.get("og:type", ""):
        yield "product", document.first_meta.get("og:title", "")
    for link in document.blocks.links:
        if "scholar" in (address := link.get("href")) and (title := title_in_query(address, "paper")):
            yield "paper", title
    for item in document.items:
        if item.syntax == "meta":
            yield from ((kind, item.text(key)) for key, kind in _KIND_OF_FIELD.items() if item.text(key))
        elif kind := next((kind for name, kind in _KIND_OF_TYPE.items() if name in item.type), None):
            yield from ((kind, name) for name in names_of(item)[:1])
            yield from (("variant", item.text(key)) for key in ("color", "size") if item.text(key))


def _lines(document: Document) -> Iterator[tuple[str, str]]:
    blocks = document.blocks
    for number in range(min(len(blocks), 1500)):
        line = blocks.line(number)
        if len(line) > _PROSE:
            yield "lower_case", line[:1000]
        elif len(line) < _SHORT:
            yield "line", line
            box = blocks.box(number)
            if box.tag == "button":
                yield "button", line
            elif box.tag == "option":
                yield "variant", line
            elif blocks.is_menu(box):
                yield "menu", line
            elif box.is_heading:
                yield "heading", line
            elif box.tag in ("th", "dt") or 1 < line.find(":") < _LONGEST_LABEL:
                yield "label", line.partition(":")[0]
    targets = defaultdict(set)
    for link in blocks.links[:1000]:
        if len(text := blocks.text_of(link, 4) or link.get("title")) < _SHORT:
            yield "line", text
            targets[text].add(link.get("href"))
            if _BUTTON.search(link.get("class")):
                yield "button", text
    # Words that lead to several places call to an action, and name nothing.
    yield from (("button", text) for text, addresses in targets.items() if len(addresses) > 2)
