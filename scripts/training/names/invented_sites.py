"""Invented pages as examples: single ones for the networks, and whole sites for the crawl's weights."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from ibex.userfiles import read_table
from ibex.web import Page
from scripts.training.names.corpus import FOLDS, fold_of, label_of, pages_of, person_label, site_of
from scripts.training.names.examples import Example, Reader
from scripts.training.names.invented_pages import Invented, any_page, own_page
from scripts.training.names.invented_things import Thing, Things
from scripts.training.names.texts import SiteTexts
from scripts.training.names.written import written_pages

PAGES_A_FOLD, SITES_A_FOLD = 1400, 30
_WITHIN_REAL_PAGES = 0.25
_EXAMPLE = Path(__file__).parents[2] / "example"
_CASES = Path(__file__).parents[3] / "tests/entities/cases.jsonl"
_LARGEST_HOST = 120_000


def invented_pages(texts: SiteTexts, real: Sequence[Page], reader: Reader) -> Iterator[Example]:
    for fold in range(FOLDS):
        chance = Random(fold)
        things = Things(texts, fold, chance)
        hosts = [
            page.source
            for page in real
            if len(page.body) < _LARGEST_HOST
            and page.body.count(b"</p>") > 5
            and fold_of(site_of(page.url)) == fold
        ]
        for number in range(PAGES_A_FOLD):
            invented = any_page(things, chance)
            body = invented.html.encode(errors="replace")
            if not invented.is_whole_page and hosts and chance.random() < _WITHIN_REAL_PAGES:
                paragraphs = chance.choice(hosts).split(b"</p>")
                paragraphs[chance.randrange(1, len(paragraphs) - 2)] += b"</p>" + body
                body = b"</p>".join(paragraphs)
            elif invented.is_whole_page:
                body = _framed(things, body)
            else:
                # Above a list it may read like a name, so that only the layout can tell that it is none.
                heading = things.text(chance.choice(["menu", "heading", "book"][: len(invented.answers)]))
                top = chance.choice(
                    [f"<title>{heading}</title><h1>{heading}</h1>"] * 3 + [f"<h1>{heading}</h1>", ""]
                )
                top += chance.choice(
                    ["", "", f"<p>{things.text('lower_case')[: chance.randint(30, 200)]}</p>"]
                )
                body = _framed(things, top.encode(errors="replace") + body)
            yield from _example(reader, f"page{fold}-{number}", _path(things, invented), body, invented, fold)


def _framed(things: Things, body: bytes) -> bytes:
    """Often between a menu and a footer, so that nothing tells an invented page from a real one."""
    chance = things.chance
    menu, footer = (
        "".join(f"<li><a href=/{n}>{things.text('menu')}</a>" for n in range(chance.choice([0, 0, 3, 30])))
        for _ in "mf"
    )
    return (
        f"<nav>{menu}</nav>".encode(errors="replace")
        + body
        + f"<footer>{footer}</footer>".encode(errors="replace")
    )


def _path(things: Things, invented: Invented) -> str:
    name = next(iter(invented.answers.values())) if invented.is_whole_page else None
    return things.chance.choice(["", "-".join((name or things.text("heading")).lower().split()[:8])])


def cases(reader: Reader) -> Iterator[Example]:
    """The project's own small pages with known answers: the example sites, and the tests' cases."""
    rows = read_table(_EXAMPLE / "names.tsv", {"id": [], "name": []}, ["id", "name"]).rows
    known = {row["id"]: label_of(row["name"]) for row in rows}
    for page in pages_of([_EXAMPLE / "sites"]):
        yield from reader.example(page, known, "case", site_of(page.url), fold_of(site_of(page.url)))
    for number, case in enumerate(map(json.loads, _CASES.read_text(encoding="utf-8").splitlines())):
        page = Page.from_text(case["html"], f"https://{case['case']}.example/")
        labels = {each["id"]: label_of(each["name"]) for each in case["expect"]}
        yield from reader.example(page, labels, "case", case["case"], number % FOLDS)


def invented_sites(texts: SiteTexts, reader: Reader) -> Iterator[Example]:
    """Some have a slogan in place of the name, some have markup, and some share their books."""
    for fold in range(FOLDS):
        chance = Random(FOLDS + fold)
        things = Things(texts, fold, chance)
        common = [things.thing("isbn") for _ in range(12)]
        for number in range(SITES_A_FOLD):
            kind, seed = chance.choice(["isbn", "isbn", "gtin", "cas"]), chance.random()
            slogan = things.text("heading") if chance.random() < 0.4 else ""
            has_name, has_markup = not slogan or chance.random() < 0.7, chance.random() < 0.3
            earlier = None
            for page in range(chance.choice([12, 16, 30] if not has_name else [3, 6, 12, 20])):
                thing = chance.choice(common) if has_name and chance.random() < 0.1 else things.thing(kind)
                invented = own_page(things, Random(seed), thing, slogan, has_name)
                item = json.dumps({"@type": "Product", "name": thing.name, thing.kind: thing.id})
                markup = f'<script type="application/ld+json">{item}</script>' * (
                    has_markup and has_name and page > 2
                )
                body = (markup + invented.html + _shortened_link(earlier, chance)).encode(errors="replace")
                earlier = thing if has_name else None
                yield from _example(reader, f"site{fold}-{number}", str(page), body, invented, fold)


def _shortened_link(thing: Thing | None, chance: Random) -> str:
    """A shop's recommendations often leave out most of a title."""
    words = thing.name.split() if thing and thing.kind == "isbn" else []
    if thing is None or len(words) < 5 or chance.random() < 0.4:
        return ""
    return f"<aside><a href=/book/{thing.id}>{' '.join(words[: len(words) // 2])}</a></aside>"


def _example(
    reader: Reader, site: str, path: str, body: bytes, invented: Invented, fold: int
) -> Iterator[Example]:
    page = Page(f"https://{site}.example/{path}", body, "text/html; charset=utf-8")
    labels = {identifier: label_of(name) for identifier, name in invented.answers.items()}
    return reader.example(page, labels, "invented", site, fold)


def written_examples(texts: SiteTexts, reader: Reader) -> Iterator[Example]:
    things = [Things(texts, fold, Random(fold)) for fold in range(FOLDS)]
    for url, html, answers in written_pages():
        fold = fold_of(site := site_of(url))
        page = Page(url, _framed(things[fold], html.encode()), "text/html; charset=utf-8")
        labels = {
            each: (person_label if "@" in each else label_of)(*names) for each, names in answers.items()
        }
        yield from reader.example(page, labels, "written", site, fold)
