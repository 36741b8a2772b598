import asyncio
import os

import pandas as pd
import pytest
from click.testing import CliRunner

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.crawl.frontier.seeds import read_seeds
from ibex_cli.main import main
from tests.crawl.servers import page


def ibex(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def test_crawl_then_status_then_harvest(serve, tmp_path):
    site = serve({"/": page("home", "/book"), "/book": "<h1>The Hobbit</h1><p>ISBN 978-0-261-10221-7</p>"})
    crawled = ibex("crawl", site.url, "--out", tmp_path / "crawl", "--delay", 0)
    assert (crawled.exit_code, crawled.stdout.partition(" in ")[0]) == (0, "2 pages fetched (2 stored)")
    assert f"{tmp_path}/crawl/links: 1 row\n" in crawled.stdout
    assert not (tmp_path / "crawl" / "problems").exists()
    assert "/sitemap.xml" in site.paths
    assert "2 pages fetched" in ibex("status", tmp_path / "crawl").stdout
    assert ibex("harvest", tmp_path / "crawl", "--out", tmp_path / "ids").exit_code == 0
    assert list(pd.read_parquet(tmp_path / "ids" / "entities").id) == ["9780261102217"]


def test_bad_seeds_are_named_and_cost_no_other(serve, dead_url, tmp_path):
    site = serve({"/": "home"})
    lines = [
        "URL",
        "# sites",
        site.url,
        dead_url,
        "two words",
        "http://me:hunter2@127.0.0.1/",
        f"{site.url}/no",
    ]
    (tmp_path / "seeds.txt").write_text("\r\n".join(lines), encoding="utf-16")
    result = ibex("crawl", "--seeds", tmp_path / "seeds.txt", "--out", tmp_path / "crawl", "--delay", 0)
    assert result.exit_code == 3
    assert f"{dead_url}: unreachable: connection refused" in result.stderr
    assert f"{site.url}/no: http: HTTP 404" in result.stderr
    assert f"two words: seed: not an http or https address (in {tmp_path / 'seeds.txt'})" in result.stderr
    assert "1 page fetched" in result.stdout and "hunter2" not in result.output
    assert f"4 problems: see {tmp_path}/crawl/problems/crawl.jsonl" in result.stdout
    assert "4 problems, listed in" in ibex("status", tmp_path / "crawl").stdout


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Site.example", "https://site.example/"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ('"https://site.example/a,b",,', "https://site.example/a,b"),
        ("https://site.example/\tA shop", "https://site.example/"),
        ("https://site.example/ # ours", "https://site.example/"),
        ("https://site.example?to=a@b.example", "https://site.example/?to=a@b.example"),
    ],
)
def test_seeds_as_typed(tmp_path, typed, url):
    (tmp_path / "seeds.txt").write_text(f"{typed}\nb.example")
    assert list(read_seeds([], tmp_path / "seeds.txt")) == [url, "https://b.example/"]


SHEETS = {
    "first-column": 'url,name\nhttps://a.example/,Shop A\n"https://b.example/ü?x=1,2","B, Inc"\n',
    "second-column": "Site;URL\nShop A;a.example\n;\nB;https://b.example/ü?x=1,2\n",
    "one-column": "URLs\nhttps://a.example\nhttps://b.example/ü?x=1,2\nURLs\n",
    "ranked": '1,a.example\n2,"b.example/ü?x=1,2"\n',
    "titles": "Our crawl;;\n2.5.2026;;\n;;\n;Start URL;Score\n;a.example;4.5\n;b.example/ü?x=1,2;3.1\n",
    "title-only": "Sites to crawl:\n\n1. a.example\n2. <https://b.example/ü?x=1,2>\n",
    "unknown-header": "Laden\tAdresse\n\ta.example\nB\tb.example/ü?x=1,2\n",
    "no-header": "https://a.example/;Shop A\nhttps://b.example/ü?x=1,2;B\n",
    "surest-header": 'Logo URL,site,url\nc.example/l,c.example,a.example\n,,"b.example/ü?x=1,2"\n',
    "note-of-two-lines": 'url;note\na.example;"see\nc.example"\nb.example/ü?x=1,2;\n',
}


@pytest.mark.parametrize("name", SHEETS)
def test_seeds_from_a_spreadsheet(tmp_path, name):
    (tmp_path / "seeds.csv").write_text(SHEETS[name], "cp1252")
    seeds = list(read_seeds([], tmp_path / "seeds.csv"))
    assert seeds == ["https://a.example/", "https://b.example/%C3%BC?x=1,2"]


@pytest.mark.parametrize(
    ("content", "bad"),
    [
        ("htp:/my.site\na.example", "htp:/my.site"),
        ("url,name\nexample,A\na.example,B", "example"),
        ("b.example,c.example\na.example", "b.example,c.example"),
        ("4.5\na.example", "4.5"),
    ],
)
def test_a_bad_seed_is_not_taken_for_a_header_or_a_cell(tmp_path, content, bad):
    (tmp_path / "seeds.txt").write_text(content)
    refused, seed = read_seeds([], tmp_path / "seeds.txt")
    assert (refused.args[0], seed) == (bad, "https://a.example/")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no seeds"),
        (["ftp://site.example"], "not an http or https address"),
        ([__file__], "a file; give a list of URLs with --seeds"),
        (["http://me:hunter2/x@site.example"], "not an http or https address"),
        (["--seeds", os.devnull], "holds no address"),
        (["--seeds", "missing.txt"], "missing.txt: No such file"),
        (["site.example", "--include", "*.html"], "not a regular expression"),
        (["site.example", "--delay", "nan"], "--delay must be at least 0"),
        (["site.example", "--part", "3/2"], "K from 1 to N"),
        (["site.example", "--agent", "a\r\nb"], "--agent must"),
        (["site.example", "--proxy", "socks5://me:hunter2@proxy.example"], "--proxy must look like"),
    ],
)
def test_wrong_usage_writes_nothing(pretend_web, tmp_path, words, message):
    result = ibex("crawl", *words, "--out", tmp_path / "crawl")
    assert (result.exit_code, message in result.stderr, "hunter2" in result.output) == (2, True, False)
    assert not (tmp_path / "crawl").exists()


def test_files_of_others_are_left_alone(dead_url, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "mine.txt").write_text("mine")
    result = ibex("crawl", dead_url, "--out", tmp_path)
    assert (result.exit_code, "in the way" in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.rglob("*")] == ["pages", "mine.txt"]


def test_runs_inside_an_event_loop_as_in_a_notebook(serve, crawl):
    async def cell():
        return crawl(serve({"/": "home"}).url)

    assert asyncio.run(cell()).pages == 1


def test_any_name_will_do_for_the_seeds_and_the_output(serve, tmp_path):
    site, folder = serve({"/": "old"}), tmp_path / "été [2026] 100%20 #1?"
    folder.mkdir()
    (folder / "my seeds.txt").write_text(site.url)
    words = ["crawl", "--seeds", folder / "my seeds.txt", "--out", folder / "crawl", "--delay", 0]
    assert ibex(*words).exit_code == 0
    site.routes["/"] = "new"
    assert ibex(*words, "--refresh").exit_code == 0
    pages = [each.text for shard in list_shards(folder / "crawl") for each in read_pages(shard, ReadLog())]
    assert pages == ["new"]


@pytest.mark.parametrize(
    "text",
    [
        "name,url\n#1 Books,https://a.example/\n# Shut,https://c.example/\nB,https://b.example/\n",
        'name,url,note\nA,https://a.example/,"one\n# two"\nB,https://b.example/,"three"\n',
    ],
    ids=["rank", "in-a-cell"],
)
def test_not_every_hash_starts_a_comment(tmp_path, text):
    (tmp_path / "seeds.csv").write_text(text)
    assert list(read_seeds([], tmp_path / "seeds.csv")) == ["https://a.example/", "https://b.example/"]


def test_two_seeds_on_a_line_are_reported(tmp_path):
    (tmp_path / "seeds.txt").write_text("https://a.example/\tb.example\nhttps://c.example/\n")
    bad, good = read_seeds([], tmp_path / "seeds.txt")
    assert ("several addresses" in bad.args[1], good) == (True, "https://c.example/")
