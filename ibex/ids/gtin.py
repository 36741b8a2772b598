"""Global Trade Item Number: UPC-A, EAN-8, EAN-13 and GTIN-14."""

import re

from ibex.ids.gs1 import check_digit, digits_of, is_book

NAME = "gtin"
THING = "product"
PATTERN = re.compile(
    r"[0-9](?:(?<![A-Za-z0-9].)|(?<=EAN.|UPC.)|(?<=GTIN.))(?<![0-9][.-].)(?:[0-9]{11,13}|[0-9]{7}"
    # As printed under the bars.
    r"|[- \u00a0][0-9]{6}[- \u00a0][0-9]{6}|[- \u00a0][0-9]{5}[- \u00a0][0-9]{5}[- \u00a0][0-9]"
    r"|(?<=9)79-0(?:-?[0-9]){9})(?![A-Za-z0-9]|[.-][0-9])"
)
LABEL = re.compile(
    r"(?i:gtin|bar[ _-]?code|ismn|strichcode|streepjescode|streckkod|stregkode|viivakoodi|barkod|kod kreskowy"
    r"|codes?[ -]barres?|c(?:o|ó)digo de barras|codice a barre)|(?:Ш|ш)трих-?код|(?:Č|č)árový kód"
    r"|条形码|条码|條碼|バーコード|바코드|JAN ?(?:コード|[Cc]ode|:|：)"
    r"|(?:\b|_)(?i:ean|upc)(?:s|_|\d|[A-Z][a-z]|(?i:code)|\b)|[a-z](?:Ean|EAN|Upc|UPC)",
    re.ASCII,
)
CLUES = ()  # Only its label leads to one.
_IN_STORE = re.compile(r"02|04|2")


def normalize(candidate: str) -> str | None:
    """Return the 14 digits, or None if they are invalid, a placeholder, a book's or a shop's own."""
    digits = digits_of(candidate)
    if len(digits) not in (8, 12, 13, 14) or not digits.isdigit() or check_digit(digits[:-1]) != digits[-1]:
        return None
    padded = digits.zfill(14)
    body = padded[:-1].lstrip("0")
    if len(set(body)) < 2 or len(body) < 7 or body in "1234567890123":
        return None
    if _IN_STORE.match(padded, 1) or (len(body) == 7 and body[0] == "2"):
        return None
    return None if padded[0] == "0" and is_book(padded[1:]) else padded


def stands_alone(candidate: str) -> bool:
    return False
