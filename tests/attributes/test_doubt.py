"""When to give nothing, or little confidence."""

import pytest

from ibex.attributes.extraction.markup import UNSHOWN, USUAL, stated_by, with_confidence
from ibex.attributes.templates.flattening import nodes_of
from ibex.web import Page
from tests.attributes.sites import Site, book, car, other_pages, restaurant, site


def chip(r, style):
    wanted = {
        "part": (None, f"{r.choice(['LM', 'NE'])}{r.randint(100, 999)} {r.choice(['Timer', 'Regulator'])}"),
        "min temp": (["Min. temperature", "Minimum temperature"], f"-{r.choice([25, 40, 55])} °C"),
        "max temp": (["Max. temperature", "Maximum temperature"], f"+{r.choice([85, 105, 125])} °C"),
        "pins": (["Pins", "Pin count"], str(r.choice([3, 5, 8, 14]))),
        "rohs": (["RoHS", "RoHS compliant"], r.choice(["Yes", "No"])),
        "supply": (["Supply", "Supply voltage"], r.choice(["3/5 V", "< 5 V", "> 12 V", "±15 V"])),
    }
    return wanted, {"Stock": r.randint(1, 900)}


@pytest.mark.parametrize("layout", ["breaks", "cells"])
@pytest.mark.parametrize(
    ("vertical", "lacking"),
    [
        pytest.param(book, "price", id="list-price"),
        pytest.param(book, "author", id="translator"),
        pytest.param(car, "price", id="invoice"),
        pytest.param(restaurant, "phone", id="fax"),
        pytest.param(chip, "min temp", id="another-attribute"),
        pytest.param(chip, "rohs", id="boilerplate"),
    ],
)
def test_a_near_relative_does_not_stand_in(carry, vertical, lacking, layout):
    target = site(vertical, "b.example", layout, 1, lacking=[lacking])
    given, right = carry(site(vertical, "a.example", "table"), target)
    assert given == right


def test_lists_of_things_with_few_distinct_values_give_nothing(carry):
    target = site(chip, "b.example", "terms", 1) + other_pages(chip, "b.example")
    given, right = carry(site(chip, "a.example", "table"), target)
    assert given == right


def test_a_lone_article_is_no_book(carry):
    html = """<title>The Quiet Harbour</title><h1>The Quiet Harbour</h1>
        <p><b>Author:</b> <a href="#">Ann Lee</a><br><b>Publication date:</b> May 4, 2020</p>"""
    html += f"<p>{'It rained on the quay all day. ' * 30}</p>"
    assert carry(site(book, "a.example", "table"), Site([("https://b.example/", html)], []))[0] == {}


def test_captioned_fields_are_found_far_from_the_headline(carry):
    target = site(book, "b.example", "breaks", 1)
    for number, (url, html) in enumerate(target.pages):
        filler = "".join(
            f"<p class='{'x' * (n % 15)}y{'z' * (n // 15)}'>note {number}/{n}</p>" for n in range(200)
        )
        target.pages[number] = url, html.replace("</h1>", f"</h1>{filler}")
    given, right = carry(site(book, "a.example", "table"), target)
    assert given == right


def test_markup_that_the_page_does_not_bear_out_is_less_sure():
    html = "<title>Tides | Post</title><h1>Tides</h1><p>Von Ann Lee, 4. März 2020</p>"
    page = nodes_of(Page.from_text(html), {})

    def confidences(**stated):
        found = with_confidence({name: [value] for name, value in stated.items()}, page)
        return {confidence for _, confidence in found.values()}

    assert confidences(name="Tides", author="ANN LEE", date="2020-03-04T10:00", currency="EUR") == {USUAL}
    assert confidences(name="The Daily Post Online", author="admin", date="2020-03-20") == {*UNSHOWN.values()}


def test_an_empty_date_field_states_nothing():
    item = (
        '{"@context": "https://schema.org", "@type": "Product", "name": "Tea", "releaseDate": "0001-01-01"}'
    )
    page = Page.from_text(f'<h1>Tea</h1><script type="application/ld+json">{item}</script>')
    assert stated_by(page) == ("Product", {"name": ["Tea"]})


@pytest.mark.parametrize("kind", ["LocalBusiness", "Question"])
def test_the_owner_or_a_side_question_is_not_what_a_page_is_about(kind):
    item = f'{{"@context": "https://schema.org", "@type": "{kind}", "name": "Acme &amp;amp; Co"}}'
    script = f'<script type="application/ld+json">{item}</script>'
    assert stated_by(Page.from_text(f"<h1>Ten Tips</h1>{script}")) == ("", {})
    assert stated_by(Page.from_text(f"<h1>Acme & Co</h1>{script}")) == (kind, {"name": ["Acme & Co"]})


def test_a_lone_fact_sheet_needs_no_captions(carry):
    target = site(restaurant, "b.example", "bare", 1, count=1)
    given, right = carry(site(restaurant, "a.example", "table"), target)
    assert given == right


def test_a_lone_page_with_nothing_like_the_seed_is_not_compared_in_full(carry, monkeypatch):
    seed = site(book, "a.example", "table")
    monkeypatch.setattr(
        "ibex.attributes.extraction.sites.Grid", lambda pages: pytest.fail("It was compared.")
    )
    html = "<title>Sign in</title><h1>Sign in</h1><p>Username<p>Password<p><a>Forgot your password?</a>"
    assert carry(seed, Site([("https://b.example/", html)], []))[0] == {}


@pytest.mark.parametrize("layout", ["table", "line"])
def test_a_lone_page_with_other_captions_is_read(carry, layout):
    target = site(restaurant, "b.example", layout, 2, count=1)
    given, right = carry(site(restaurant, "a.example", "table"), target)
    assert given.keys() == right.keys()
