"""Which language a text is in."""

import re
from functools import lru_cache

try:
    import pycld2
except ImportError:  # It has no wheels for ARM or Python 3.14, where only the search extra asks for it.
    pycld2 = None

SAMPLE = 300
# A list of names in plain letters looks like any language.
SHORTEST_PLAIN_SAMPLE = 100
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff\u2070-\u218f\ufb00-\ufb06]")
_NEITHER_ASCII_NOR_SIGN = re.compile(r"[^\x00-\xbf\u2000-\u20cf]")
_KANA = re.compile("[\u3041-\u30fa\uff66-\uff9d]")
_OLD_CODES = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no"}


def detect(text: str) -> str | None:
    if pycld2 is None:
        return None
    sample = " ".join(text[:SAMPLE].split())
    if not sample.isprintable():  # CLD2 refuses control characters and unassigned ones.
        sample = "".join([each if each.isprintable() else " " for each in sample])
    is_telling_script = not sample.isascii() and bool(_OTHER_SCRIPT.search(sample))
    is_reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=is_telling_script)
    code = guesses[0][1].partition("-")[0]
    if code == "ja" and not _KANA.search(sample):  # CLD2 says so of a few Han characters.
        code = "zh"
    return _OLD_CODES.get(code, code) if is_reliable and code not in ("un", "xx") else None


def page_language(title: str, text: str, declared: str | None = None) -> str | None:
    """What the text shows counts for more than what is declared: templates say `en` on any page."""
    # From several places, since a page opens with names and may quote another language.
    pieces = (text[start : start + SAMPLE // 4] for start in (len(text) * n // 5 for n in range(1, 5)))
    sample = (
        " ".join(pieces) if len(text) >= 2 * SAMPLE else text if len(text) >= SAMPLE else f"{title} {text}"
    )
    # Detection is most of the cost of reading a document, and plain English needs none.
    is_plain = sample.isascii() or not _NEITHER_ASCII_NOR_SIGN.search(sample)
    if is_plain and sample.count(" the ") + sample.count(" of ") + sample.count(" and ") >= 4:
        return "en"
    is_telling = len(sample) >= SHORTEST_PLAIN_SAMPLE or not sample.isascii()
    return (is_telling and detect(sample)) or (language_code(declared) if declared else None)


@lru_cache(1024)
def language_code(name: str) -> str | None:
    """`de` for `de`, `DE-at`, `deu` or `German`."""
    from babel.core import Locale, get_global

    code = re.split("[-_]", name.strip().lower())[0]
    if len(code) > 3:
        code = next((key for key, each in Locale("en").languages.items() if each.lower() == code), "und")
    code = _OLD_CODES.get(code) or get_global("language_aliases").get(code, code).partition("_")[0]
    return code if code != "und" and code in get_global("likely_subtags") else None
