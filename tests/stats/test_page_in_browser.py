"""The HTML report, as a user meets it: clicked, narrowed to a phone, and printed."""

import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pypdfium2
import pytest

import ibex
from ibex.stats import write_html
from ibex.stats.places import gs1_place
from ibex.web import registrable_domain
from tests.stats.browser import chromium
from tests.stats.known import HOSTILE, checked, frame, save
from tests.warcs import write_warc

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

ORCID = "0000-0002-1825-0097"
ODD_SITE = "a'$(touch${IFS}ran);`id`.example"
ENDINGS = ["de", "fr", "co.uk", "ch", "nl", "com", "it", "es", "pl", "jp", "ba", "ae", "do"]
PREFIXES = {gs1_place(f"{n:03}99").name: f"{n:03}" for n in range(300, 960) if gs1_place(f"{n:03}99").code}
# Each text that is cut off, or runs out of its cell, its card or the window.
CLIPPED = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), clipped = [];
  while (texts.nextNode()) {
    const text = texts.currentNode, range = document.createRange();
    range.selectNode(text);
    const own = range.getBoundingClientRect();
    for (let box = text.parentElement; box && own.width && text.data.trim(); box = box.parentElement) {
      const room = box.getBoundingClientRect();
      const isCut = getComputedStyle(box).overflowY !== "visible" && own.bottom > room.bottom + 1;
      if (isCut || own.left < room.left - 1 || own.right > room.right + 1) clipped.push(text.data);
    }
  }
  return clipped;
}"""


def invented_things():
    """(type, ID, name, URLs). There are more countries than fit on a sheet of paper."""
    for number, (country, prefix) in enumerate(PREFIXES.items()):
        for serial in range(556 if country == "Germany" else 1 + number % 3):
            shops = [f"https://shop{serial % 2}.{ending}/{prefix}/{serial}" for ending in ENDINGS]
            yield "gtin", checked(f"0{prefix}9900{serial:05}"), f"Dark Pen {prefix} no. {serial % 7}", shops
    for site in range(6):
        for serial in range(10 + site):
            yield "doi", f"10.100{site}/{serial}", f"Paper {site} {serial}", [f"https://list{site}.example/"]
    yield "doi", "10.2000/busy", None, [f"https://busy.example/{page}" for page in range(50)]
    yield "doi", "10.2000/cv", f"Works of {ORCID}", ["https://list5.example/"]
    yield "doi", "10.2000/own", "A profile", [f"https://list5.example/{ORCID}"]
    for cas, name in HOSTILE.items():
        yield "cas", cas, name, [f"https://{ODD_SITE}/{cas}"]
    yield "cas", "64-17-5", "Ethanol" * 30, [f"https://{'long' * 15}.example/", "https://blogspot.com/"]
    yield "cas", "67-64-1", "Acetone", ["https://lab.blogspot.com/"]
    for mailbox, name in enumerate(["Ann Lee"] * 3 + ["Odile Varga"] * 2 + ["Ann Quist"]):
        yield "email", f"p{mailbox}@uni.example", name, ["https://uni.example/staff"]
    yield "orcid", ORCID, "Josiah Carberry", ["https://uni.example/staff"]
    yield "badge", "B-17", "Ulla Brandt", ["https://uni.example/staff"]


THINGS = list(invented_things())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    entities = [
        (kind, key, name, name and 0.95, len(urls), len(set(map(registrable_domain, urls))), urls[0])
        for kind, key, name, urls in THINGS
    ]
    mentions = [
        (kind, key, url, registrable_domain(url), True) for kind, key, _, urls in THINGS for url in urls
    ]
    return save(
        tmp_path_factory.mktemp("browser") / "Ann's  $HOME ids",
        types=["isbn", "gtin", "cas", "doi", "email", "orcid", "badge"],
        entities=frame("entities", entities),
        mentions=frame("mentions", mentions),
    )


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Opens the report on a harvest, which is written once for each choice of options."""
    written = {}
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(10_000)

        def show(harvest, width=1280, **options):
            if (key := (harvest, *options.items())) not in written:
                written[key] = tmp_path_factory.mktemp("report") / "report.html"
                write_html(harvest, written[key], **{"top": 3} | options)
            page.emulate_media(media="null")
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(written[key].as_uri())
            return page

        yield show


def card(page, title):
    return page.locator("figure").filter(has=page.locator("figcaption", has_text=title))


def labels(chart):
    return chart.locator("td.label:visible").all_inner_texts()


def open_row(chart, label):
    chart.get_by_role("button", name=label, exact=True).press("Enter")
    return chart.locator(".things:visible")


def open_everything(page):
    page.locator("[aria-expanded=false]").evaluate_all("buttons => buttons.forEach((b) => b.click())")


def links(things):
    return things.locator("a").evaluate_all("all => all.map((a) => [a.textContent, a.getAttribute('href')])")


@pytest.mark.parametrize(
    ("title", "label", "id_start", "url_start", "count"),
    [
        ("Identifiers by type", "Papers (DOI)", "10.", "https://list", 5),
        ("Papers (DOI)", "list4.example", "10.1004/", "https://list4.example/", 5),
        ("Products (barcode)", "shop0.ba", "0", "https://shop0.ba/", 5),
        ("Countries", "Germany", f"0{PREFIXES['Germany']}", "https://shop", 5),
        ("Papers by the publisher's prefix", "10.1005", "10.1005/", "https://list5.example/", 5),
    ],
)
def test_a_row_opens_to_named_things_and_their_sources(
    show, folder, title, label, id_start, url_start, count
):
    chart = card(show(folder), title)
    assert not chart.locator("a:visible").count()
    shown = links(open_row(chart, label))
    true = {(name, url) for _, key, name, urls in THINGS if key.startswith(id_start) for url in urls}
    assert len({name for name, _ in shown}) == len(shown) == count
    assert all((name, url) in true and url.startswith(url_start) for name, url in shown)
    assert not open_row(chart, label).count()


def test_a_country_opens_from_the_map(show, folder):
    page = show(folder)
    assert "United Kingdom" not in labels(card(page, "Countries"))
    page.locator("#map-GB").dispatch_event("click")
    assert f"Dark Pen {PREFIXES['United Kingdom']}" in page.locator(".things:visible").inner_text()


@pytest.mark.parametrize("options", [{}, {"by": "host", "type": "cas", "top": 0}])
def test_each_command_gives_the_rows_that_were_counted(show, folder, cli, options):
    groups = show(folder, **options).locator("tbody:has(.things):nth-of-type(-n + 6)")
    rows = groups.evaluate_all(
        "all => all.map((g) => [g.querySelector('code').textContent, +g.rows[0].cells[1].dataset.value])"
    )
    assert len(rows) >= 5
    for command, count in rows:
        ids = [row["id"] for row in csv.DictReader(io.StringIO(cli(*shlex.split(command)[1:]).stdout))]
        assert len(set(ids)) == len(ids) == count, command


def test_a_copied_command_is_safe_in_a_shell(show, folder, tmp_path):
    page = show(folder)
    open_row(card(page, "Chemicals (CAS)"), ODD_SITE.lower()).locator("code").click()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = page.evaluate("getSelection().toString()")
    result = subprocess.run(
        ["sh", "-c", command], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert [row["id"] for row in csv.DictReader(io.StringIO(result.stdout))] == list(HOSTILE)
    assert (result.stderr, list(tmp_path.iterdir())) == ("", [])


def test_a_folder_that_is_named_after_an_address_is_left_out_of_commands(show, harvest):
    page = show(harvest)
    assert "Run the commands in the harvest's folder" in page.inner_text("#overview")
    things = open_row(card(page, "Identifiers by type"), "Books (ISBN)")
    assert things.locator("code").inner_text() == "ibex export . --type isbn"


def test_people_are_not_listed_and_names_do_nothing(show, folder):
    page = show(folder, top=0)
    open_everything(page)
    for private in ("@uni", ORCID, "Carberry", "B-17", "Brandt"):
        assert private not in page.content()
    assert "may be personal data" in card(page, "Email addresses").inner_text()
    assert HOSTILE["7732-18-5"] in page.inner_text("#overview")
    assert page.title().endswith("ibex harvest report")


def test_a_name_is_shown_only_if_several_addresses_have_it(show, folder):
    page = show(folder)
    assert [labels(card(page, f"{part} names")) for part in ("First", "Last", "Full")] == [
        ["Ann"],
        ["Lee"],
        ["Ann Lee"],
    ]


def test_a_company_has_no_guessed_name(show, folder):
    chart = card(show(folder), "Companies")
    assert "Dark" not in chart.inner_text()
    things = open_row(chart, labels(chart)[0])
    assert f"Dark Pen {PREFIXES['Germany']}" in things.inner_text() and "all 556" in things.inner_text()


def test_a_brand_joins_its_prefixes_before_the_top_is_cut(show, stated, cli):
    page = show(stated, 360, top=2)
    chart = card(page, "Companies")
    assert labels(chart) == ["Stabilo", "5000159"] and "The top 2, of 3" in chart.inner_text()
    things = open_row(chart, "Stabilo")
    assert {name.split()[2] for name, _ in links(things)} == {"4006381", "704461"}
    exports = [cli(*shlex.split(command)[1:]).stdout for command in things.locator("code").all_inner_texts()]
    assert [text.count("\ngtin,") for text in exports] == [4, 2] and "all 6" in things.inner_text()
    assert labels(card(page, "Papers by the publisher's prefix")) == ["Heron Press (10.1000)", "10.1001"]
    assert page.evaluate(CLIPPED) == []


def test_years_and_shops_are_shown_or_said_to_be_missing(show, stated, folder):
    page = show(stated, 360, top=1)
    years, shops = card(page, "Papers (DOI) by year"), card(page, "Offers by shop")
    assert labels(years) == ["2021", "2019", "1998"]
    years.get_by_role("button", name="Year").click()
    assert labels(years) == ["1998", "2019", "2021"]
    assert shops.locator("td").all_inner_texts() == ["socks.example", "12", "1", "pens.example", "9", "9"]
    assert page.evaluate(CLIPPED) == []
    missing = show(folder).inner_text("#overview")
    assert "No years of publication" in missing and "no offers" in missing


def test_sorting_by_pages_finds_the_site_with_the_most_pages(show, folder):
    chart = card(show(folder), "Papers (DOI)")
    assert "The top 3 by each column, of 7" in chart.inner_text()
    assert labels(chart)[:3] == ["list5.example", "list4.example", "list3.example"]
    things = open_row(chart, "busy.example")
    chart.get_by_role("button", name="Pages").click()
    assert labels(chart)[:2] == ["busy.example", "list5.example"]
    assert chart.locator("tbody tr").nth(1).inner_text() == things.inner_text()


def test_a_table_sorts_all_its_rows_by_any_column(show, folder):
    chart = card(show(folder), "Countries")
    chart.get_by_role("button", name="Country").click()
    assert labels(chart)[:2] == sorted(PREFIXES)[:2] and len(labels(chart)) == 12
    chart.get_by_role("button", name=f"Show all {len(PREFIXES)} rows").click()
    counts = sorted(Counter(key[1:4] for kind, key, *_ in THINGS if kind == "gtin").values())
    for expected in (counts[::-1], counts):
        chart.get_by_role("button", name="Products").click()
        assert list(map(int, chart.locator("td.label + td:visible").all_inner_texts())) == expected


def test_a_damaged_and_narrowed_harvest_says_so_with_its_date_and_inputs(show, tmp_path):
    crawl, ids = tmp_path / "crawl", tmp_path / "ids"
    crawl.mkdir()
    for name in ("whole", "cut"):
        pages = [(f"https://a.example/{name}/{n}", "<p>ISBN 978-0-261-10236-1") for n in range(5)]
        write_warc(crawl / f"{name}.warc.gz", pages)
    os.truncate(crawl / "cut.warc.gz", (crawl / "cut.warc.gz").stat().st_size - 60)
    (crawl / "junk.warc.gz").write_text("not an archive")
    ibex.harvest(crawl, out=ids, types="isbn", domain="a.example", workers=1)
    page = show(ids)
    day = json.loads((ids / "run.json").read_text())["finished"][:10]
    assert re.fullmatch(
        rf"Harvested on {day} \d\d:\d\d UTC from .*/crawl/ \(3 inputs\)", page.inner_text(".origin")
    )
    assert "incomplete. 1 of 3 inputs was damaged and read only in part: cut.warc.gz" in page.inner_text(
        "#faults"
    )
    assert "1 of 3 inputs was not read: junk.warc.gz" in page.inner_text("#faults")
    assert "The harvest read only the domains a.example" in page.inner_text("#filters")


def test_only_a_report_on_some_types_says_that_it_is_filtered(show, folder):
    assert not show(folder).locator(".notice").count()
    assert "counts only cas, doi, and leaves out isbn" in show(folder, type="cas,doi").inner_text("#filters")


def test_a_type_with_no_hits_is_named_and_leaves_no_bare_legend(show, folder):
    for options in ({}, {"type": "isbn"}):
        page = show(folder, **options)
        assert labels(card(page, "Identifiers by type"))[-1] == "Books (ISBN)"
        assert "None found: Books (ISBN)." in page.inner_text("#overview")
    assert (page.locator(".legend").count(), page.locator("h2").count()) == (0, 1)


def test_labels_need_no_manual(show, folder):
    page = show(folder)
    headings = page.locator("h2, figcaption, th, dt, #overview td.label").all_inner_texts()
    assert {"Email addresses", "Papers (DOI)", "Switzerland"} <= set(headings)
    assert not [text for text in headings if re.search(r"^[A-Z]{2}$|^Addresses|Documents|GS1|ntities", text)]
    assert "GS1, the body that issues barcodes" in page.inner_text("#products")


@pytest.mark.parametrize(
    ("width", "media"), [(360, "screen"), (720, "screen"), (1280, "screen"), (718, "print")]
)
def test_nothing_is_clipped(show, folder, width, media):
    """A4 is 718 pixels wide inside margins of 1 cm."""
    page = show(folder, width)
    page.emulate_media(media=media)
    open_everything(page)
    # As wide as a whole crawl's figures.
    page.locator("dd").evaluate_all("all => all.forEach((each) => { each.textContent = '3,000,000,000' })")
    page.locator(".matrix td:text-is('556')").evaluate_all("all => { all[0].textContent = '888.8K' }")
    assert page.locator(".matrix td:text-is('556'):visible").count() >= 9
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_printing_keeps_every_row(show, folder):
    page = show(folder, top=0)
    # A PDF holds a row's label apart from its figures.
    rows = page.locator(".chart tbody tr:first-child, .matrix tbody tr").evaluate_all(
        "all => all.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )
    expected = Counter(
        "".join(text.split()) for label, *figures in rows for text in (label, "".join(figures))
    )
    pdf = pypdfium2.PdfDocument(page.pdf(format="A4", margin=dict.fromkeys(["top", "left", "right"], "1cm")))
    # Only text that lies on its sheet.
    printed = "".join("".join(sheet.get_textpage().get_text_bounded() for sheet in pdf).split())
    assert len(rows) > 2 * len(PREFIXES) > 200
    assert [text for text, count in expected.items() if printed.count(text) < count] == []
