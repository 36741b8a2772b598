"""Open Researcher and Contributor ID. It is personal data, as an email address is."""

import re

NAME = "orcid"
THING = "person"
_GAP = r"[- \u00a0\u2010-\u2015\u2212]?"
PATTERN = re.compile(
    rf"0(?<![0-9].)(?<![0-9]-.)00[09](?:{_GAP}[0-9]{{4}}){{2}}{_GAP}[0-9]{{3}}[0-9Xx](?![0-9]|-[0-9])"
)
LABEL = re.compile(r"(?i:orcid)")
CLUES = (r"000[09]~-~00[01]\d~-",)
# The blocks that are set aside for ORCID. Libraries' ISNIs have the same form, with spaces.
_ISSUED = re.compile(r"(?:0000-000(?:1-[5-9]|2-|3-[0-4])|0009-00(?:0[0-9]|10)-)[0-9Xx-]+")
MASK = "[ORCID]"
_MAY_BE_ONE = re.compile(
    r"000[09](?:(?:-|%2D)[0-9]{4}){2}(?:-|%2D)[0-9]{3}[0-9X]|(?<=orcid.org/)[0-9X]{16}", re.I
)


def normalize(candidate: str) -> str | None:
    """Return it with hyphens and a capital X, or None if it fails its check (ISO 7064, MOD 11-2)."""
    digits = re.sub(r"[^0-9X]", "", candidate.upper())
    if len(digits) != 16 or not digits[:15].isdigit() or not int(digits[:15]):
        return None
    total = sum(int(digit) << power for power, digit in enumerate(digits[14::-1], start=1))
    if "0123456789X"[(12 - total) % 11] != digits[15]:
        return None
    return "-".join(digits[start : start + 4] for start in range(0, 16, 4))


def stands_alone(candidate: str) -> bool:
    return candidate.count("-") == 3 and bool(_ISSUED.fullmatch(candidate))


def without_orcids(text: str) -> str:
    """For what is shown to others. Even a mistyped one is hidden."""
    return _MAY_BE_ONE.sub(MASK, text)
