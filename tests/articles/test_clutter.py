"""What is skipped for speed holds nothing of the article."""

import pytest

from ibex.articles import Extractor
from tests.articles.pages import PARAGRAPHS, TITLE, paragraphs

BODY = paragraphs(PARAGRAPHS)


def links(count):
    return (
        "<ul>" + "".join(f'<li><a href="/s/{n}">Section number {n}</a></li>' for n in range(count)) + "</ul>"
    )


def extract(body, head=""):
    return Extractor().extract(f"<html lang=en><head><title>{TITLE}</title>{head}</head><body>{body}")


@pytest.mark.parametrize(
    "name", ["content-sidebar-wrap", "layout sidebar-right", "bottom-space", "menu-left"]
)
@pytest.mark.parametrize("text", [BODY, "<br><br>".join(PARAGRAPHS)], ids=["paragraphs", "breaks"])
def test_a_wrapper_that_is_named_like_a_sidebar_is_read(name, text):
    post = f'<div class="post"><h2>{TITLE}</h2><div class="post-body">{text}</div></div>'
    content = extract(f'<div class="{name}">{post}{links(120)}</div>')["content"]
    assert [paragraph for paragraph in PARAGRAPHS if paragraph not in content] == []


@pytest.mark.parametrize("day", ["Publié le 5 mars 2024", "March 5th 2024", "2024年3月5日", "5 марта 2024"])
def test_a_date_in_a_sidebar(day):
    sidebar = f'<div class="sidebar"><div class="date">{day}</div>{links(8)}</div>'
    assert extract(f"{sidebar}<main><h1>{TITLE}</h1>{BODY}</main>")["date"] == "2024-03-05"


def test_a_byline_and_tags_beside_links():
    byline = f'<aside><div class="byline">By <a href="/people/ann">Ann Lee</a></div>{links(8)}</aside>'
    tags = f'<footer><div class="tags"><a href="/tag/piers">piers</a></div>{links(8)}</footer>'
    article = extract(f"<main><h1>{TITLE}</h1>{BODY}</main>{byline}{tags}")
    assert (article["authors"], article["keywords"]) == (["Ann Lee"], ["piers"])


def test_a_meta_tag_in_a_menu():
    menu = f'<nav>{links(6)}<meta property="article:published_time" content="2024-03-05"></nav>'
    assert extract(f"{menu}<article><h1>{TITLE}</h1>{BODY}</article>")["date"] == "2024-03-05"


def test_scripts_with_other_spellings_of_their_tags():
    body = f"<div><h2>{TITLE}</h2>{'<br><br>'.join(PARAGRAPHS)}</div><SCRIPT>a</script>"
    assert PARAGRAPHS[1] in extract(body, f"<script>{'var a=1;' * 40}</script >")["content"]


@pytest.mark.parametrize("opening", ["<!-- <p> <style> -->", "<script>a = '<style>'</script>", "<!-- a -->"])
def test_a_tag_in_a_short_comment_or_script_opens_nothing(opening):
    body = f"<div><h2>{TITLE}</h2>{'<br><br>'.join(PARAGRAPHS)}</div><i></style>"
    assert PARAGRAPHS[1] in extract(opening + body)["content"]
