"""International Standard Book Number (ISO 2108)."""

import re
from operator import mul

from ibex.ids.gs1 import SEPARATOR, check_digit, digits_of, is_book

NAME = "isbn"
THING = "book"
PATTERN = re.compile(
    # The guards stand after the first digit, which lets the search skip quickly to digits. The first
    # only fails sooner than the next would: no digit may come before, except the 3 of "ISBN13".
    rf"[0-9](?<![0-24-9].)(?:(?<![A-Za-z0-9].)|(?<=(?i:isbn).)|(?<=EAN9)|(?<=ISBN139))(?<![0-9]\..)"
    # Within a DOI it is most often a chapter's, and would get the chapter's name.
    rf"(?<!10\.[0-9]{{4}}/.)(?:"
    rf"(?:(?<=9)|(?<=0)9)7[89](?:[0-9]{{10}}|(?:{SEPARATOR}?+[0-9]){{10}}+|(?:(?:\.| - )[0-9]{{1,7}}){{4}})"
    rf"|(?<![0-9][-\u2010-\u2015].)(?<!97[89] .)(?!(?<=(?i:isbn)[- ]1)[03]\b)"
    rf"(?>[0-9]{{8}}|(?:{SEPARATOR}?+[0-9]){{8}}+){SEPARATOR}?+[0-9Xx](?!-[0-9])"
    # Deeper in a DOI, the numbers of a part and a chapter follow it.
    rf")(?![A-Za-z0-9]|\.(?!001)[0-9]{{3}}\.[0-9])"
)
LABEL = re.compile(r"(?i:isbn)|I\.S\.B\.N|ＩＳＢＮ|ИСБН|书号|書號|شابک|ردمك")
# Amazon files a printed book under its ISBN-10.
_SLASH = r"(?:\\?/|%(?:25)?2[Ff]|\\u002[Ff])"
_SHOP_FOLDER = rf"(?:dp|[dg]p{_SLASH}product|ASIN|asin|images{_SLASH}P)"
_SHOP_PATH = rf"(?:{_SLASH}{_SHOP_FOLDER}{_SLASH}|asins?=|ASIN=)[0-9]{{9}}[0-9Xx]"
IMPLIED = re.compile(f"{_SHOP_PATH}$")
_GAP = r"(?:[- ]|\xc2\xa0|\xe2..|&#?\w+;|%20)?"
CLUES = (
    rf"(?:^|\D|\D0|%\w\w|u00\w\w)97[89](?:{_GAP}\d){{10}}",
    rf"97[89](?:{_GAP}\d){{0,9}}{_GAP}~+{_GAP}~\d",
    r"(?:97~+|9~+7~)[89]",
    r"９７８|９７９|۹۷۸|۹۷۹|٩٧٨|٩٧٩",
    _SHOP_PATH,
)
_PRINTED = re.compile(r"[0-9]{13}|97[89]\S+|97[89](?:\s[0-9]+){3}\s[0-9]|97[89]\s[0-9]{10}")


def normalize(candidate: str) -> str | None:
    """Return the ISBN-13, or None if it is invalid."""
    digits = digits_of(candidate)
    if len(digits) == 10 and digits[:9].isdigit():
        total = sum(map(mul, range(1, 10), map(int, digits)))
        if "0123456789X"[total % 11] != digits[9].upper():
            return None
        digits = f"978{digits[:9]}{check_digit('978' + digits[:9])}"
    elif len(digits) == 14:
        digits = digits.removeprefix("0")
    if len(digits) != 13 or not digits.isdigit() or not is_book(digits):
        return None
    placeholder = digits[3:12] == digits[3] * 9 or digits[3:12] in "0123456789"
    return digits if check_digit(digits[:12]) == digits[12] and not placeholder else None


def stands_alone(candidate: str) -> bool:
    """The prefix tells; ten digits might as well be a phone number."""
    if candidate.isdigit():
        return len(candidate) == 13
    return len(digits_of(candidate)) == 13 and bool(_PRINTED.fullmatch(candidate))
