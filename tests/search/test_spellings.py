"""Queries that are spelt otherwise than the pages, in an index without a harvest."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.making import command, found, index_of, marked

TEXTS = {
    "phones": "AT&T sells phones with Wi-Fi in Lönnhagen.",
    "dont": "Don't sit at home, and don't stay at work.",
    "router": "The wifi router of Mr Mueller sends an e-mail about chocolate.",
    "enabled": "A Wi-Fi-enabled kettle.",
    "spaced": "An x ray of the refrigerator.",
    "poet": "A blue poet with 5G at -40 degrees.",
    "pot": "A pot of Blu glue, 23 pounds.",
    "shoes": "Nike makes running shoes for cities.",
    "ten": "Read ISBN 0-261-10236-2 tonight.",
    "thirteen": "Shelved as 978 0261 10236 1 upstairs.",
    "stray": "Of 261 trees, 2 died, 0 fell and 10236 stand.",
    "barcode": "UPC 036000291452 on the box, see doi:10.1000/182.",
    "staff": "Write to zebediah@staff.example today.",
    "niki": {"text": "Niki compra scarpe rosse.", "lang": "it"},
    "nike": {"text": "Le Nike sono belle.", "lang": "it"},
    "rossa": {"text": "Una scarpa rossa.", "lang": "it"},
    "hindi": {"text": "बच्चे पुस्तकालय में हैं।", "lang": "hi"},
    'odd "id", \\': "A walrus",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    pages = {
        name: {"text": text, "lang": "en"} if isinstance(text, str) else text for name, text in TEXTS.items()
    }
    return index_of(tmp_path_factory.mktemp("spellings"), pages)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("AT&T", {"phones": ["AT&T"]}),
        ("wifi", {"phones": ["Wi-Fi"], "router": ["wifi"], "enabled": ["Wi-Fi-enabled"]}),
        ("Wi-Fi", {"phones": ["Wi-Fi"], "router": ["wifi"], "enabled": ["Wi-Fi-enabled"]}),
        ("emails", {"router": ["e-mail"]}),
        ("x-ray", {"spaced": ["ray"]}),
        ("Müller", {"router": ["Mueller"]}),
        ("Loennhagen", {"phones": ["Lönnhagen"]}),
        ("blue poet", {"poet": ["blue", "poet"]}),
        ("2-3", {"stray": ["2"], "ten": ["2"]}),
        ("9780261102361", {"ten": ["0-261-10236-2"], "thirteen": ["978", "0261", "10236", "1"]}),
        ("ISBN-10: 0261102362", {"ten": ["0-261-10236-2"], "thirteen": ["978", "0261", "10236", "1"]}),
        ("00036000291452", {"barcode": ["036000291452"]}),
        ("https://doi.org/10.1000%2F182", {"barcode": ["doi:10.1000/182"]}),
        ("10.1000/183", {}),
    ],
)
def test_what_is_found_and_marked(index, query, expected):
    assert {hit.id: marked(hit) for hit in index.search(query).hits} == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"Nike"', {"shoes", "nike"}),
        ('"nike"', {"shoes", "nike"}),
        ('"city"', {"shoes"}),
        ('"scarpe rosse"', {"niki", "rossa"}),
        ("phones router -wifi", set()),
        ("phones router -wi-fi", set()),
        ('chocolate -"choco late"', {"router"}),
        ("poet pot -5G", {"pot"}),
        ("poet pot −glue", {"poet"}),
        ("poet pot -40", {"poet", "pot"}),
        ("poet – pot", {"poet", "pot"}),
        ("so what was it that the poet had –glue, I think– with him", {"poet", "pot"}),
        ("site: glue", {"pot"}),
        ('"0261102362" tonight walrus', {"ten", "thirteen"}),
    ],
)
def test_operators(index, query, expected):
    assert set(found(index, query)) == expected


def test_other_words_are_searched_beside_an_id_that_no_page_has(index):
    results = index.search("0-306-40615-2 glue")
    assert ([hit.id for hit in results.hits], results.notes) == (["pot"], ["No page mentions this ISBN."])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Choclate rotuer -glue", "Chocolate router -glue"),
        ('"runing shoes" site:runing.example', '"running shoes" site:runing.example'),
        ("refridgeratr", "refrigerator"),
        ("पुस्तकलय", "पुस्तकालय"),
        ("chocolate", None),
        ("xylophone", None),
    ],
)
def test_suggestions(index, query, expected):
    assert index.search(query).suggestion == expected


def test_a_suggestion_gives_away_no_masked_address(index):
    from ibex.search.web.masking import masked_text

    assert index.search("zebedia").suggestion == "zebediah"
    assert index.search("zebedia", mask=masked_text).suggestion is None


def test_han_characters_alone_are_not_japanese(site):
    assert [site.search(query).language for query in ("北京大学", "München")] == ["zh", "de"]


def test_an_id_may_hold_quotation_marks(index):
    assert [name for name, _ in index.rank("walrus")] == ['odd "id", \\']


PIECES = [
    "wi",
    "fi",
    "e",
    "mail",
    "at",
    "t",
    "ö",
    "-",
    "–",
    "&",
    " ",
    '"',
    "site:",
    "0261102362",
    "%20",
    "@",
    "東",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES)))
def test_marks_are_whole_words_in_order(index, pieces):
    for hit in index.search("".join(pieces)).hits:
        cuts = [cut for span in hit.highlights for cut in span]
        assert cuts == sorted(set(cuts))
        assert all(text == text.strip() != "" for text in marked(hit))


def test_the_command_line(crawl_index):
    def hits(*words):
        return json.loads(command("search", crawl_index, *words, "--format", "json").stdout)["hits"]

    assert "Did you mean chocolate?" in command("search", crawl_index, "choclate").stderr
    assert "one of 30 with this name" in command("search", crawl_index, "Swift Runner 41").stdout
    assert [hit["language"] for hit in hits("Trump", "--page-lang", "German")] == ["de"]
    assert sorted(len(hit["near_copies"]) for hit in hits("slaked")) == [0, 6]
    assert len(hits("slaked", "--no-fold")) == 8
