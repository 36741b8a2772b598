"""The languages of an index and its queries, and which of their words carry no subject."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

import tantivy

from ibex.errors import UsageError
from ibex.search.text.words import words
from ibex.web.languages import language_code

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


def fallback_language(languages: Iterable[str | None]) -> str:
    """For pages that are too short to tell: the first language in Latin letters. Other scripts do tell."""
    from babel.core import get_global

    likely = get_global("likely_subtags")
    return next((code for code in languages if code and "_Latn" in likely.get(code, "")), "en")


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
