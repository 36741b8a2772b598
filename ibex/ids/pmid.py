"""PubMed identifier."""

import re

NAME = "pmid"
THING = "paper"
CHECKED = False
_LINK = (
    r"pubmed\.(?:ncbi\.nlm\.nih\.)?gov/|(?<=/)pubmed/(?:\?term=)?|europepmc\.org/(?:abstract|article)/med/"
    r"|db=pubmed(?: ?&\w{1,20}=\w{0,30}){0,5}? ?&(?:list_uids|termtosearch|uid)="
)
# A year or a reference's number may follow a label too, so a short one must have the label right before it.
PATTERN = re.compile(
    rf"(?:(?i:{_LINK}|\bpmid[:/]? ?|\bpubmed: ?)[1-9][0-9]{{0,7}}|(?<![\w.-])[1-9][0-9]{{4,7}})"
    r"(?![0-9a-z_]|[.-][0-9])"
)
LABEL = re.compile(
    r"(?:\b|_|%26)(?i:pmid)|[a-z](?:Pmid|PMID)|(?i:pubmed[ _-]?(?:id|identifier)s?\b)", re.ASCII
)
CLUES = (
    r"(?i:pubmed|nih\.gov|/med|%2Fmed)(?:\.gov)?(?:\\?/|%2[Ff]|/\?term=|:~ ?~)[1-9]",
    r"(?i:db(?:=|%3D)pubmed)",
)


def normalize(candidate: str) -> str | None:
    """Return the digits, without the label or the link."""
    return candidate[len(candidate.rstrip("0123456789")) :] or None


def stands_alone(candidate: str) -> bool:
    return not candidate.isdigit()
