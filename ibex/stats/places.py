"""Where a product, a book or a site is from. The ranges and names come from biip, mneia-isbn and Babel."""

from dataclasses import dataclass
from functools import cache

from babel import Locale
from biip.gs1_prefixes import GS1Prefix
from mneia_isbn import ISBN, ISBNError


@dataclass(frozen=True)
class Place:
    """`code` is ISO 3166 alpha-2 for a country, and None for anything else."""

    code: str | None
    name: str


UNKNOWN = Place(None, "unknown")

# GS1 member organisations that are not called by their country's English name.
_GS1_MEMBERS = {
    "Association Greece": "GR",
    "BIH (Bosnia-Herzegovina)": "BA",
    "Brasil": "BR",
    "Chinese Taipei": "TW",
    "Côte d'Ivoire": "CI",
    "Czech": "CZ",
    "Emirates": "AE",
    "Hong Kong, China": "HK",
    "Kazakstan": "KZ",
    "Macau, China": "MO",
    "Macedonia": "MK",
    "Myanmar": "MM",
    "Republica Dominicana": "DO",
    "Slovenija": "SI",
    "UK": "GB",
    "US": "US",
    "US reserved for future use": "US",
}
_SHARED_MEMBERS = {"Belgium & Luxembourg": "BE"}
# Country endings that are not the country's ISO code.
_ENDINGS = {
    "uk": "gb",
    "рф": "ru",
    "бел": "by",
    "срб": "rs",
    "укр": "ua",
    "қаз": "kz",
    "中国": "cn",
    "中國": "cn",
    "台灣": "tw",
    "香港": "hk",
    "한국": "kr",
    "ไทย": "th",
    "भारत": "in",
}
_ENDINGS |= {ending.encode("idna").decode(): code for ending, code in _ENDINGS.items()}
# Sold worldwide as words. Sites in those countries register one level down, as in shop.com.co.
_GENERIC_ENDINGS = {"ai", "cc", "co", "fm", "io", "me", "tv", "ws"}


@cache
def country_names() -> dict[str, str]:
    return {code: name for code, name in Locale("en").territories.items() if code.isalpha()}


@cache
def _country_codes() -> dict[str, str]:
    return {name: code for code, name in country_names().items()} | _GS1_MEMBERS


def gs1_place(digits: str) -> Place:
    """The place of the GS1 prefix with which `digits` starts."""
    prefix = GS1Prefix.extract(digits)
    if prefix is None:
        return UNKNOWN
    member = prefix.usage.removeprefix("GS1 ").removesuffix(" - GTIN-8")
    if member in _SHARED_MEMBERS:
        return Place(_SHARED_MEMBERS[member], member)
    code = _country_codes().get(member)
    return Place(code, country_names()[code]) if code else Place(None, prefix.usage)


def site_place(ending: str, labels: int) -> Place:
    """The country of a registrable domain that has this ending and this many labels."""
    code = _ENDINGS.get(ending, ending).upper()
    if code not in country_names() or (ending in _GENERIC_ENDINGS and labels < 3):
        return UNKNOWN
    return Place(code, country_names()[code])


def isbn_group(digits: str) -> tuple[str | None, str]:
    """The registration group, such as ("978-3", "German language"), from an ISBN's first eight digits."""
    isbn = ISBN(digits.ljust(13, "0"))
    try:
        return f"{isbn.prefix}-{isbn.group}", isbn.group_name
    except ISBNError:
        return None, UNKNOWN.name
