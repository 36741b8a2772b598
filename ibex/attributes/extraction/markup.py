"""What a page's schema.org markup states about its main item, and how sure each value is."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from typing import Any

import stringzilla

from ibex.attributes.templates.nodes import H1, PageNodes
from ibex.web import Page, letters, squeeze
from ibex.web.dates import day_of, days_in
from ibex.web.model import Item
from ibex.web.model.blocks import text_of
from ibex.web.model.items import listed, local_name
from ibex.web.model.microdata import LongText

Fields = dict[str, Any]

_ABOUT_THE_PAGE = re.compile(
    r"WebSite|(?:Web|Item|Collection|About|Contact|Profile|SearchResults|FAQ|QA)Page|\w*List|ListItem"
    r"|WP\w+|Blog|SiteNavigationElement|ImageObject|SearchAction|Comment|\w*Rating"
    r"|\w*Offer|PostalAddress|Breadcrumb|Document|",
    re.IGNORECASE,
)
# These mostly describe the site's owner or a side matter, unless the page is named after them.
_SECONDARY_TYPES = re.compile(
    r"\w*Organization|\w*Business|\w*Store|Corporation|Brand|Person|VideoObject|Review|Question"
)
_NO_ATTRIBUTES = frozenset(
    """url image logo thumbnailUrl thumbnail photo video sameAs mainEntityOfPage mainEntity isPartOf
    potentialAction articleBody text review reviews comment interactionStatistic speakable hasPart hasVariant
    isRelatedTo isSimilarTo recipeInstructions contentUrl embedUrl priceValidUntil bestRating worstRating
    breadcrumb shippingDetails hasMerchantReturnPolicy""".split()  # noqa: SIM905
)
_FLATTENED = frozenset({"offers", "priceSpecification", "aggregateRating", "nutrition", "geo"})
_RENAMED = {
    "headline": "name",
    "lowPrice": "price",
    "priceCurrency": "currency",
    "ratingValue": "rating",
    **dict.fromkeys(("datePublished", "datePosted", "releaseDate", "startDate", "uploadDate"), "date"),
}
_ADDRESS = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_VOCABULARY = re.compile(r"^https?://schema\.org/")
_NO_DATE = re.compile(r"000[01]-0[01]-0[01]")  # What an empty date field turns into.
_MAX_NESTED = 50  # Offers or ratings of one item, and values of each. References may multiply them.
_MAX_NESTING = 4
_MOST_DESCRIBED = 5  # The main item is among the first, and descriptions may be nested in each other.
# Confidences: the shares of right values on the articles of the Web Content Extraction Benchmark.
USUAL = 0.9
UNSHOWN = {"name": 0.1, "author": 0.7, "date": 0.55}


def stated_by(page: Page) -> tuple[str, dict[str, list[str]]]:
    """The type of the page's main item, and its values by attribute. A list of items has no main one."""
    # Far quicker than reading the items.
    if not stringzilla.contains(page.source, b"schema"):
        return "", {}
    document = page.document
    things = [item for item in document.items if _may_be_main(item)]
    for item in things[:_MOST_DESCRIBED]:
        given = listed(item.fields.get("description"))
        if given and isinstance(first := given[0], LongText) and not any(given):
            is_body = "articleBody" in (first.node.attrs.get("itemprop") or "")  # Blogs call it both.
            item.fields["description"] = "" if is_body else text_of(first.node)
    described = [(_type_of(item.fields), values) for item in things if (values := _values_of(item.fields))]
    if not described:
        return "", {}
    h1 = next((heading for heading in document.blocks.headings if heading.tag == "h1"), None)
    headings = [letters(document.title), letters(document.blocks.text_of(h1)) if h1 else ""]

    def named(values: Mapping[str, list[str]]) -> bool:
        name = _name_of(values)
        return bool(name) and any(
            name in text and (text.startswith(name) or 2 * len(name) > len(text)) for text in headings
        )

    described = [
        (kind, values) for kind, values in described if named(values) or not _SECONDARY_TYPES.fullmatch(kind)
    ]
    if not described:
        return "", {}
    kind, main = max(
        described, key=lambda pair: (named(pair[1]), not _SECONDARY_TYPES.fullmatch(pair[0]), len(pair[1]))
    )
    siblings = [values for other, values in described if other == kind]
    if not named(main) and len(set(map(_name_of, siblings)) - {""}) > 1:
        return "", {}
    for values in siblings:  # A page may describe its item twice, once in each syntax.
        if _name_of(values) == _name_of(main):
            main = main | {name: found for name, found in values.items() if name not in main}
    return kind, main


def _name_of(values: Mapping[str, list[str]]) -> str:
    return letters((values.get("name") or values.get("title") or [""])[0])


def _may_be_main(item: Item) -> bool:
    if item.syntax not in ("json-ld", "microdata") or _ABOUT_THE_PAGE.fullmatch(_type_of(item.fields)):
        return False
    if item.parent is None:
        return True
    if item.key == "mainEntity":
        return listed(item.parent.fields.get("mainEntity"))[0] is item.fields or "@id" in item.fields
    # An item of the top level has moved below the first that refers to it.
    return "@id" in item.fields and not any(
        each is item.fields for each in listed(item.parent.fields.get(item.key))
    )


def _type_of(fields: Fields) -> str:
    return local_name(str((listed(fields.get("@type")) or [""])[0] or ""))[:60]


def _values_of(item: Fields, depth: int = 0) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    nested: dict[str, list[str]] = {}
    for key, given in item.items():
        parts = listed(given)[: _MAX_NESTED if depth or key in _FLATTENED else None]
        if key in _FLATTENED or key == "additionalProperty":
            for part in reversed([part for part in parts if isinstance(part, dict) and depth < _MAX_NESTING]):
                inner = _values_of(part, depth + 1)
                name = inner.pop("name", [""])[0]
                if key in _FLATTENED:
                    nested |= {name: texts for name, texts in inner.items() if name != "description"}
                elif name and "value" in inner:
                    nested[_snake_case(name)] = inner["value"]
        elif key[:1].isalpha() and key not in _NO_ATTRIBUTES:
            texts = list(dict.fromkeys(text for part in parts for text in _texts(part, depth) if text))
            if texts and not _NO_DATE.match(texts[0]):
                values.setdefault(_RENAMED.get(key) or _snake_case(key), texts)
    return nested | values


def _texts(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str | int | float):
        text = str(value).lower() if isinstance(value, bool) else str(value)
        text = squeeze(_TAG.sub(" ", html.unescape(html.unescape(text))))  # Some templates escape twice.
        yield _VOCABULARY.sub("", text.encode(errors="replace").decode())
    elif isinstance(value, dict) and depth < _MAX_NESTING:

        def first(*keys: str) -> str:
            parts = (part for key in keys for part in listed(value.get(key))[:1])
            return next((text for part in parts for text in _texts(part, depth + 1) if text), "")

        if any(key in value for key in _ADDRESS):
            yield ", ".join(filter(None, map(first, _ADDRESS)))
        elif amount := first("value", "@value"):
            yield squeeze(f"{amount} {first('unitText', 'currency')}")
        else:
            yield first("name", "address")


def _snake_case(name: str) -> str:
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name[:60]).strip("_").lower()


def with_confidence(stated: Mapping[str, list[str]], page: PageNodes) -> dict[str, tuple[list[str], float]]:
    """Templates fill in defaults, so a stated value is less sure if the page does not show it."""
    return {
        name: (values, USUAL if name not in _SHOWS or _SHOWS[name](page, values[0]) else UNSHOWN[name])
        for name, values in stated.items()
    }


def _shows_name(page: PageNodes, name: str) -> bool:
    headed = [flags & H1 for flags in page.place_flags]
    heading = "".join(compress(page.texts, map(headed.__getitem__, page.place_of)))
    key = letters(name)
    return any(
        text and (text in key or key in text) and 3 * min(len(key), len(text)) > max(len(key), len(text))
        for text in map(letters, (page.texts[0], heading))
    )


def _shows_text(page: PageNodes, text: str) -> bool:
    return text.lower() in " ".join(page.texts).lower()


def _shows_date(page: PageNodes, date: str) -> bool:
    if not (day := day_of(date)):
        return _shows_text(page, date)
    return any(
        day in (shown.iso, shown.swapped)
        for text in page.texts
        if day[2:4] in text
        for shown in days_in(text)
    )


# Other attributes, such as a currency or a stock status, are codes that a page has no reason to show.
_SHOWS: Mapping[str, Callable[[PageNodes, str], bool]] = {
    "name": _shows_name,
    "author": _shows_text,
    "date": _shows_date,
}
