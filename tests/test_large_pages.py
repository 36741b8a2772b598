"""A page past a limit is refused by name, and costs only itself."""

import pandas as pd
import pytest

import ibex
from ibex.errors import PageRefused
from ibex.web import Page
from ibex.web.tree import parse_html
from tests.warcs import write_warc

LARGE = {
    "cells": (lambda: "<table>" + ("<tr>" + "<td>12" * 20) * 50_000, "1,000,000 elements"),
    "attributes": (lambda: "<br a b c d e f g h i>" * 110_000, "1,000,000 elements"),
    "one tag": (lambda: "<p " + "a " * 1_100_000 + ">", "1,000,000 elements"),
    "JSON-LD": (lambda: "<script type=application/ld+json>[" + "{}," * 700_000, "1,000,000 elements"),
    "text": (lambda: "<p>" + "word " * 3_300_000, "16,000,000 characters"),
}


@pytest.mark.parametrize("shape", LARGE)
def test_no_tree_is_built_past_a_limit(shape):
    make, cause = LARGE[shape]
    with pytest.raises(PageRefused, match=cause):
        parse_html(make().encode())


def test_the_page_model_refuses_too_much_text():
    make, cause = LARGE["text"]
    with pytest.raises(PageRefused, match=cause):
        _ = Page.from_text(make()).document.blocks


def test_pictures_and_scripts_in_a_saved_page_are_no_text():
    data = b"A" * 17_000_000
    tree = parse_html(b"<script>%s</script><img src='data:image/png;base64,%s'><p>hello" % (data, data))
    assert tree.findtext(".//p") == "hello"


@pytest.mark.parametrize("shape", ["cells", "text"])
@pytest.mark.parametrize("feature", ["articles", "attributes"])
def test_the_other_pages_are_read(tmp_path, feature, shape):
    small = '<div itemscope itemtype="https://schema.org/Book"><h1 itemprop=name>Small</h1>'
    small += "<p itemprop=author>Ann Lee</p><p itemprop=isbn>9781999930417</p></div>"
    pages = [("https://a.example/large", LARGE[shape][0]()), ("https://a.example/small", small)]
    summary = getattr(ibex, feature).extract(write_warc(tmp_path / "a.warc", pages), out=tmp_path, workers=1)
    [warning] = summary.warnings()
    assert "https://a.example/large" in warning and LARGE[shape][1] in warning
    assert set(pd.read_parquet(tmp_path / feature).url) == {"https://a.example/small"}
