"""arXiv identifier, in the form used since April 2007 or in the one before."""

import re

NAME = "arxiv"
THING = "paper"
CHECKED = False
_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|cond-mat|cs"
    "|dg-ga|funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math-ph|math|mtrl-th|nlin|nucl-ex|nucl-th|patt-sol"
    "|physics|plasm-ph|q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_MONTH = r"[0-9]{2}(?:0[1-9]|1[0-2])"
_BARE = (
    rf"(?:(?P<month>{_MONTH})\.(?P<number>[0-9]{{4,5}})"
    rf"|(?P<archive>{_ARCHIVES})(?:\.[A-Za-z-]{{2,18}})?/(?P<old>{_MONTH}[0-9]{{3}}))(?:v[0-9]{{1,3}})?"
)
_LINK = r"ar[xX5]iv\.org/(?:abs|pdf|html|ps|format|e-print|ftp/arxiv/papers/[0-9]{4})/"
PATTERN = re.compile(rf"(?:{_LINK}|(?<![A-Za-z0-9-])(?<![0-9]\.)|(?<=(?i:arxiv))){_BARE}(?![0-9]|\.[0-9])")
LABEL = re.compile(r"(?i:arxiv)|CoRR")
CLUES = (r"ar5iv\.org",)
_FIRST_MONTH, _FIRST_WITH_FIVE_DIGITS = "0704", "1501"


def normalize(candidate: str) -> str | None:
    """Return it without version or subject class, or None if its month had no such numbers."""
    parts = PATTERN.fullmatch(candidate)
    if not parts:
        return None
    if old := parts["old"]:
        return None if _FIRST_MONTH <= old[:4] < "9107" else f"{parts['archive']}/{old}"
    month, number = parts["month"], parts["number"]
    is_valid = month >= _FIRST_MONTH and len(number) == 4 + (month >= _FIRST_WITH_FIVE_DIGITS) and int(number)
    return f"{month}.{number}" if is_valid else None


def stands_alone(candidate: str) -> bool:
    return ".org/" in candidate
