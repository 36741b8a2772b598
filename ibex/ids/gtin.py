"""Global Trade Item Number: UPC-A, UPC-E, EAN-8, EAN-13 and GTIN-14."""

import re

from ibex.ids.gs1 import check_digit, digits_of, is_book

NAME = "gtin"
THING = "product"
PATTERN = re.compile(
    # The first guard only fails sooner than the next would.
    r"[0-9](?<![0-9].)(?:(?<![A-Za-z0-9].)|(?<=EAN.|UPC.)|(?<=GTIN.))(?:(?<![0-9][.-].)|(?=[0-9]{12}\.html))(?:[0-9]{11,13}|[0-9]{7}"
    # In groups, as under the bars.
    r"|(?:[- \u00a0]?[0-9]){11,12}+)(?![A-Za-z0-9]|[.-][0-9])"
)
LABEL = re.compile(
    r"(?i:gtin|gencod|bar[ _-]?code|ismn|strichcode|streepjescode|streckkod|stregkode|viivakoodi|barkod"
    r"|kod kreskowy|codes?[ -]barres?|(?:digo|d\.)(?: de)? barras|codice a barre|cod de bare|strekkode"
    r"|vonalkód|trade (?:item|identification) number)|(?:Ш|ш)трих[- ]?код|rový kód|ã vạch|باركود|بارکد|ברקוד"
    r"|条形码|条码|條碼|バーコード|바코드|JAN ?(?:コード|[Cc]ode|:|：)|ＪＡＮ|E\.A\.N"
    r"|(?:\b|_|%26|%3F)(?i:ean|upc)(?:s|_|\d|[A-Z][a-z]|(?i:code)|\b)|[a-z](?:Ean|EAN|Upc|UPC)",
    re.ASCII,
)
# Bookshops print "ISBN" before the codes of their games and calendars too. JAN is also a month.
# GS1 writes 01 before a GTIN, in brackets on a label and as a folder in a Digital Link.
# PrestaShop calls a product's page by its row, its name and its EAN. A time stamp would start with 1.
_SHOP_PAGE = r"/[0-9]+-[0-9-]*[a-z][a-z0-9-]*-[03-9][0-9]{12}(?=\.html)"
IMPLIED = re.compile(
    rf"(?:(?:ISBN(?:-?13)?|JAN)\W*[0-8][0-9]{{12}}|(?:\(01\)\W?|[a-z]/01/)[0-9]{{14}})$|{_SHOP_PAGE}"
)
CLUES = (
    r"(?:ISBN(?:-?13)?|JAN)(?:[\s:]|&nbsp;|<[^<>]*>)+[0-8]\d{12}",
    r"(?:\(01\)~ ?~|/01/)\d{14}",
    r"-[03-9]\d{12}\.html",
)
_IN_STORE = re.compile(r"02|04|2")


def normalize(candidate: str) -> str | None:
    """Return the 14 digits, or None if they are invalid, a placeholder, a book's or a shop's own."""
    digits = digits_of(candidate)
    # No EAN-8 starts with 0, and few that start with 1 fail their own check.
    if (
        len(digits) == 8
        and digits.isdigit()
        and (digits[0] == "0" or (digits[0] == "1" and not _checks(digits)))
    ):
        digits = _upc_a_of(digits)
    if len(digits) not in (8, 12, 13, 14) or not digits.isdigit() or not _checks(digits):
        return None
    padded = digits.zfill(14)
    body = padded[:-1].lstrip("0")
    if len(set(body)) < 2 or len(body) < 7 or body in "1234567890123":
        return None
    if _IN_STORE.match(padded, 1) or (len(body) == 7 and body[0] == "2"):
        return None
    return None if padded[0] == "0" and is_book(padded[1:]) else padded


def _checks(digits: str) -> bool:
    return check_digit(digits[:-1]) == digits[-1]


def _upc_a_of(upc_e: str) -> str:
    """UPC-E leaves out zeros, and its seventh digit says where they stood."""
    place = upc_e[6]
    if place in "012":
        return f"{upc_e[:3]}{place}0000{upc_e[3:6]}{upc_e[7]}"
    if place in "34":
        return f"{upc_e[: int(place) + 1]}00000{upc_e[int(place) + 1 : 6]}{upc_e[7]}"
    return f"{upc_e[:6]}0000{upc_e[6:]}"


def stands_alone(candidate: str) -> bool:
    return False
