"""The check digit that ISBN-13 and every GTIN share."""

import re

SEPARATOR = r"[- \u00a0\u2009\u202f\u2010-\u2015\u2212]"
_NOT_DIGIT = re.compile(r"[^0-9Xx]")


def digits_of(candidate: str) -> str:
    return candidate if candidate.isdigit() else _NOT_DIGIT.sub("", candidate)


def check_digit(body: str) -> str:
    # Read in base 11, digits have the same remainder by 10 as their sum, which is slower to take.
    return str(-(3 * int(body[::-2], 11) + int(body[-2::-2], 11)) % 10)


def is_book(thirteen_digits: str) -> bool:
    return thirteen_digits.startswith(("978", "979")) and not thirteen_digits.startswith("9790")
