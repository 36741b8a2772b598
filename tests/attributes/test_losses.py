"""No page, template or value is dropped for being one too many."""

import json
import os

import pandas as pd

import ibex
from ibex.attributes.extraction.markup import stated_by
from ibex.web import Page
from tests.attributes.sites import Site, book, site
from tests.warcs import write_warc

AUTHORS = [f"Ann {first}{second}son" for first in "BCDFGHJKLM" for second in "aeiouyrl"]


def markup(**item):
    item |= {"@context": "https://schema.org", "@type": "Book", "isbn": "9781999930417", "genre": "Crafts"}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def test_a_long_stated_list_is_whole():
    assert stated_by(Page.from_text(markup(name="Bees", author=AUTHORS)))[1]["author"] == AUTHORS


def test_a_long_shown_list_is_whole(carry):
    def anthology(r, style):
        wanted, others = book(r, style)
        return wanted | {"author": (wanted["author"][0], r.sample(AUTHORS, r.choice([2, 3, 70])))}, others

    given, right = carry(site(book, "a.example", "table"), site(anthology, "b.example", "table", 1))
    assert [page["author"] for page in given.values()] == [page["author"] for page in right.values()]


def test_every_template_of_a_site_is_read(carry):
    target = Site([], [])
    for name in "abcdefghijkl":
        part = site(book, "b.example", "table", 1, count=12, path=f"shelf{name}")
        pages = [(url, html.replace("class='", f"class='{name}")) for url, html in part.pages]
        target += Site([(url, html.replace("<td", f"<td class={name}")) for url, html in pages], part.labels)
    given, right = carry(site(book, "a.example", "table"), target)
    assert given.keys() == right.keys()


def test_several_articles_of_one_site_are_no_books(carry):
    pages = [
        (
            f"https://b.example/{n}",
            f"""<title>The {word} Harbour</title><h1>The {word} Harbour</h1>
            <p><b>Author:</b> <a href="#">{AUTHORS[n]}</a><br><b>Publication date:</b> May {n + 1}, 2020</p>
            <p>{f"It rained on quay {n} all day. " * 30}</p>""",
        )
        for n, word in enumerate(["Quiet", "Windy", "Empty", "Frozen", "Distant"])
    ]
    assert carry(site(book, "a.example", "table"), Site(pages, []))[0] == {}


def test_saved_pages_that_claim_one_address_are_all_read(tmp_path):
    (saved := tmp_path / "saved").mkdir()
    for name in ("Bees", "Kilns"):
        link = "<link rel=canonical href=https://shop.example/stock>"
        (saved / f"{name}.html").write_text(f"{link}{markup(name=name)}<h1>{name}</h1>")
    ibex.attributes.extract(saved, out=tmp_path / "out", workers=1)
    assert list(pd.read_parquet(tmp_path / "out/attributes").query("attribute == 'name'").value) == [
        "Bees",
        "Kilns",
    ]


def test_a_result_in_a_folder_whose_name_is_not_utf8_is_scored(tmp_path):
    crawl = write_warc(tmp_path / "a.warc", [("https://a.example/", f"{markup(name='Bees')}<h1>Bees</h1>")])
    ibex.attributes.extract(crawl, out=(out := tmp_path / os.fsdecode(b"b\xfccher")), workers=1)
    (tmp_path / "labels.csv").write_text("url,name\nhttps://a.example/,Bees\n")
    assert ibex.attributes.evaluate(out, tmp_path / "labels.csv").f1 == 1
