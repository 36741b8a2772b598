"""Amounts in any national spelling, and the currency that a sign stands for on a page."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_precision, get_territory_currencies

# Groups have three digits, or two in India. Only a group of three may follow a space.
NUMBER = re.compile(r"\d(?:\d{0,2}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d))++|\d*+)(?:\x1f?[.,٫٬]\x1f?\d++)*+")
_SEPARATOR = re.compile(r"([.,])")
_PLAIN = str.maketrans("٫٬", ".,", " \xa0\u202f\u2009'’\x1f")
_LONGEST_NUMBER = 18
# Signs that shops print and that CLDR does not list. The likeliest currency stands first.
_COMMON_SIGNS = {
    "$": "USD CAD AUD NZD MXN CLP ARS COP SGD HKD TWD UYU",
    "£": "GBP EGP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "元": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    "rs": "INR PKR LKR NPR",
    "kč": "CZK",
    "r": "ZAR",
    "us$": "USD",
    "u$s": "USD",
    "c$": "CAD",
    "cdn$": "CAD",
    "au$": "AUD",
    "s$": "SGD",
    "euro": "EUR",
    "euros": "EUR",
    "円": "JPY",
    "원": "KRW",
    "руб": "RUB BYN",
    "р": "RUB BYN",
    "грн": "UAH",
    "лв": "BGN",
    "lei": "RON MDL",
    "tl": "TRY",
    "dt": "TND",
    "le": "EGP",
    "dh": "MAD AED",
    "fr": "CHF",
    "sfr": "CHF",
    "đ": "VND",
    "บาท": "THB",
    "zł": "PLN",
    "ft": "HUF",
    "rp": "IDR",
    "rm": "MYR",
    "kn": "HRK",
    "s/": "PEN",
    "ksh": "KES",
    "ر.س": "SAR",
    "د.إ": "AED",
}
# Also words or units. They count only where the page's country has the currency.
_LOCAL_SIGNS = frozenset({"r", "р", "le", "ft", "fr", "dh", "dt", "kn", "rm", "lei", "tl"})
_CODES_THAT_ARE_WORDS = frozenset(
    ["ALL", "TOP", "CUP", "GEL", "MOP", "SOS", "BAM", "BOB", "PHP", "AMD", "SSP", "CVE", "RSD", "SDG", "STD"]
)
_COUNTRY_OF_ENDING = {"UK": "GB"}
_ENDINGS_OF_NO_COUNTRY = frozenset(["IO", "CO", "ME", "TV", "CC", "AI", "FM", "LY", "TO", "WS", "GG", "SH"])


def amount(text: str, currency: str | None = None, *, is_data: bool = False) -> float | None:
    """The first number in a text. In data, a lone point is a decimal point if the currency has decimals."""
    match = NUMBER.search(text)
    if not match or len(number := match[0].translate(_PLAIN)) > _LONGEST_NUMBER + 12 * is_data:
        return None
    pieces = _SEPARATOR.split(number)
    groups, marks = pieces[::2], pieces[1::2]
    if not marks:
        return float(number)
    if len(marks) > 1:
        has_decimals = marks[-1] != marks[-2]
        *inner, last = groups[1 : len(groups) - has_decimals]
        if len(last) != 3 or any(len(group) not in (2, 3) for group in inner):
            return None  # A date or a version.
    elif len(groups[1]) != 3 or len(groups[0]) > 3 or not int(groups[0]):
        has_decimals = True
    else:
        precision = _precision(currency) if currency else 2
        has_decimals = precision == 3 or (is_data and marks[0] == "." and precision > 0)
    return float(f"{''.join(groups[:-1])}.{groups[-1]}" if has_decimals else "".join(groups))


_precision = cache(get_currency_precision)


@cache
def currency_codes() -> frozenset[str]:
    """Of the currencies that were in use in this century. Archives hold old pages."""
    histories = get_global("territory_currencies").values()
    return frozenset(
        code
        for each in histories
        for code, _, end, is_tender in each
        if is_tender and (not end or end[0] > 2000)
    )


@cache
def currency_signs() -> dict[str, list[str]]:
    signs = defaultdict(list, {sign: codes.split() for sign, codes in _COMMON_SIGNS.items()})
    for code, sign in Locale("en").currency_symbols.items():
        if code in currency_codes() and not sign.isalpha():
            signs[sign.lower()].append(code)
    rare = {"₽": "RUB", "₴": "UAH", "₺": "TRY", "฿": "THB", "₦": "NGN", "₸": "KZT", "৳": "BDT", "₾": "GEL"}
    return {sign: [code] for sign, code in rare.items()} | signs


def local_currency(host: str, language: str) -> str | None:
    """By the country of the host's ending, or else of a language tag such as "en-AU" or "sv"."""
    ending = host.rpartition(".")[2].upper()
    country = _COUNTRY_OF_ENDING.get(ending, ending)
    if country not in _ENDINGS_OF_NO_COUNTRY and (currency := _currency_of(country)):
        return currency
    tongue, *rest = re.split("[-_]", language.strip())
    if not rest or len(rest[-1]) != 2:
        rest = str(get_global("likely_subtags").get(tongue.lower(), "")).split("_")
    return _currency_of(rest[-1].upper())


def _currency_of(country: str) -> str | None:
    with suppress(IndexError):
        return get_territory_currencies(country)[0]
    return None


def currency_of(sign: str, local: str | None) -> str | None:
    """The ISO 4217 code for a code or a sign. `local` decides between the currencies that share one."""
    if sign in currency_codes():
        return sign if sign not in _CODES_THAT_ARE_WORDS or sign == local else None
    sign = sign.lower().replace(" ", "").rstrip(".")
    codes = currency_signs().get(sign, ())
    if local in codes:
        return local
    return codes[0] if codes and sign not in _LOCAL_SIGNS else None


def stated_currency(text: str, local: str | None) -> str | None:
    code = text.strip().upper()
    return code if code in currency_codes() else currency_of(code, local)
