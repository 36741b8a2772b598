"""The manual agrees with the program, and with itself."""

import inspect
import re
from operator import attrgetter

import click
import pandas as pd
import pytest

import ibex
from ibex_cli.main import main
from scripts.maintenance import make_commands_page
from tests.manual.examples import PAGES, ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_commands_page_is_the_help():
    stored = make_commands_page.PAGE.read_text(encoding="utf-8")
    assert stored == make_commands_page.page(), "run: python -m scripts.maintenance.make_commands_page"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_tables_have_the_columns_that_the_manual_lists(tmp_path, web, belongings):
    ibex.crawl.fetch([web], out=tmp_path / "crawl", delay=0)
    ibex.articles.extract(belongings / "crawl", out=tmp_path / "news", markdown=True)
    folders = [tmp_path / "crawl", tmp_path / "news", belongings / "ids", belongings / "books"]
    tables = {
        file.relative_to(top).parts[0]: top for top in folders for file in top.glob("[!.]*/**/*.parquet")
    }
    written = {name: set(pd.read_parquet(top / name).columns) for name, top in tables.items()}
    sections = re.findall(r"^## (\w+)\n(.*?)(?=^## )", (ROOT / "docs/tables.md").read_text(), re.M | re.S)
    listed = {
        name: set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", text, re.M))))
        for name, text in sections
    }
    assert listed == written


def test_the_functions_take_the_arguments_that_the_manual_lists():
    table = (ROOT / "docs/python.md").read_text().partition("\n## ")[0]
    calls = re.findall(r"\| `ibex\.([\w.]+)\((.*?)\)`", table)
    assert len(calls) >= len(main.list_commands(click.Context(main)))
    for name, arguments in calls:
        parameters = list(inspect.signature(attrgetter(name)(ibex)).parameters)
        listed = re.findall(r"\w+", arguments)
        assert (name, parameters[: len(listed)]) == (name, listed)
