"""Digits of other scripts."""

import re
from functools import lru_cache

_OTHER_DIGIT = re.compile("[０-９۰-۹٠-٩]")
_PLAIN_DIGITS = str.maketrans("０１２３４５６７８９۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩－", "0123456789" * 3 + "-")


@lru_cache(maxsize=1)  # Each type asks for the same text.
def with_plain_digits(text: str) -> str:
    """Full-width, Persian and Arabic digits as ASCII ones, each at the offset that it had."""
    return text.translate(_PLAIN_DIGITS) if not text.isascii() and _OTHER_DIGIT.search(text) else text
