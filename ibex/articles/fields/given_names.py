"""Common given names of many countries. They tell "Anna Berg" from "Quick Links"."""

from functools import cache
from pathlib import Path

PATH = Path(__file__).with_suffix(".txt")
FORMAT_LINE = "# format 1"


@cache
def _names() -> frozenset[str]:
    return frozenset(line for line in PATH.read_text("utf-8").splitlines() if not line.startswith("#"))


def has_given_name(name: str) -> bool:
    """Whether its first word is one, or its last, as where the family name leads."""
    words = name.lower().replace("-", " ").split()
    return words[0] in _names() or words[-1] in _names()


def starts_with_given_name(name: str) -> bool:
    return name.lower().replace("-", " ").split()[0] in _names()
