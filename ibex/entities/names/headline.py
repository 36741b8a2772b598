"""What a page calls itself, and what kind of page it says it is."""

from collections.abc import Collection
from functools import cached_property

from ibex.entities.names.cleaning import BY_AUTHOR
from ibex.entities.names.clues import Clue
from ibex.entities.names.passages import (
    BLANK,
    CUT,
    HEADING,
    NOWHERE,
    PAGE_PATH,
    SITE,
    TITLE,
    Offered,
    Passage,
)
from ibex.entities.names.stated import names_of, words_of_path
from ibex.entities.names.surroundings import without_label
from ibex.ids import IdType
from ibex.web import Page, host_of, letters, registrable_domain
from ibex.web.lexicon import plain
from ibex.web.titles import title_parts, without_site_name

_CITATION_TITLES = ("citation_title", "dc.title", "dcterms.title", "bepress_citation_title", "eprints.title")
# A chapter's or a conference paper's page holds the ISBN of the volume.
_VOLUME_TITLES = tuple(
    f"citation_{name}"
    for name in ("inbook_title", "book_title", "conference_title", "conference", "series_title")
)
_THINGS = ("Product", "Book", "Chemical", "Dataset", "ScholarlyArticle", "SoftwareSourceCode")
_LONGEST = 400
_FRONT_MATTER = 60  # Lines.


class Headline:
    def __init__(self, page: Page, kinds: Collection[IdType]) -> None:
        document = page.document
        meta, blocks = document.first_meta, document.blocks
        self.h1s = blocks.h1s
        self._front_matter_end = _FRONT_MATTER + (blocks.block_of(self.h1s[0].start) if self.h1s else 0)
        self.sites = tuple({page.domain, registrable_domain(document.own_address)} - {""})
        self.title = document.title[:_LONGEST]
        self.volume_titles = [meta[name][:_LONGEST] for name in _VOLUME_TITLES if name in meta]
        top = [item for item in document.items if item.parent is None or item.key == "mainEntity"]
        stated = " ".join([meta.get("og:type", "").title(), *(item.type for item in top[:30])])
        self.is_product, self.is_article = (
            "Product" in stated or "Book" in stated,
            "Article" in stated or "Post" in stated,
        )
        self.is_paper = "citation_title" in meta or "Scholarly" in stated
        self._page, self._kinds, self._top = page, kinds, top
        self._headings = [blocks.text_of(each, 30)[:_LONGEST] for each in self.h1s]
        host = host_of(document.own_address) or host_of(page.url)
        compared = {
            TITLE: f"{self.title} {meta.get('og:title', '')[:_LONGEST]}",
            HEADING: " ".join(self._headings),
            PAGE_PATH: words_of_path(document.own_address) or words_of_path(page.url),
            SITE: f"{meta.get('og:site_name', '')[:_LONGEST]} {host}",
        }
        self.references: list[Passage] = [[text, 0, kind, NOWHERE, ""] for kind, text in compared.items()]

    @cached_property
    def offered(self) -> Offered:
        """Most pages have only people's addresses, and never need these."""
        document, kinds, offered = self._page.document, self._kinds, Offered()
        meta = document.first_meta
        for name in _CITATION_TITLES:
            offered.add(meta.get(name, "")[:_LONGEST], Clue.citation_title, slot=name)
        for item in [item for item in self._top if any(map(item.type.__contains__, _THINGS))][:2]:
            for name in names_of(item):
                offered.add(name, Clue.main_item, CUT, slot="item")
        for text in self._headings:
            offered.add(text, Clue.h1, CUT, slot="h1")
        shared_title = meta.get("og:title", "")[:_LONGEST]
        offered.add(shared_title, Clue.og_title, CUT, slot="og:title")
        offered.add(self.title, Clue.title, CUT, slot="title")
        for passage in offered.values():
            passage[0] = _without_ids(passage[0], kinds)
        for text in (self.title, shared_title):
            core = _core(_without_ids(text, kinds), document.own_address or self._page.url, meta)
            offered.add(core, Clue.title_core, slot="title")
        return offered

    def spells(self, words: str) -> bool:
        """Whether the page's title, heading or address has at least half of some words."""
        some = [word for word in words.split() if len(word) > 2]
        return 2 * sum([letters(plain(word)) in self._letters for word in some]) >= len(some)

    @cached_property
    def _letters(self) -> str:
        return letters(plain(" ".join([text for text, *_ in self.references])))

    def may_name(self, kind: IdType, is_own: bool, line: int) -> bool:
        """Whether an identifier on some line may take its name from the headline."""
        if kind.thing == "person" or kind.is_journal:
            return False
        # A paper's only PMID or arXiv link is often a cited paper's, where its only DOI would be its own.
        return kind.is_checked or is_own or not self.is_paper or line < self._front_matter_end


def _core(title: str, url: str, meta: dict[str, str]) -> str:
    """A title without the site's name, up to its first separator or author. A colon may be within a name."""
    parts = title_parts(
        without_site_name(title.replace(BLANK, "|").strip("| "), url, meta.get("og:site_name"))
    )
    end = next((at for at in range(1, len(parts), 2) if parts[at].strip() != ":"), len(parts))
    return BY_AUTHOR.sub("", "".join(parts[:end]))


def _without_ids(text: str, kinds: Collection[IdType]) -> str:
    for kind in kinds:
        # Any number in a title, such as a model's, would pass for a PMID.
        for match in [match for _, match in kind.find(text) if kind.is_telling(match)][::-1]:
            text = f"{without_label(kind, text[: match.start()])} {BLANK} {text[match.end() :]}"
    return text
