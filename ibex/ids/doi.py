"""Digital Object Identifier (ISO 26324)."""

import re
from urllib.parse import unquote

NAME = "doi"
THING = "paper"
# A suffix may hold any letter. Scripts that put no space before the next word are left out.
_LETTERS = r"A-Za-z0-9À-ÖØ-öø-ɏ\u0300-\u052f\u1e00-\u1eff"
PATTERN = re.compile(
    r"10\.(?<![0-9.@]10\.)[0-9]{4,5}(?:/|%2[Ff]|%252[Ff])"
    rf"(?:[{_LETTERS}()._:/%+*~\[\]\u2010-\u2013-]++|;(?!10\.[0-9]{{4}})|\\_|&(?![\w.-]*+[=;])(?=\w)"
    # Angle brackets and a closing # belong only to the old SICI form.
    r"|<[\w:.()&,'-]{1,80}>|(?<=;2-)#)++[…\ufffd]?"
)
LABEL = re.compile(r"(?i:doi)(?:[^A-Za-z]|$)")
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
    r"|reader|-)"
    r"(?:[/.;].*)?"
    # After a number, a view of the work may have any name around such a word, as "/largerimage" has.
    r"|(?<=[0-9])/[a-z_-]*(?:image|figure|graphic|thumb|powerpoint|slide|pdf|download|export|print|citation|cited|comment"
    r"|related|permission|suppl|support|version|metric|stat(?:istic)?s|review|view|share|fetch|full|abstract|content"
    r"|authors|article|original|large|medium|small|inline|tiff?\b|ppt|json|badge|login|access)[a-z_-]*(?:[/.;]\D*)?"
    r"|;(?!2-|[0-9]).*)$"
)
_FILE_ENDING = re.compile(
    r"(?:\.(?:pdf|html?|xml|epub|full|abstract|short|long|ris|bib|svg|png|jpe?g|gif))+(?:\+html)?$"
)
# A page's name after the DOI repeats the work's long number.
_REPEATED_NUMBER = re.compile(r"(?<![0-9])([0-9]{10,}+)[^/]*+(/[^/]*\1.*)")
_DIGIT = re.compile("[0-9]")
# What a reference prints next, often with no space.
_NEXT_FIELD = re.compile(
    r"https?://|\[[A-Za-z]+\]|(?<=[0-9])\.?(?:Google|PubMed|Cross[Rr]ef|PMC?ID"
    r"|Epub|Accessed|Available|Retrieved|Received|Published)"
    r"|(?<=[0-9])(?:\.(?:The|This|These|It|We|See)|\u2013[a-z]{2,})$"
)
_MEASURE = re.compile(r"[0-9]{1,2}|[a-z]{1,2}|unit|share|piece|each|pcs|day|month|year|hour|min")
_DECIMAL = re.compile(r"[0-9]{1,3}\.([0-9]+)")
# An open bracket, a hyphen or half a SICI at the end shows that the rest is on another line.
_CUT_SHORT = re.compile(r"(?:\.\.\.|[…\ufffd_-]|\([0-9]{1,2})$|\(sici\)(?!.*;2-.)")
LONGEST = 300
# Preprint servers put the version after the DOI, whose own suffix is all digits.
_PREPRINT_VERSION = re.compile(r"(10\.(?:1101|64898)/[0-9.]+[0-9])v[0-9]+\b.*")
_DASHES = dict.fromkeys(range(0x2010, 0x2014), "-")
_OPENING = {")": "(", "]": "["}


def normalize(candidate: str) -> str | None:
    """Return it in lower case, without what the sentence or the address added. None if it is cut short."""
    if len(candidate) > LONGEST:
        return None
    if "%" in candidate:
        decoded = PATTERN.match(unquote(unquote(candidate)))
        if not decoded:
            return None
        candidate = decoded[0]
    if next_field := _NEXT_FIELD.search(candidate):
        candidate = candidate[: next_field.start()]
    doi = candidate.lower() if candidate.isascii() else candidate.lower().translate(_DASHES)
    # A media server files its videos under the publisher's prefix.
    if _CUT_SHORT.search(doi, 8) or doi.endswith((".mp4", ".ogv", ".webm", ".mov")):
        return None
    doi = _without_punctuation(doi.replace("\\_", "_"))  # BibTeX escapes the underscore.
    doi = _without_page(doi)
    if preprint := _PREPRINT_VERSION.fullmatch(doi):
        doi = preprint[1]
    suffix = doi.partition("/")[2]
    return doi if doi.startswith("10.") and suffix.strip("x") else None


def stands_alone(candidate: str) -> bool:
    """A price per unit looks like a DOI, and so do two coordinates, which have equally many decimals."""
    prefix, _, suffix = candidate.rstrip(".:;)/").partition("/")
    if len(suffix) > 12:
        return True
    decimal = _DECIMAL.fullmatch(suffix)
    return len(decimal[1]) > len(prefix) - 3 if decimal else not _MEASURE.fullmatch(suffix.lower())


def _without_page(doi: str) -> str:
    """An address goes on after the DOI, to say which view or file of the work it leads to."""
    suffix = doi.find("/") + 1
    if tail := _PAGE_OF_A_SITE.search(doi, suffix + 1):
        doi = _without_punctuation(doi[: tail.start()])
    # In a suffix of words alone, such as a program's name, "png" is one more word.
    if (ending := _FILE_ENDING.search(doi, suffix + 1)) and _DIGIT.search(doi, suffix):
        doi = _without_punctuation(doi[: ending.start()])
    repeated = doi.count("/") > 1 and _REPEATED_NUMBER.search(doi, suffix)
    return doi[: repeated.start(2)] if repeated else doi


def _without_punctuation(doi: str) -> str:
    if "(" in doi or ")" in doi or "[" in doi or "]" in doi:
        opened: list[int] = []
        for place, character in enumerate(doi):
            if character in "([":
                opened.append(place)
            elif character in _OPENING:
                if not opened or doi[opened[-1]] != _OPENING[character]:
                    doi = doi[:place]
                    break
                opened.pop()
        doi = doi[: opened[0]] if opened else doi
    return doi.rstrip(".:;/*-")
