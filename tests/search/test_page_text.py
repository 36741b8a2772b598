import json

import pytest

from ibex.articles import Extractor
from ibex.search.building.page_text import searchable_text
from ibex.web import Page

STORY = "".join(
    f"<p>On day {n} the harbour board met again, and agreed that the old pier must be mended before the "
    "winter storms arrive, whatever the cost to the town may be. </p>"
    for n in range(8)
)


def text(html):
    return searchable_text(Page.from_text(html, "https://a.example/news/pier-to-be-mended"), Extractor())


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        pytest.param(
            "<header>Shop</header><nav>Go <a href=/>Home</a></nav>Kettle<footer>Terms", "Kettle", id="margins"
        ),
        pytest.param(
            "<ul class=menu><li><a href=/>Home</a></ul><p>a<p>b<p>c<p>d", "a b c d", id="menu-links"
        ),
        pytest.param("<ul class=menu><li>Pizza</ul><p>a<p>b<p>c<p>d", "Pizza a b c d", id="dishes"),
        pytest.param(
            "<p>Size<select><option>S<option>XL</select><p>a<p>b<p>c", "Size S XL a b c", id="options"
        ),
        pytest.param("<nav>Go<h1>Kettle</h1><p>Steel", "Go Kettle Steel", id="never-closed"),
        pytest.param("<footer>Terms</footer>", "Terms", id="nothing-else"),
    ],
)
def test_all_text_outside_menus_is_kept(html, expected):
    assert text(html) == expected


def test_an_article_gives_its_body():
    found = text(
        "<title>Pier to be mended</title><meta property=og:type content=article>"
        f"<article><h1>Pier to be mended</h1><p class=byline>By Ann Lee</p>{STORY}</article>"
        "<div class=newsletter>Subscribe to our newsletter</div>"
    )
    assert found.count("harbour board") == 8 and "Subscribe" not in found


def test_a_body_that_stands_only_in_a_script_is_found():
    data = json.dumps({"post": {"title": "Pier to be mended", "html": STORY}})
    assert text(f"<title>Pier to be mended</title><script>{data}</script>").count("harbour board") == 8
