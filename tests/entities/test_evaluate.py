import csv
import json
import resource

import pytest

import ibex
from ibex.engine.tables import parquet
from ibex.entities import sample
from ibex.entities.evaluation import Share
from ibex.web.text import is_same_name, letters
from tests.entities.example import cli, isbn, names
from tests.warcs import write_warc

TITLES = [f"The {word} Orchard" for word in ("Red", "Old", "Far", "Dry", "Low", "Wet")]
FORMULA = "=SUM(A1) for Beginners"
GOLD = """id\tname
0261102362\tThe Two Towers
036000291452\tSoft Tissues
10.5555/978-1-9999304-1-7\tOn Marshes
"""


def product(number, name, field, code):
    item = json.dumps({"@type": "Product", "name": name, field: code})
    return f"https://other{number}.example/", f'<script type="application/ld+json">{item}</script>'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Each orchard has two candidates: its title, and a heading that is on every page."""
    folder = tmp_path_factory.mktemp("shop")
    pages = [
        (
            f"https://shop.example/{n}",
            f"<title>{t}</title><h1>{t}</h1><h2>A Winter of Apples</h2><p>ISBN {isbn(n)}",
        )
        for n, t in enumerate(TITLES)
    ]
    pages += [
        product(1, "The Two Towers", "isbn", "0261102362"),
        product(2, "Soft Tissues", "gtin12", "036000291452"),
        product(3, FORMULA, "isbn", isbn(50)),
        (
            "https://journal.example/",
            '<meta name=citation_title content="On Marshes"><meta name=citation_doi content="10.5555/'
            '978-1-9999304-1-7">',
        ),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parquet, "ROW_GROUP_ROWS", 3)
        return ibex.harvest(write_warc(folder / "a.warc", pages), folder / "out", types="isbn,gtin,doi").out


@pytest.fixture
def evaluated(out, tmp_path):
    def evaluate(text, encoding="utf-8"):
        (tmp_path / "gold.tsv").write_bytes(text.encode(encoding))
        return ibex.evaluate(out, tmp_path / "gold.tsv")

    return evaluate


def test_recall_and_accuracy_after_each_phase(evaluated):
    gold = {
        isbn(0): TITLES[0],
        isbn(1): "the old orchard!",
        isbn(2): "A Winter of Apples",
        isbn(99): "Not Crawled",
    }
    figures = evaluated("id\tname\n" + "".join(f"{key}\t{name}\n" for key, name in gold.items())).types[
        "isbn"
    ]
    assert (figures.ids, figures.found) == (4, 3)
    assert {name: (phase.recall.value, phase.accuracy.value) for name, phase in figures.phases.items()} == {
        "candidates": (3 / 4, 1 / 2),
        "by name": (2 / 4, 2 / 3),
        "by ID": (2 / 4, 2 / 3),
    }


@pytest.mark.parametrize(
    ("right", "count", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_intervals_are_wilsons(right, count, low, high):
    share = Share.of([True] * right + [False] * (count - right))
    assert (share.low, share.high) == pytest.approx((low, high), abs=1e-4)


def test_a_subtitle_is_forgiven_but_not_a_fragment():
    assert is_same_name(letters("The Salt Cartographer: A Novel"), letters("the salt cartographer"))
    assert not is_same_name(letters("Salt"), letters("The Salt Cartographer"))
    assert not is_same_name(letters("?"), letters("!"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param(GOLD, "utf-8", id="clean"),
        pytest.param(GOLD.replace("\n", "\r\n"), "utf-16", id="unicode-text"),
        pytest.param(
            "My labels;\n;\n" + GOLD.replace("\t", ";").upper(), "utf-8-sig", id="title-and-capitals"
        ),
        pytest.param(GOLD.replace("\n0", "\n"), "utf-8", id="zeros-dropped"),
        pytest.param(GOLD.replace("036000291452", "36000291452.0"), "utf-8", id="float"),
        pytest.param(GOLD.replace("0261102362", "9,780,261,102,361"), "utf-8", id="thousands"),
        pytest.param(
            GOLD.replace("10.5555", "https://doi.org/10.5555"), "utf-8", id="doi-that-holds-an-isbn"
        ),
        pytest.param(GOLD + "978-0-261-10236-1\tDie zwei Türme\n", "utf-8", id="second-right-name"),
    ],
)
def test_gold_as_a_spreadsheet_saves_it(evaluated, text, encoding):
    evaluation = evaluated(text, encoding)
    assert {kind: figures.found for kind, figures in evaluation.types.items()} == dict(doi=1, gtin=1, isbn=1)  # noqa: C408
    assert (evaluation.total.ids, evaluation.total.phases["by ID"].recall.value) == (3, 1)
    assert evaluation.notes == []


def test_rows_that_cannot_count_are_named(out, tmp_path):
    (tmp_path / "gold.tsv").write_text(GOLD + f"0261102363\tA Typo\n7732-18-5\tWater\n{isbn(0)}\t\n")
    result = cli("evaluate", out, tmp_path / "gold.tsv")
    assert result.exit_code == 0
    assert "1.000 (0.44 to 1.00)" in result.stdout
    invalid, other_type, nameless = result.stderr.splitlines()
    assert "line 5" in invalid and "not valid" in invalid
    assert "line 6" in other_type and "cas" in other_type
    assert "line 7" in nameless and "no name" in nameless


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOLD + "9.78026E+12\tRounded\n", "line 5: a spreadsheet has rounded"),
        ("id\ttitle\n0261102362\tThe Two Towers\n", "no column named 'name'"),
        ("id\tname\n", "holds no labelled identifier"),
        ("id\tname\tis right\n0261102362\t\tperhaps\n", "line 2: 'is right' must be y or n"),
    ],
)
def test_bad_gold_is_refused_with_its_cause(evaluated, text, message):
    with pytest.raises(ibex.UsageError, match=message):
        evaluated(text)


def read_sample(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_sample_is_safe_in_a_spreadsheet_and_is_read_back(out, tmp_path):
    path = tmp_path / "labels.csv"
    assert cli("evaluate", out, path, "--sample", 200).exit_code == 0
    rows = {row["id"]: row for row in read_sample(path)}
    assert set(rows) == {f"'{each}" if each.isdigit() else each for each in names(out)}
    assert rows[f"'{isbn(50)}"]["harvested name"] == f"'{FORMULA}"

    rows[f"'{isbn(50)}"]["is right"] = rows["'00036000291452"]["is right"] = "Y"
    rows[f"'{isbn(0)}"]["is right"] = "n"
    rows[f"'{isbn(1)}"]["right name"] = "Something Else"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[f"'{isbn(0)}"]))
        writer.writeheader()
        writer.writerows(rows.values())
    accuracy = ibex.evaluate(out, path).total.phases["by ID"].accuracy
    assert (accuracy.value, accuracy.count) == (0.5, 4)

    labels = path.read_bytes()
    assert cli("evaluate", out, path, "--sample", 5).exit_code == 2
    assert path.read_bytes() == labels


def test_a_sample_draws_from_every_row_group(out, tmp_path):
    drawn = []
    for seed in [*range(20), 0]:
        path = tmp_path / f"{len(drawn)}.csv"
        assert sample(out, path, 2, seed=seed) == 4
        drawn.append([row["id"].lstrip("'") for row in read_sample(path)])
    assert drawn[0] == drawn[-1]
    assert {each for ids in drawn for each in ids} == set(names(out))


def test_a_guessed_encoding_is_named_and_another_can_be_given(tmp_path):
    page = "<title>Tři přání</title><h1>Tři přání</h1><p>ISBN 9781999930417</p>"
    ibex.harvest(write_warc(tmp_path / "a.warc", [("https://a.example/", page)]), out=tmp_path / "ids")
    for encoding, flags in ("cp1250", []), ("cp852", ["--encoding", "cp852"]):
        (gold := tmp_path / "gold.tsv").write_text("id\tname\r\n9781999930417\tTři přání\r\n", encoding)
        result = cli("evaluate", tmp_path / "ids", gold, "--format", "json", *flags)
        assert json.loads(result.stdout)["total"]["phases"]["by ID"]["recall"]["value"] == 1
        guess = (
            f"Warning: {gold} is not UTF-8, and was read as Windows-1250; if that is wrong, give --encoding\n"
        )
        assert result.stderr == ("" if flags else guess)


def test_a_sample_that_does_not_fit_on_the_disk_leaves_no_file(out, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(ibex.UsageError, match="cannot write"):
            sample(out, tmp_path / "sample.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
