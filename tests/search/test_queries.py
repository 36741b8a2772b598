import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.making import command, found, index_of, marked

KILN, NEWS = "https://pots.example/kiln", "https://www.pots.example/blog/news"
BOOK, CLUB = "https://books.example/salt-orchard", "https://club.example/june"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("fired", {KILN}),
        ("glaze melts", {KILN, NEWS}),
        ('"glaze melts"', {KILN}),
        ("“glaze melts”", {KILN}),
        ('"melts glaze"', set()),
        ('"the end of it"', {KILN}),
        ("glaze -stoneware", {NEWS}),
        ('glaze -"glaze shed"', {KILN}),
        ("-glaze", set()),
        ("glaze site:pots.example", {KILN, NEWS}),
        ("glaze SITE:https://www.Pots.example/blog/", {NEWS}),
        ("glaze site:ots.example", set()),
        ("glaze site:mirror.example", {"https://mirror.example/copies/pots/kiln"}),
        ("salt -site:farm.example", {BOOK}),
        ("site:club.example site:books.example", {BOOK, CLUB}),
        ('(stoneware] "', {KILN}),
        ("wheelbarrow", {"https://pots.example/tools/wheelbarrow"}),
        ("ceramics", {KILN, NEWS}),
        ("menuword", set()),
        ("", set()),
        ('I should like to know all that you have on "slowly melting" stoneware', {KILN, NEWS}),
    ],
)
def test_operators_and_fields(site, query, expected):
    assert set(found(site, query)) == expected


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(['"', "-", "site:", " ", "glaze", "(", "\ud800", "\0", "भा", "東"]) | st.text())
)
def test_any_text_is_a_query(site, pieces):
    hits = site.search("".join(pieces)).hits
    assert [hit.rank for hit in hits] == list(range(1, len(hits) + 1))


def test_pages_of_results_fit_together(site):
    pages = [site.search("heron", 10, offset=offset) for offset in (0, 10, 20)]
    assert [page.more for page in pages] == [True, True, False]
    assert [hit.id for page in pages for hit in page.hits] == [name for name, _ in site.rank("heron")]


def test_duplicates_collapse(site):
    (hit,) = site.search("stoneware").hits
    assert (hit.url, hit.duplicates) == (KILN, ["https://mirror.example/copies/pots/kiln"])


@pytest.mark.parametrize(
    "query", ["9780261102361", "0-261-10236-2", "ISBN 978 0 261 10236 1", '"0261102362"']
)
def test_an_id_in_any_spelling_finds_its_pages_and_card(site, query):
    results = site.search(query)
    assert [hit.id for hit in results.hits] == [BOOK, CLUB]
    (card,) = results.entities
    assert (card["id"], card["name"], card["sources"]) == ("9780261102361", "The Salt Orchard", [BOOK, CLUB])
    assert card["attributes"]["author"] == ["Mira Voss"]


def test_an_id_is_marked_as_each_page_spells_it(site):
    assert [marked(hit) for hit in site.search("9780261102361").hits] == [
        ["978-0-261-10236-1"],
        ["0261102362"],
    ]


def test_a_snippet_starts_at_the_line_of_the_match(tmp_path):
    index = index_of(tmp_path, {"a": "Basket (0)\n\nFree delivery\nThe copper  kettle\nIn stock"})
    assert index.search("kettle").hits[0].snippet == "… The copper kettle In stock"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("usa", {"dotted": ["U.S.A"], "plain": ["USA"]}),
        ("U.S.A.", {"dotted": ["U.S.A"], "plain": ["USA"]}),
        ('"made in the u.s.a"', {"dotted": ["Made", "U.S.A"]}),
        ("u.s. zebra", {"short": ["U.S"]}),
        ("xy", {}),
    ],
)
def test_an_abbreviation_matches_with_or_without_its_dots(tmp_path, query, expected):
    texts = {"dotted": "Made in the U.S.A.", "plain": "USA today", "short": "U.S. law", "host": "x.y.example"}
    assert {hit.id: marked(hit) for hit in index_of(tmp_path, texts).search(query).hits} == expected


def test_a_name_finds_pages_that_give_only_the_id(site):
    results = site.search("salt orchard")
    assert results.hits[0].id == BOOK
    assert CLUB in [hit.id for hit in results.hits]
    assert [card["id"] for card in results.entities] == ["9780261102361"]
    assert not site.search("salt").entities


def test_snippet_shows_where_the_words_meet_and_summary_is_short(tmp_path):
    filler = "Une phrase déjà écrite remplit la page. "
    text = f"Copper is old. {filler * 900}Then copper wires were drawn. {filler * 50}"
    (hit,) = (
        index_of(tmp_path, {"a": {"text": text, "lang": "en"}}).search("copper wire", summaries=True).hits
    )
    assert marked(hit) == ["copper", "wires"]
    assert len(hit.snippet) < 250
    assert 0 < len(hit.summary) <= 480
    assert hit.summary.startswith("Copper is old.")


def test_ranking_uses_title_nearness_and_links(tmp_path):
    others = "one two three four five six seven eight nine ten"
    documents = {
        "apart": f"solar {others} panel",
        "close": f"solar panel {others}",
        "in-text": {"title": "notes", "text": "quartz mining"},
        "in-title": {"title": "quartz", "text": "notes mining"},
        "alone": "tundra alpha",
        "cited": "tundra gamma",
        **{f"citing{n}": {"text": f"paper {n}", "links": ["cited"]} for n in range(5)},
    }
    index = index_of(tmp_path, documents)
    assert found(index, "solar panel") == ["close", "apart"]
    assert found(index, "quartz") == ["in-title", "in-text"]
    assert found(index, "tundra") == ["cited", "alone"]


def test_near_copies_do_not_lift_each_other_over_a_full_match(tmp_path):
    copy = "sodium hydride catalogue: sodium borohydride, sodium amide, packing and prices, sheet"
    documents = {f"copy{n}": f"{copy} {n}" for n in range(4)} | {
        f"other{n}": f"chloride {n}" for n in range(4)
    }
    documents["both"] = "chloride of potassium is sold here, next to salts of lithium and of sodium"
    assert found(index_of(tmp_path, documents), "sodium chloride")[0] == "both"


LANGUAGES = [
    ("de", "Die alten Häuser stehen seit vielen Jahren am Ufer des Flusses.", "Haus", "Häuser"),
    ("es", "Las canciones más bonitas se cantan en el pueblo durante la fiesta.", "cancion", "canciones"),
    ("hi", "बच्चे पुस्तकालय में किताबें पढ़ रहे हैं और खुश हैं।", "किताब", "किताबें"),
    ("mr", "मुले शाळेत जातात आणि तेथे खूप अभ्यास करतात.", "शाळा", "शाळेत"),
    ("ta", "மாணவர்கள் நூலகத்தில் புத்தகங்களை படிக்கிறார்கள்", "புத்தகம்", "புத்தகங்களை"),
    ("zh", "我们明天去北京大学参观图书馆。", "北京", "北京"),
    ("ja", "昨日は家族と一緒にタワーを見に行きました。", "タワー", "タワー"),
    ("ko", "우리는 내일 부산에서 친구를 만납니다.", "부산", "부산"),
    ("en", "Most of the engine and all of the tools of the team are written in C++.", "c++", "C++"),
]


@pytest.fixture(scope="module")
def many_languages(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("languages"), {code: text for code, text, *_ in LANGUAGES})


@pytest.mark.parametrize(("code", "text", "query", "word"), LANGUAGES, ids=[case[0] for case in LANGUAGES])
def test_words_are_split_and_stemmed_for_the_language(many_languages, code, text, query, word):
    (hit,) = many_languages.search(query).hits
    assert (hit.id, hit.language, marked(hit)) == (code, code, [word])


def test_short_english_among_hindi_pages_is_stemmed_as_english(tmp_path):
    assert found(index_of(tmp_path, {"hi": LANGUAGES[2][1], "en": "rivers"}), "river") == ["en"]


def test_phrases_in_a_script_without_spaces(many_languages):
    assert found(many_languages, '"北京大学"') == ["zh"]
    assert found(many_languages, '"大学北京"') == []


def test_command_formats(crawl_index, tmp_path):
    table = command("search", crawl_index, "oddity", "-heron").stdout
    assert "**oddity**" in table and "\x1b" not in table
    assert (
        json.loads(command("search", crawl_index, "fired", "--format", "json").stdout)["hits"][0]["url"]
        == KILN
    )
    (tmp_path / "q.jsonl").write_text('\ufeff{"_id": "q 1", "text": "heron"}\r\n\r\n', encoding="utf-8")
    run = command("search", crawl_index, "--queries", tmp_path / "q.jsonl", "--format", "trec").stdout
    rows = [line.split() for line in run.splitlines()]
    assert [(row[0], row[1], row[3], row[5]) for row in rows] == [
        ("q%201", "Q0", str(n), "ibex") for n in range(1, 26)
    ]
    scores = [float(row[4]) for row in rows]
    assert scores == sorted(set(scores), reverse=True)


def test_wrong_usage(crawl_index, tmp_path):
    for words, message in [
        ([tmp_path, "x"], "holds no index"),
        ([crawl_index], "either a QUERY"),
        ([crawl_index, "x", "--lang", "klingonish"], "not a language code"),
        ([crawl_index, "x", "--tpo", "3"], "No such option"),
    ]:
        result = command("search", *words)
        assert result.exit_code == 2 and message in result.stderr


def test_sites_as_people_type_them(tmp_path):
    urls = {
        "plain": "https://münchen.example/wiki/Café/a",
        "coded": "https://xn--mnchen-3ya.example/wiki/Caf%C3%A9/b",
        "deep": "https://deep.example/a/b/c/d/e/f_(g)",
    }
    index = index_of(tmp_path, {name: {"text": f"page {name}", "url": url} for name, url in urls.items()})
    for query in ("site:münchen.example", "site:xn--mnchen-3ya.example/wiki/café"):
        assert sorted(found(index, query)) == ["coded", "plain"]
    for query in ("page (site:deep.example)", "site:deep.example, page", f"site:{urls['deep']}"):
        assert found(index, query) == ["deep"]


def test_any_argument_is_a_query_after_two_dashes(crawl_index):
    assert "birds.example" in command("search", crawl_index, "--", "--heron").stdout
    assert command("search", crawl_index, "--heron").exit_code == 2
    assert "birds.example" in command("search", crawl_index, "heron \udcff", "--format", "json").stdout


@pytest.mark.parametrize(
    "words", ["index a --out b", "search a b", "train-ranker a --queries b --qrels c", "serve a"]
)
def test_a_missing_extra_gives_the_command_that_installs_it(tmp_path, words):
    script = "import sys; sys.modules['tantivy'] = None; from ibex_cli.main import main; main()"
    ended = subprocess.run([sys.executable, "-c", script, *words.split()], cwd=tmp_path, capture_output=True)
    assert (ended.returncode, b"pip install 'ibex-harvest[search]'" in ended.stderr) == (2, True)
