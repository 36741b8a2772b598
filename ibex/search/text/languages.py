"""Which language a text is in, and which of its words carry no subject."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files

import pycld2
import regex
import tantivy

from ibex.errors import UsageError
from ibex.search.text.words import words

SAMPLE = 300
# A list of names in plain letters looks like any language.
SHORTEST_PLAIN_SAMPLE = 100
_REFUSED_BY_CLD2 = regex.compile(r"[\p{Cc}\p{Cs}\p{Cn}]")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_OLD_CODES = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no"}
_TANTIVY_LISTS = {
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}


def detect(text: str) -> str | None:
    sample = text[:SAMPLE]
    if not sample.isascii() or not sample.isprintable():
        sample = _REFUSED_BY_CLD2.sub(" ", sample)
    is_telling_script = not sample.isascii() and bool(_OTHER_SCRIPT.search(sample))
    is_reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=is_telling_script)
    code = guesses[0][1].partition("-")[0]
    if code == "ja" and not _KANA.search(sample):  # CLD2 says so of a few Han characters.
        code = "zh"
    return _OLD_CODES.get(code, code) if is_reliable and code not in ("un", "xx") else None


def page_language(title: str, text: str, declared: str | None = None) -> str | None:
    """What the text shows counts for more than what is declared: templates say `en` on any page."""
    start = max(0, len(text) // 2 - SAMPLE)  # Pages open with menus and names.
    sample = text[start : start + SAMPLE] if len(text) >= SAMPLE else f"{title} {text}"
    # Detection is most of the cost of reading a document, and plain English needs none.
    if sample.isascii() and sample.count(" the ") + sample.count(" of ") + sample.count(" and ") >= 4:
        return "en"
    is_telling = len(sample) >= SHORTEST_PLAIN_SAMPLE or not sample.isascii()
    return (is_telling and detect(sample)) or (language_code(declared) if declared else None)


def fallback_language(languages: Iterable[str | None]) -> str:
    """For pages that are too short to tell: the first language in Latin letters. Other scripts do tell."""
    from babel.core import get_global

    likely = get_global("likely_subtags")
    return next((code for code in languages if code and "_Latn" in likely.get(code, "")), "en")


@lru_cache(1024)
def language_code(name: str) -> str | None:
    """`de` for `de`, `DE-at`, `deu` or `German`."""
    from babel.core import Locale, get_global

    code = re.split("[-_]", name.strip().lower())[0]
    if len(code) > 3:
        code = next((key for key, each in Locale("en").languages.items() if each.lower() == code), "und")
    code = _OLD_CODES.get(code) or get_global("language_aliases").get(code, code).partition("_")[0]
    return code if code != "und" and code in get_global("likely_subtags") else None


def checked_language(name: str) -> str:
    if code := language_code(name):
        return code
    raise UsageError(f"{name[:40]!r} is not a language code, such as en, de or hi")


@cache
def stop_word_test(language: str) -> Callable[[str], bool]:
    own: set[str] = set()
    for line in files(__package__).joinpath("stopwords.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(f"{language} "):
            own.update(words(line.removeprefix(language)))
    if language not in _TANTIVY_LISTS:
        return own.__contains__
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    analyzer = builder.filter(tantivy.Filter.stopword(_TANTIVY_LISTS[language])).build()
    return lambda word: word in own or not analyzer.analyze(word)
