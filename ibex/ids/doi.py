"""Digital Object Identifier (ISO 26324)."""

import re
from urllib.parse import unquote

NAME = "doi"
THING = "paper"
PATTERN = re.compile(
    r"10\.(?<![0-9.@]10\.)[0-9]{4,5}(?:/|%2[Ff]|%252[Ff])"
    # Angle brackets and a closing # belong only to the old SICI form.
    r"(?:[A-Za-z0-9()._:;/%+*~\[\]\u2010-\u2013-]|<[\w:.()-]{1,60}>|(?<=;2-)#){1,250}…?"
)
LABEL = re.compile(r"(?i:doi)(?![A-Za-z]|/)")
CLUES = (
    r"10\.\d{4,5}(?:/|%2|\\|&)",
    r"10\.\d{0,5}~+[\d/]",
    r"10&#(?:0*46|[xX]0*2[eE]);\d",
    r"0~+\.~\d",  # With the 1 before it, the scan takes a fifth longer.
    r"1~+0~\.~\d",
)
_PAGE_OF_A_SITE = re.compile(
    r"(?:/(?:full|abstract|abs|e?pdf|epub|meta|html?|xml|fulltext|full-text|summary|references|citedby|metrics|figures?"
    r"|tables?|suppinfo|suppl_file|supplemental|assets?|attachment|download|bibtex|cite|mediaobjects|email|title|issuetoc"
    r"|reader)"
    r"(?:[/.;].*)?|(?:\.(?:pdf|html?|xml|epub|full|abstract|short|long|ris|bib|svg|png|jpe?g|gif))+(?:\+html)?"
    r"|;(?!2-|[0-9]).*)$"
)
# What a reference prints next, often with no space.
_NEXT_FIELD = re.compile(
    r"https?://|\[[A-Za-z]+\]|(?<=[0-9])\.?(?:Google|PubMed|Cross[Rr]ef|PMC?ID|Epub|Accessed|Available|Retrieved)"
)
_MEASURE = re.compile(
    r"[0-9]{1,2}|[0-9]{1,3}\.[0-9]+|x+|[a-z]{1,2}|unit|share|piece|each|pcs|day|month|year|hour|min"
)
# Preprint servers put the version after the DOI, whose own suffix is all digits.
_PREPRINT_VERSION = re.compile(r"(10\.(?:1101|64898)/[0-9.]+[0-9])v[0-9]+\b.*")
_DASHES = dict.fromkeys(range(0x2010, 0x2014), "-")
_OPENING = {")": "(", "]": "["}


def normalize(candidate: str) -> str | None:
    """Return it in lower case, without what the sentence or the address added. None if it is cut short."""
    if candidate.endswith(("...", "…")):
        return None
    if candidate.endswith((".mp4", ".ogv", ".webm", ".mov")):
        return None  # A media server files its videos under the publisher's prefix.
    if "%" in candidate:
        candidate = re.split(r"[\s?&\"',|]|#.|[^\x00-\x7f]", unquote(unquote(candidate)))[0]
    if next_field := _NEXT_FIELD.search(candidate):
        candidate = candidate[: next_field.start()]
    doi = _without_punctuation(candidate.lower().translate(_DASHES))
    doi = _without_punctuation(_PAGE_OF_A_SITE.sub("", doi))
    if preprint := _PREPRINT_VERSION.fullmatch(doi):
        doi = preprint[1]
    suffix = doi.partition("/")[2]
    return doi if doi.startswith("10.") and suffix and not _MEASURE.fullmatch(suffix) else None


def _without_punctuation(doi: str) -> str:
    if "(" in doi or ")" in doi or "[" in doi or "]" in doi:
        opened: list[int] = []
        for place, character in enumerate(doi):
            if character in "([":
                opened.append(place)
            elif character in _OPENING and not (opened and doi[opened.pop()] == _OPENING[character]):
                doi = doi[:place]
                break
        doi = doi[: opened[0]] if opened else doi
    return doi.rstrip(".:;/*-")
