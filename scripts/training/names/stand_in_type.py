"""Teaches the names of things in general, for users' own types. It has the form of an ISSN."""

NAME = "stand_in"
PATTERN = r"\b[0-9]{4}-[0-9]{3}[0-9X]\b"
LABEL = r"ISSN|issn"
CLUES = ()


def normalize(candidate: str) -> str:
    return candidate


def stands_alone(candidate: str) -> bool:
    return False
