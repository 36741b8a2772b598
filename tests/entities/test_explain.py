import json
import math
import shutil

import pyarrow.parquet as pq
import pytest

import ibex
from ibex.engine.tables import parquet
from tests.entities.example import EXAMPLE, cli, isbn, table
from tests.warcs import write_warc


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return ibex.harvest(EXAMPLE / "sites", out=tmp_path_factory.mktemp("example")).out


@pytest.mark.parametrize(
    ("spelling", "canonical"),
    [
        ("978-1-9999304-1-7", "9781999930417"),
        ("ISBN 199993041X", "9781999930417"),
        (" 9521047301185\n", "09521047301185"),
        ("0007647-14-5", "7647-14-5"),
        ("https://doi.org/10.5555%2FJTM.2019.0077", "10.5555/jtm.2019.0077"),
        ("mailto:P.Novak@Uni-Aldermoor.example", "p.novak@uni-aldermoor.example"),
    ],
)
def test_any_spelling_finds_the_id(out, spelling, canonical):
    assert ibex.explain(out, spelling).id == canonical


def test_it_tells_what_the_tables_hold_with_the_weights_that_made_them(out):
    for row in table(out):
        explanation = ibex.explain(out, row["id"])
        chosen = [(each.name, each.confidence) for each in explanation.candidates if each.verdict == "chosen"]
        assert chosen == ([(row["name"], row["confidence"])] if row["name"] else [])
        assert (explanation.pages, explanation.domains) == (row["pages"], row["domains"])
        assert not any("other weights" in note for note in explanation.notes)


def test_the_weights_of_a_name_near_its_id_add_up_to_its_confidence(out):
    winner = ibex.explain(out, "9783999933146").candidates[0]
    assert winner.name == "Die Uhrmacherin von Görlitz"
    assert 1 / (1 + math.exp(-sum(winner.evidence.values()))) == pytest.approx(winner.confidence, abs=0.03)


def test_each_loser_has_a_reason(tmp_path):
    pages = [
        (
            f"https://shop.example/{number}",
            f"<title>{title}</title><h1>{title}</h1><h2>A Winter of Apples</h2><p>ISBN {isbn(number)}",
        )
        for number, title in enumerate(f"The {word} Orchard" for word in "Red Old Far Dry Low Wet".split())  # noqa: SIM905
    ]
    ibex.harvest(write_warc(tmp_path / "a.warc", pages), out=tmp_path / "out")
    shown = cli("explain", tmp_path / "out", "ISBN", isbn(0)).stdout
    assert "1. The Red Orchard\n   chosen" in shown
    assert "2. A Winter of Apples\n   not specific: repeated beside other identifiers of the site" in shown
    assert all(part in shown for part in ("https://shop.example/0", "for: ", "against: "))


def test_a_role_address_says_why_it_has_no_name(out):
    shown = json.loads(cli("explain", out, "orders@heronbooks.example", "--format", "json").stdout)
    assert (shown["name"], shown["candidates"], shown["pages"]) == (None, [], 4)
    assert "no name was looked for" in shown["notes"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [("0-261-10236-2", "isbn 9780261102361 is not in"), ("0-261-10236-3", "is no identifier"), ("", "is no")],
)
def test_an_unknown_id_gets_one_line(out, text, message):
    result = cli("explain", out, text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_crawled_text_cannot_steer_the_terminal(tmp_path):
    page = ("https://shop.example/\x1b[2J", f"<h1>The \x1b[31mRed\u202e Orchard</h1><p>ISBN {isbn(1)}")
    ibex.harvest(write_warc(tmp_path / "a.warc", [page]), out=tmp_path / "out")
    shown = str(ibex.explain(tmp_path / "out", isbn(1)))
    assert "shop.example" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_only_the_row_groups_of_the_id_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_ROWS", 4)
    pages = [(f"https://s{n}.example/", f"<h1>Atlas of Region {n}</h1><p>ISBN {isbn(n)}") for n in range(60)]
    ibex.harvest(write_warc(tmp_path / "a.warc", pages), out=tmp_path / "out")
    read, original = [], pq.ParquetFile.read_row_group
    monkeypatch.setattr(
        pq.ParquetFile, "read_row_group", lambda f, n, **k: read.append(n) or original(f, n, **k)
    )
    for number in (0, 3, 4, 59):
        read.clear()
        assert ibex.explain(tmp_path / "out", isbn(number)).name == f"Atlas of Region {number}"
        assert len(read) <= 3


def test_a_damaged_table_is_named(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "copy")
    (file,) = (copy / "candidates/type=cas").iterdir()
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ibex.IbexError, match=r"cannot read .*candidates/type=cas"):
        ibex.explain(copy, "7647-14-5")
