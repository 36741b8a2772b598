"""International Standard Serial Number (ISO 3297)."""

import re

NAME = "issn"
THING = "journal"
_DASH = r"[-\u2010-\u2015\u2212]"
# The guards stop a match inside a longer number, such as an ORCID or a DOI.
PATTERN = re.compile(
    rf"[0-9](?:(?<![A-Za-z0-9].)|(?<=(?i:issn).))(?<![0-9]{_DASH}.)(?<![0-9][./].)"
    rf"[0-9]{{3}}(?: ?{_DASH} ?| )?[0-9]{{3}}[0-9Xx](?![A-Za-z0-9]|(?:{_DASH}|\.)[0-9])"
)
# Not within a word such as "Meissner".
LABEL = re.compile(r"(?:\b|_|[a-z]|\b[EP])ISSN|Issn|issn(?:s?\b|_|\d|[A-Z])|I\.S\.S\.N|ＩＳＳＮ", re.ASCII)
CLUES = ()
_PLACEHOLDERS = ("0000000", "1234567")


def normalize(candidate: str) -> str | None:
    """Return it with a hyphen and a capital X, or None if it is invalid or a placeholder."""
    digits = re.sub(r"[^0-9X]", "", candidate.upper())
    if len(digits) != 8 or not digits[:7].isdigit() or digits.startswith(_PLACEHOLDERS):
        return None
    total = sum(weight * int(digit) for weight, digit in zip(range(8, 1, -1), digits, strict=False))
    return f"{digits[:4]}-{digits[4:]}" if "0123456789X"[-total % 11] == digits[7] else None


def stands_alone(candidate: str) -> bool:
    """One span of years in eleven passes the check, as 1990-1992 does."""
    return False
