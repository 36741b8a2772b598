"""The facts that items and meta tags state."""

import re
from functools import lru_cache
from typing import Any

from ibex.entities.facts.labels import field_of
from ibex.entities.facts.record import OF_THE_WORK, Facts, add_missing
from ibex.entities.facts.sources import Sources
from ibex.entities.facts.values import MOST_AUTHORS, agrees_with, value_of
from ibex.entities.names.journals import JOURNAL_TAGS
from ibex.entities.names.stated import CITED_KEY, names_of
from ibex.web import letters
from ibex.web.model import Item
from ibex.web.model.items import items_in, listed
from ibex.web.model.scripts import read_script
from ibex.web.text import is_same_name

# Of each fact, the keys that hold it, the best first, as their letters.
_KEYS = {
    "authors": "author authors creator creators authorname authornames authorlist",
    "year": "datepublished publicationdate publisheddate publishdate pubdate publicationyear pubyear year "
    "issued coverdate releasedate copyrightyear",
    "journal": "journaltitle journal journalname containertitle ispartof",
    "publisher": "publisher publishername imprint",
    "brand": "brand brandname primarybrand vendor vendorname "
    "manufacturer manufacturername marke marca hersteller",
    "aliases": "alternatename synonyms synonym",
}
_FIELD_OF_KEY = {key: (field, rank) for field, keys in _KEYS.items() for rank, key in enumerate(keys.split())}
_KEY_PREFIX = re.compile(r"^(?:product|item|book)")
_TAGS = {
    "authors": "citation_author citation_authors bepress_citation_author eprints.creators_name dc.creator "
    "dcterms.creator dc.creator.personalname dc.contributor book:author books:author og:book:author",
    "year": "citation_publication_date citation_cover_date citation_date citation_year bepress_citation_date "
    "prism.publicationdate prism.coverdate dc.date.issued dcterms.issued eprints.date book:release_date "
    "books:release_date dc.date citation_online_date",
    "journal": f"{JOURNAL_TAGS} citation_conference_title citation_conference citation_inbook_title",
    "publisher": "citation_publisher bepress_citation_publisher dc.publisher dcterms.publisher",
    "brand": "product:brand og:brand og:product:brand brand",
}
_TAG_NAMES = {field: names.split() for field, names in _TAGS.items()}
_CITATION_TAGS = ("citation_", "dc.", "dcterms.", "eprints.", "bepress_", "prism.")
_TITLE_TAGS = ("citation_title", "dc.title", "dcterms.title", "eprints.title")
_ALL_TAGS = frozenset(name for names in _TAG_NAMES.values() for name in names)
_PART_OF_ITS_HOLDER = re.compile(
    r"(?i)offer|identif|propert|attribut|spec|barcode|gtin|isbn|^nodes?$|^edges$|ids?$|^\d*$"
)
_VARIANT = re.compile(r"(?i)varia|sku|size|option|combination|workExample|edition|format|model|^items$")
# Their author and date are those of a page or an opinion, and not of the thing that it is about.
_ABOUT_A_THING = re.compile(r"Review|Page|WebSite|Organi[sz]ation|Person|List|Comment|Event")
_SUBJECT_TYPES = {
    "paper": re.compile("Article|Dataset|Posting|Software|Chapter|Report|Thesis"),
    "book": re.compile("Book|Audiobook|Product"),
    "product": re.compile("Product"),
    "chemical": re.compile("Chemical|Molecular"),
}
_SHORTEST_START = 8  # Letters of a product's name, by which its variants are known.
_MOST_PROPERTIES = 60
_WRITING = re.compile(r"Article|Posting")


class Markup:
    """Variants share the items around them, so each is read once."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._read: dict[tuple[Item, frozenset[str]], Facts] = {}

    def of_identifier(self, item: Item, thing: str, fields: frozenset[str]) -> Facts:
        """From the item that holds it, and from those of which that is an offer or a variant."""
        facts: Facts = {}
        wanted = fields
        for each in item.lineage(5):
            kind = each.type
            if _ABOUT_A_THING.search(kind) or (thing != "paper" and _WRITING.search(kind)):
                break
            add_missing(facts, self.of_item(each, fields), wanted)
            if CITED_KEY.search(each.key) or len(facts) == len(fields):
                break
            if _VARIANT.search(each.key):
                wanted = fields & OF_THE_WORK
            elif not _PART_OF_ITS_HOLDER.search(each.key) and (kind or names_of(each)):
                break
        return facts

    def of_page(self, thing: str, key: str, fields: frozenset[str]) -> Facts:
        """Of the page's subject, whose name has the letters `key`."""
        facts = {} if thing == "book" else self.in_tags(fields)
        items = [item for item in self._sources.items if _SUBJECT_TYPES[thing].search(item.type)]
        for item in items:
            if any(agrees_with(key, name) for name in names_of(item)):
                # The year of an item with an identifier goes to that identifier alone.
                is_taken = any(item in places.items for places in self._sources.places.values())
                add_missing(facts, self.of_item(item, fields), fields & OF_THE_WORK if is_taken else fields)
        if thing == "book":
            add_missing(facts, self.in_tags(fields, ("book", "og:book")), fields)
        return facts

    def in_tags_of_book(self, key: str, fields: frozenset[str]) -> Facts:
        """On a page whose tags hold its ISBN. That may be a chapter's, whose authors are not the book's."""
        tags = [(tag, content) for tag, content in self._sources.meta if tag.startswith(_CITATION_TAGS)]
        if not any("isbn" in tag or "identifier" in tag for tag, _ in tags):
            return {}
        is_whole = any(tag in _TITLE_TAGS and is_same_name(key, letters(content)) for tag, content in tags)
        return self.in_tags(fields if is_whole else fields - {"authors"}, _CITATION_TAGS)

    def writers(self) -> set[str]:
        """Of a page that is an article or a review."""
        writings = [
            item for item in self._sources.items if _WRITING.search(item.type) or "Review" in item.type
        ]
        texts = [text for item in writings for text in _texts(item.fields.get("author"))]
        return set(value_of("authors", texts))

    def in_scripts(self, key: str, fields: frozenset[str]) -> Facts:
        """A shop tells its analytics what it shows, by name and not by barcode."""
        for code in self._sources.scripts:
            for item in items_in(read_script(code), "script"):
                if (facts := self.of_item(item, fields)) and any(
                    is_same_name(key, name) or (len(name) > _SHORTEST_START and key.startswith(name))
                    for name in map(letters, names_of(item))
                ):
                    return dict(facts)
        return {}

    def in_tags(self, fields: frozenset[str], prefixes: str | tuple[str, ...] = "") -> Facts:
        contents: dict[str, list[str]] = {}
        for name, content in self._sources.meta:
            if name in _ALL_TAGS and name.startswith(prefixes):
                contents.setdefault(name, []).append(content)
        facts: Facts = {}
        for field, names in _TAG_NAMES.items():
            values = (value_of(field, contents[name]) for name in names if name in contents)
            if field in fields and (value := next(filter(None, values), None)):
                facts[field] = value
        return facts

    def of_item(self, item: Item, fields: frozenset[str]) -> Facts:
        if (facts := self._read.get((item, fields))) is None:
            facts = self._read[item, fields] = {}
            keys = [(meaning, key) for key in item.fields if (meaning := _meaning(key))]
            for (field, _), key in sorted(keys):
                if field in fields and field not in facts:
                    value = item.fields[key]
                    texts = _periodical(value) if key == "isPartOf" else _texts(value)
                    if found := value_of(field, texts):
                        facts[field] = found
            for each in listed(item.fields.get("additionalProperty"))[:_MOST_PROPERTIES]:
                if type(each) is dict and (named := field_of(str(each.get("name")))):
                    add_missing(facts, {named: value_of(named, _texts(each.get("value")))}, fields)
            # A shop's variant may hold its product, where other data has it the other way round.
            if type(product := item.fields.get("product")) is dict and item.key != "product":
                inner = Item(product, item.syntax, key="product")
                add_missing(facts, self.of_item(inner, fields), fields & OF_THE_WORK)
        return facts


def field_of_key(key: str) -> str | None:
    return meaning[0] if (meaning := _meaning(key)) else None


@lru_cache(maxsize=8192)
def _meaning(key: str) -> tuple[str, int] | None:
    return _FIELD_OF_KEY.get(_KEY_PREFIX.sub("", letters(key)))


def _texts(value: Any) -> list[str]:
    texts = []
    for each in listed(value)[: MOST_AUTHORS + 1]:
        if type(each) is dict:
            item = Item(each, "script")
            parts = (
                item.text("givenName") or item.text("given"),
                item.text("familyName") or item.text("family"),
            )
            texts.append(" ".join(parts) if all(parts) else next(iter(names_of(item)), ""))
        elif type(each) in (str, int):
            texts.append(str(each))
    return texts


def _periodical(whole: Any) -> list[str]:
    """An article is part of an issue, and that of a volume, and that of a journal."""
    for _ in range(3):
        items = [Item(each, "json-ld") for each in listed(whole) if type(each) is dict]
        if names := [item.text("name") for item in items if "Periodical" in item.type]:
            return names
        whole = items[0].fields.get("isPartOf") if items else None
    return []
