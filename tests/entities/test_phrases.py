import random
from urllib.parse import quote

import pyarrow.compute as pc
import pytest

from ibex.entities.corrections.phrases import Phrases, clue_to, words_of
from ibex.entities.corrections.traces import Traces
from ibex.ids import load_types


def phrases_of(address, name, candidates=()):
    traces, phrases = Traces(), Phrases()
    traces.add_identifier([address])
    traces.add_names(load_types()["email"], address, name, candidates)
    for phrase in traces.phrases:
        phrases.add(phrase)
    return phrases


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("María García", "Dr. MARIA GARCIA, chemist", "Dr. [forgotten], chemist"),
        ("María García", "García, María", "[forgotten]"),
        ("María García", "https://a.example/Mar%C3%ADa_Garc%C3%ADa/cv", "https://a.example/[forgotten]/cv"),
        ("María García", "https://a.example/~mariagarcia/", "https://a.example/~[forgotten]/"),
        ("María García", "https://a.example/?to=M7&#64;uni.example&x", "https://a.example/?to=[forgotten]&x"),
        ("María García", "https://m7@uni.example/", "https://[forgotten]/"),
        ("María García", "https://maria-garcia.example/", None),
        ("María García", "María Garcías and Ana García", None),
        ("Maria B. Garcia", "by Maria Garcia", "by [forgotten]"),
        ("Maria", "Santa Maria", None),
        ("王小明", "联系王小明教授", "联系[forgotten]教授"),
        ("王小明", "王明", None),
        ("Иван Петров", f"/{quote('иван-петров')}/", "/[forgotten]/"),
    ],
)
def test_spellings(name, text, expected):
    assert phrases_of("m7@uni.example", name).masked(text) == (expected or text)


@pytest.mark.parametrize(
    ("address", "chosen", "erased"),
    [
        ("x@uni.example", "Ann Lee", ["Ann Lee", "Ann B. Lee"]),
        ("alee@uni.example", None, ["Ann Lee", "Ann B. Lee"]),
        ("alee@uni.example", "Annie Leigh", ["Ann Lee"]),
        ("lee@uni.example", "Bob Lee", ["Bob Lee"]),
        ("carl.roe2@uni.example", None, ["Carl Roe"]),
        ("red.wine@uni.example", None, []),
    ],
)
def test_which_names_are_the_persons(address, chosen, erased):
    candidates = ["Ann Lee", "Ann B. Lee", "Bob Lee", "Contact Us"]
    texts = [*candidates, "Carl Roe", "Red Wine"]
    assert [texts[n] for n in phrases_of(address, chosen, candidates).found_in(texts)] == erased


def test_any_text_is_found_as_by_its_words_and_masked_for_good():
    chance, phrases = random.Random(1), Phrases()
    phrases.add((b"ann", b"lee"))
    pieces = ["Ann", "ánn", "%41nn", "LEE", "lee", *" -–_%\n\0é王ßﬁ", "%20", "%2520", "%C3", "&#32;", "&#0;"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(5000)]
    holders = [n for n, text in enumerate(texts) if b" ann lee " in b" %b " % b" ".join(words_of(text))]
    assert len(holders) > 20
    assert phrases.found_in(texts) == holders
    assert all(pc.match_substring_regex([texts[n] for n in holders], clue_to([(b"ann", b"lee")])).to_pylist())
    assert phrases.found_in([phrases.masked(texts[n]) for n in holders]) == []
    whole = [n for n in holders if len(words_of(texts[n])) == 2]
    assert phrases.found_in(texts, whole=True) == whole
