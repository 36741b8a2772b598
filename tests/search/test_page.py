"""The search page, in a real browser of a phone's width."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

import ibex
from tests.search.making import LONG_NAME, gtin, index_of, serving, write_jsonl
from tests.search.test_languages import ENGLISH, needs_models
from tests.stats.browser import FLAGS
from tests.warcs import write_warc

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
CLIPPED = """() => [...document.querySelectorAll("html, main *, label, select")]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        yield browser.new_page(viewport={"width": 360, "height": 700})
        browser.close()


@pytest.fixture(scope="module")
def url(crawl_index):
    with serving(crawl_index) as address:
        yield address


@pytest.fixture(scope="module")
def plain_url(tmp_path_factory):
    """Of an index with a dictionary and no harvest."""
    folder = tmp_path_factory.mktemp("plain")
    (folder / "hi-en.tsv").write_text("नदी\triver\n", encoding="utf-8")
    numbers = write_jsonl(
        folder / "numbers.jsonl", [{"_id": "n", "text": "Of 261 trees, 2 died and 0 fell."}]
    )
    files = [*Path(__file__).with_name("cases").glob("*.jsonl"), numbers]
    # The files share their IDs, so each document is named by its title.
    records = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    documents = {
        each.get("title", "numbers"): each | {"_id": each.get("title", "numbers")} for each in records
    }
    index_of(folder, documents | ENGLISH, dictionaries=[folder / "hi-en.tsv"])
    with serving(folder / "index") as address:
        yield address


def ask(page, url, query, /, **parameters):
    page.goto(f"{url}?{urlencode({'q': query, **parameters})}")
    assert page.evaluate(CLIPPED) == []


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def test_by_keyboard(page, url):
    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto(url)
    page.wait_for_selector("input:focus")
    page.keyboard.type("heron")
    press("Enter")
    assert page.locator(".hits li").count() == 10
    page.keyboard.press("Shift+Tab")
    assert page.locator(":focus").inner_text() == "Next"
    press("Enter")
    assert page.locator(".status").inner_text() == "Results 11–20"

    page.goto(f"{url}?q=oddity&summaries=on")
    assert page.title() == "oddity – ibex search"
    assert page.locator("script, img").count() == 0
    assert "<script>" in page.locator(".snippet").inner_text()

    page.goto(f"{url}?q=0261102362")
    assert page.locator(".card h2").inner_text() == "The Salt Orchard"
    assert page.locator("html").evaluate("root => root.scrollWidth - root.clientWidth") == 0


@pytest.mark.parametrize(
    ("query", "cards"),
    [
        ("Felt Sleeve - Phone 16 Pro", ["Felt Sleeve - Phone 16 Pro | Grey"]),
        ("ochre felt sleeve phone 16 pro", ["Felt Sleeve - Phone 16 Pro | Ochre"]),
        ("Felt Sleeve - Phone 17", []),
        (LONG_NAME, [LONG_NAME]),
        ("war", ["War"]),
        ("Cold War", []),
        ("war games", []),
        ("New York review", ["New York"]),
        ("New York Times", []),
    ],
)
def test_a_card_is_for_the_thing_that_is_named(page, url, query, cards):
    ask(page, url, query)
    assert texts(page, ".card h2") == cards


def test_a_card_shows_its_facts_and_each_shops_newest_offer(page, tmp_path):
    def shop(host, price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "InStock"}
        item = {
            "@type": "Product",
            "name": "Fjell Dome 2 Hiking Tent",
            "gtin13": gtin(7),
            "brand": "Fjell",
            "offers": offer,
        }
        return (
            f"https://{host}/tent",
            f'<script type="application/ld+json">{json.dumps(item)}</script><h1>{item["name"]}</h1>',
        )

    write_warc(tmp_path / "crawl/old.warc", [shop("north.example", 250)], date="2025-01-05T00:00:00Z")
    newer = [shop("north.example", 199.5), shop("south.example", 1210)]
    write_warc(tmp_path / "crawl/new.warc", newer, date="2026-03-01T00:00:00Z")
    ibex.harvest(tmp_path / "crawl", out=tmp_path / "ids", offers=True)
    ibex.search.build_index(tmp_path / "crawl/new.warc", out=tmp_path / "index", harvest=tmp_path / "ids")
    with serving(tmp_path / "index") as address:
        ask(page, address, "Fjell Dome 2")
    assert list(zip(texts(page, ".card dt"), texts(page, ".card dd"), strict=True))[:3] == [
        ("Brand", "Fjell"),
        ("Offer", "199.50 EUR at north.example, in stock, 2026-03-01"),
        ("Offer", "1,210.00 EUR at south.example, in stock, 2026-03-01"),
    ]


def test_variants_share_a_card(page, url):
    ask(page, url, "Swift Runner 41")
    assert texts(page, ".card summary") == ["One of 30 variants with this name"]
    assert page.locator(".hits h2").first.bounding_box()["y"] < 600
    page.locator("summary").click()
    assert texts(page, "details li")[-1] == "and 9 more"
    follow(page, f"0{gtin(101)}")
    assert texts(page, ".card .kind") == [f"GTIN 0{gtin(101)}"]


def test_a_page_that_only_links_to_an_id_shows_its_name(page, url):
    ask(page, url, "978-0-06-065292-0")
    assert texts(page, ".hits li:has-text('Also bought') mark") == ["Tide", "Tables"]
    assert texts(page, ".sources li") == ["Tide Tables shelf.example", "Also bought list.example"]


def test_pages_are_filtered_by_language(page, url):
    ask(page, url, "Trump")
    assert sorted(texts(page, ".hits h2")) == ["Bahn", "Visit"]
    assert page.get_by_label("Query is in").input_value() == ""
    page.get_by_label("Only pages in").select_option(label="German")
    follow(page, "Search", "button")
    assert texts(page, ".hits h2") == ["Bahn"]
    ask(page, url, "heron", page_lang="de")
    follow(page, "Search pages in any language")
    assert len(texts(page, ".hits h2")) == 10


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("netz -5G", ["Bahn"]),
        ("netz –Bahn", ["Funk"]),
        ('7722-64-7 "Chameleon mineral"', ["Permanganate"]),
        ("site: past.example", ["History"]),
    ],
)
def test_operators(page, url, query, titles):
    ask(page, url, query)
    assert texts(page, ".hits h2") == titles


def test_an_isbn_that_no_page_has(page, url, plain_url):
    for address, isbn in (url, "0-306-40615-2"), (plain_url, "0-261-10236-2"):
        ask(page, address, isbn)
        assert (texts(page, ".note"), texts(page, ".hits li")) == (["No page mentions this ISBN."], [])


def test_near_copies_are_folded_and_can_be_shown(page, url):
    ask(page, url, "slaked")
    assert len(texts(page, ".hits li")) == 2  # The putty has the same title, and another text.
    follow(page, "Show 6 near copies")
    assert len(texts(page, ".hits li")) == 8


def test_a_misspelt_word_gets_a_suggestion(page, url):
    ask(page, url, "choclate")
    assert texts(page, ".suggestion") == ["Did you mean chocolate?"]
    follow(page, "chocolate")
    assert (texts(page, ".hits h2"), texts(page, ".suggestion")) == (["History"], [])


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("wifi", ["Wi-Fi"]),
        ("coworking", ["co-working"]),
        ("e-mail", ["email"]),
        ("Loennhagen", ["Lönnhagen"]),
    ],
)
def test_other_spellings(page, plain_url, query, marks):
    ask(page, plain_url, query)
    assert texts(page, "mark") == marks


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("München", "3 results"),
        ("北京大学", "2 results"),
        ("Wann wird das neue Netz gebaut und wer bezahlt dafür?", "2 results, for a query in German"),
    ],
)
def test_only_a_sure_language_is_named(page, url, query, status):
    ask(page, url, query)
    assert texts(page, ".status") == [status]


@pytest.mark.parametrize("number", [9, 999])
def test_a_page_past_the_end_leads_back(page, url, number):
    ask(page, url, "heron", page=number)
    follow(page, "Back to the results")
    assert texts(page, ".status") == ["Results 1–10"]


def test_a_dictionary_crosses_languages(page, plain_url):
    ask(page, plain_url, "नदियों के बारे में")
    assert (texts(page, "mark"), texts(page, ".status")) == (["river"], ["1 result, for a query in Hindi"])


@needs_models
def test_a_sentence_model_and_a_translator_cross_languages(page, tmp_path):
    index_of(tmp_path, ENGLISH, multilingual=True)
    with serving(tmp_path / "index", "--translator", "google-t5/t5-small") as address:
        ask(page, address, "Woraus wird das Brot gebacken?")
        assert (texts(page, ".hits h2")[0], texts(page, ".more")) == ("bread", [])
        page.get_by_label("Translate snippets").check()
        follow(page, "Search", "button")
        translation = texts(page, ".more[lang=de]")[0]
        assert translation.startswith("In German") and "Brot" in translation
