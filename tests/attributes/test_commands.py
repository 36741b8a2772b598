import json

import pandas as pd
import pytest
from click.testing import CliRunner

import ibex
from ibex.attributes.extraction import reducing
from ibex.attributes.templates.columns import Grid
from ibex.engine.resume import spans
from ibex_cli.main import main
from tests.attributes.sites import book, other_pages, player, site
from tests.warcs import write_warc

SEED = site(book, "seed.example", "table")
OTHERS = site(book, "b.example", "breaks", 1, count=30) + site(book, "c.example", "inline", 1)


def run(*words):
    return CliRunner().invoke(main, ["attributes", *map(str, words)], catch_exceptions=False)


def write_labels(path, labels):
    path.write_text("\n".join(map("\t".join, [("url", "attribute", "value"), *labels])), encoding="utf-8")
    return path


def learn(folder, labels):
    return run(
        "learn",
        write_warc(folder / "seed.warc.gz", SEED.pages),
        "--labels",
        labels,
        "--model",
        folder / "m.json",
    )


def rows(out, engine="pyarrow"):
    table = pd.read_parquet(out / "attributes", engine=engine)
    assert list(table.columns) == ["url", "attribute", "value", "confidence"]
    assert table.confidence.between(0, 1).all()
    return sorted(zip(table.url, table.attribute, table.value, strict=True))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    assert learn(folder, write_labels(folder / "labels.tsv", SEED.labels)).exit_code == 0
    return folder / "m.json"


def test_learn_extract_evaluate(tmp_path, model):
    crawl = write_warc(tmp_path / "crawl.warc.gz", (OTHERS + other_pages(book, "b.example") + OTHERS).pages)
    assert run("extract", crawl, "--model", model, "--out", tmp_path / "out").exit_code == 0
    assert rows(tmp_path / "out") == rows(tmp_path / "out", "fastparquet") == sorted(OTHERS.labels)

    labels = [
        (url, name, "Another" if url.endswith("/0") and name == "title" else value)
        for url, name, value in OTHERS.labels
    ]
    write_labels(tmp_path / "gold.tsv", labels)
    assert ibex.attributes.evaluate(tmp_path / "out", tmp_path / "gold.tsv").scores["title"].f1 == 38 / 40
    assert run("evaluate", tmp_path / "out", tmp_path / "gold.tsv", "--misses").stdout.count("Another") == 2


def test_workers_and_shards_change_nothing(tmp_path, model):
    pages = (OTHERS + site(book, "d.example", "terms", 1, count=520)).pages
    for number in range(3):
        write_warc(tmp_path / f"{number}.warc.gz", pages[number::3])
    ibex.attributes.extract(tmp_path / "*.gz", out=tmp_path / "many", model=model, bootstrap=True, workers=2)
    ibex.attributes.extract(
        write_warc(tmp_path / "all.warc.gz", pages), out=tmp_path / "one", model=model, bootstrap=True
    )
    one, many = (pd.read_parquet(tmp_path / name / "attributes") for name in ("one", "many"))
    assert one.url.nunique() == len(pages)
    pd.testing.assert_frame_equal(one, many)


def test_a_large_site_is_read_in_batches(tmp_path, model, monkeypatch):
    monkeypatch.setattr(reducing, "BATCH_BYTES", 60_000)
    monkeypatch.setattr(spans, "PARTITION_BYTES", 50_000)
    sizes, read_site = [], reducing.read_site
    monkeypatch.setattr(
        reducing, "read_site", lambda *given: sizes.append(len(given[1])) or read_site(*given)
    )
    large = site(book, "b.example", "breaks", 1, count=200)
    shards = [write_warc(tmp_path / f"{number}.warc.gz", large.pages[number::4]) for number in range(4)]
    ibex.attributes.extract(shards, out=tmp_path / "out", model=model)
    assert rows(tmp_path / "out") == sorted(large.labels)
    assert sum(sizes) == 200
    assert max(sizes) < 70


def test_bootstrapping_learns_the_wording_of_solved_sites(tmp_path, model):
    solved = site(book, "b.example", "breaks", 1)
    hard = site(book, "c.example", "cells", 1)
    crawl = write_warc(tmp_path / "crawl.warc.gz", (solved + hard).pages)
    sureness = []
    for bootstrap in (False, True):
        ibex.attributes.extract(crawl, out=tmp_path / str(bootstrap), model=model, bootstrap=bootstrap)
        table = pd.read_parquet(tmp_path / str(bootstrap) / "attributes")
        sureness.append(table[table.url.str.contains("c.example")].confidence.mean())
    assert rows(tmp_path / "True") == sorted((solved + hard).labels)
    assert sureness[1] > sureness[0]


def test_markup_teaches_sites_without_it(tmp_path):
    def markup(values):
        return {
            "@context": "https://schema.org",
            "@type": "Book",
            "name": values["title"],
            "author": [{"@type": "Person", "name": name} for name in values["author"]],
            "publisher": {"@type": "Organization", "name": values["publisher"]},
            "datePublished": pd.Timestamp(values["date"]).date().isoformat(),
            "offers": {"@type": "Offer", "price": values["price"][1:]},
        }

    marked, bare = site(book, "a.example", "table", markup=markup), site(book, "b.example", "breaks", 1)
    crawl = write_warc(tmp_path / "crawl.warc.gz", (marked + bare).pages)
    assert run("extract", crawl, "--out", tmp_path / "out").exit_code == 0
    spell = {"date": lambda text: pd.Timestamp(text).date().isoformat(), "price": lambda text: text[1:]}
    right = [(url, name, spell.get(name, str)(value)) for url, name, value in marked.labels] + bare.labels
    assert rows(tmp_path / "out") == sorted(
        (url, name.replace("title", "name"), value) for url, name, value in right
    )


def test_nothing_found_is_an_empty_table_and_names_the_next_step(tmp_path, model):
    crawl = write_warc(
        tmp_path / "crawl.warc.gz", [*site(player, "a.example", "table").pages, ("http://b.example/", " ")]
    )
    result = run("extract", crawl, "--out", tmp_path / "out")
    assert (result.exit_code, "run `ibex attributes learn`" in result.stdout) == (0, True)
    assert rows(tmp_path / "out", "fastparquet") == []
    assert "learn`" not in run("extract", crawl, "--out", tmp_path / "other", "--model", model).stdout


def test_a_spreadsheet_with_a_column_for_each_attribute_gives_the_same_model(tmp_path, model):
    wide = pd.DataFrame(SEED.labels).pivot_table(index=0, columns=1, values=2, aggfunc="\n".join, sort=False)
    wide.index = wide.index.str.removeprefix("https://").rename("URL")
    wide["price"] = wide["price"].str[1:].str.replace(".", ",")
    wide["date"] = pd.to_datetime(wide["date"]).dt.strftime("%d.%m.%Y")
    wide.to_csv(tmp_path / "labels.csv", sep=";", encoding="utf-8-sig", lineterminator="\r\n")
    assert learn(tmp_path, tmp_path / "labels.csv").stderr == ""
    assert json.loads((tmp_path / "m.json").read_bytes()) == json.loads(model.read_bytes())


def test_labels_that_are_not_found_are_listed(tmp_path):
    url, name, title = SEED.labels[0]
    labels = [(url, name, f"{title}q"), ("https://seed.example/gone", name, title), *SEED.labels[1:]]
    result = learn(tmp_path, write_labels(tmp_path / "labels.tsv", labels))
    assert result.exit_code == 0
    assert f"line 2: title '{title}q' is not on {url}; the nearest text is '{title}'" in result.stderr
    assert "line 3: no page https://seed.example/gone" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("url\tattribute\tvalue\n", "no labels"),
        ("page\ttitle\nx\ty\n", "no column named 'url'"),
        ("url\tattribute\nx\ty\n", "none named 'value'"),
        ("url\ttitle\n\tEmma\n", "line 2: the value 'Emma' has no url"),
        ("url\tisbn\nx\t9.78031E+12\n", "line 2: a spreadsheet has rounded"),
        ("url\ttitle\nhttps://else.example/\tEmma\n", "addresses such as https://seed.example/item/0"),
        ("url\ttitle\nhttps://seed.example/item/0\tEmma\n", "no label could be learnt"),
    ],
)
def test_bad_labels_get_a_message(tmp_path, text, message):
    (tmp_path / "labels.tsv").write_text(text)
    result = learn(tmp_path, tmp_path / "labels.tsv")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "m.json").exists()


def test_learning_never_overwrites_another_file(tmp_path):
    (tmp_path / "m.json").write_text("mine")
    assert learn(tmp_path, write_labels(tmp_path / "labels.tsv", SEED.labels)).exit_code == 2
    assert (tmp_path / "m.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 99', "has format 99"),
        ('"nth": 0', '"nth": "0"', "damaged: 'nth'"),
        ('"in_title"', '"other"', "damaged: the description"),
        ("{", "", "not a model"),
    ],
)
def test_a_bad_model_gets_a_message(tmp_path, model, old, new, message):
    (tmp_path / "m.json").write_text(model.read_text().replace(old, new))
    result = run(
        "extract", model.with_name("seed.warc.gz"), "--model", tmp_path / "m.json", "--out", tmp_path / "out"
    )
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("folder", ["pages", "shop.example"])
def test_saved_pages_may_be_labelled_by_path(tmp_path, folder):
    (tmp_path / folder).mkdir()
    paths = {url: tmp_path / folder / f"page {number}.html" for number, (url, _) in enumerate(SEED.pages)}
    for url, html in SEED.pages:
        paths[url].write_text(html)
    labels = write_labels(tmp_path / "labels.tsv", [(str(paths[url]), *rest) for url, *rest in SEED.labels])
    summary = ibex.attributes.learn(paths.values(), labels=labels, model=tmp_path / "m.json")
    assert summary.found.total() == len(SEED.labels)


@pytest.mark.parametrize("bootstrap", [[], ["--bootstrap"]])
def test_a_site_that_raises_costs_only_itself(tmp_path, model, monkeypatch, bootstrap):
    def fragile(pages):
        return 1 / 0 if "c.example" in pages[0].url else Grid(pages)

    monkeypatch.setattr("ibex.attributes.extraction.sites.Grid", fragile)
    crawl, out = write_warc(tmp_path / "crawl.warc.gz", OTHERS.pages), tmp_path / "out"
    for _ in range(2):  # The second run finds the result standing.
        result = run("extract", crawl, "--model", model, "--out", out, *bootstrap)
        assert (result.exit_code, "c.example (https://c.example/item/" in result.stderr) == (3, True)
    assert rows(out) == sorted(label for label in OTHERS.labels if "b.example" in label[0])
    [problem] = map(json.loads, (out / "problems" / "attributes.jsonl").read_text().splitlines())
    assert (problem["uri"], problem["cause"].split()[0]) == ("c.example", "ZeroDivisionError")
