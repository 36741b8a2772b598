"""CAS Registry Number."""

import re

NAME = "cas"
THING = "chemical"
HAS_OWN_SHAPE = True
_DASH = r"[-\u2010-\u2015\u2212]"
# The guards stop a match inside a longer part number such as AB-7732-18-5.
PATTERN = re.compile(
    rf"[0-9](?=[0-9]{{1,9}}+{_DASH})(?:(?<![A-Za-z0-9-].)|(?<=(?i:cas).)|(?<=(?i:cas)-.))"
    rf"[0-9]++{_DASH}[0-9]{{2}}{_DASH}[0-9](?![A-Za-z0-9]|-[0-9])"
)
LABEL = re.compile(
    r"(?:\b|_)(?:CAS(?:RN|\b|_|\d)|C\.A\.S|(?i:cas[ _.-]?(?:no\b|nr|num|rn\b|reg|#|:|号|號|番号))|Cas\b"
    r"|cas[\"\\=&]|cas[ _-](?:\d|$))|=cas[ >]|ＣＡＳ|Abstracts? Service",
    re.ASCII,
)
# Chemists print it in square brackets after the name. A date may stand in them too.
IMPLIED = re.compile(r"\[\s?(?!(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2]))[0-9]{2,7}-[0-9]{2}-[0-9]$")
# One date in ten passes the check digit, so the number alone is no clue.
CLUES = (
    r"\[\d{2,7}-\d\d-\d\D",  # With a `~` after the bracket, the scan takes twice as long.
    r"\d\d-\d\d-\d~(?:\]|&#93;)",
)


def normalize(candidate: str) -> str | None:
    """Return the number without padding zeros, or None if it is invalid."""
    parts = re.split(_DASH, candidate.lstrip("0"))
    digits = "".join(parts)
    if len(parts) != 3 or not 2 <= len(parts[0]) <= 7 or not digits.isdigit():
        return None
    total = sum(weight * int(digit) for weight, digit in enumerate(digits[-2::-1], start=1))
    return "-".join(parts) if total % 10 == int(digits[-1]) else None


def stands_alone(candidate: str) -> bool:
    return False
