import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ibex
from scripts.maintenance.invented_harvest import invent
from tests.stats.known import ENTITIES, HOSTILE, MENTIONS, TOWERS, save

IBEX = Path(sys.executable).with_name("ibex")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("0-261-10236-2", TOWERS),
        ("ISBN 978 0 261 10236 1", TOWERS),
        ("https://doi.org/10.1000%2FXYZ", "10.1000/xyz"),
        ("036000000009", "00036000000009"),
        pytest.param("36000000009", "00036000000009", id="upc-that-lost-its-zero"),
        pytest.param("261102362", TOWERS, id="isbn-that-lost-its-zero"),
        ("000050-00-0", "50-00-0"),
        ("mailto:Ann@UNI.example", "ann@uni.example"),
        ("towers TWO", TOWERS),
        ("cafe society's", "10.1000/xyz"),
    ],
)
def test_any_spelling_or_part_of_a_name(harvest, query, found):
    assert [match.id for match in ibex.lookup(harvest, query)] == [found]


def test_exact_names_come_first_and_wildcards_are_text(harvest):
    names = [match.name for match in ibex.lookup(harvest, "towers", top=4)]
    assert names == ["Towers", "Towers", "Towers", "The Two Towers"]
    assert ibex.lookup(harvest, ["T%s", "' OR true --", " ", "\0\udc80", "x@y.example"]) == []


@pytest.mark.parametrize("others", [0, 200])
def test_names_match_alike_in_a_list_of_any_length(harvest, others):
    names = ["the  two TOWERS", "Cafe society's towers", "Two", "wer wo", "-", "towers"]
    matches = ibex.lookup(harvest, [*names, *(f"no such book {n}" for n in range(others))], top=4)
    assert [(match.query, match.name) for match in matches] == [
        (names[0], "The Two Towers"),
        (names[1], "Café society’s towers"),
        ("Two", "The Two Towers"),
        ("wer wo", "The Two Towers"),
        *[("towers", "Towers")] * 3,
        ("towers", "The Two Towers"),
    ]


def test_punctuation_alone_is_no_name(harvest):
    assert ibex.lookup(harvest, [".", "=", "'"]) == []


def test_a_match_shows_its_name_confidence_and_pages(cli, harvest):
    confidence = ENTITIES.set_index("id").confidence[TOWERS]
    assert cli("lookup", harvest, TOWERS, "--sources", 2).stdout.splitlines() == [
        f"isbn {TOWERS}",
        "  name        The Two Towers",
        f"  confidence  {confidence:.2f}",
        "  seen on     10 pages of 10 sites",
        "              https://books9.example/towers",
        "              https://books0.example/towers",
        "              and 8 more",
    ]


def test_many_ids_on_standard_input_keep_their_order(cli, harvest):
    ids = list(ENTITIES.id[::-1])
    listing = "\r\n".join([*ids, "", "9780306406157"]).encode("utf-16")
    result = cli("lookup", harvest, "--format", "json", "--sources", 99, input=listing)
    pages = MENTIONS.groupby("id").url.agg(lambda urls: sorted(set(urls)))
    assert [(m["id"], sorted(m["sources"])) for m in json.loads(result.stdout)] == [
        (i, pages[i]) for i in ids
    ]
    assert (result.stderr, result.exit_code) == ("No match: 9780306406157\n", 0)
    assert cli("lookup", harvest, "9780306406157").exit_code == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ISBN\r\n0261102362\r\ntwo towers\r\n", ["0261102362", "two towers"]),
        ('Title;ISBN\nTürme;="0261102362"\nOther;306406152\n', ["0261102362", "306406152"]),
        ("Email for Beginners\n0261102362\n", ["Email for Beginners", "0261102362"]),
        ("Dune\nEmail\n- 0261102362\n1984. A novel\n", ["Dune", "Email", "0261102362", "1984. A novel"]),
        ("0261102362\t0306406152\n", ["0261102362", "0306406152"]),
        ("0261102362 0306406152\nDune\n", ["0261102362", "0306406152", "Dune"]),
        ("isbn,price\n9781999930417,1\n-,2\nn/a,3\n0,4\nNone,5\n", ["9781999930417"]),
        ("isbn,ean\n9781999930417,\n,09521047304520\n", ["9781999930417", "09521047304520"]),
        ("isbn,ean\n#N/A,09521047304520\n9781999930417,\n", ["09521047304520", "9781999930417"]),
        ("ISBN10,ISBN13\n0261102362,9780261102361\n,9781999930417\n", ["0261102362", "9781999930417"]),
        ("isbn,Strichcode\n9781999930417,\n-,09521047304520\n", ["9781999930417", "09521047304520"]),
        (
            "Dune,0261102362,09521047304520\nEmma,0306406152,\n",
            ["0261102362", "09521047304520", "0306406152"],
        ),
        ("id,isbn,buyer\n1,0261102362,ann@uni.example\n", ["0261102362"]),
        ("isbn,ean\n" + "0261102362,\n" * 150 + ",09521047304520", ["0261102362"] * 150 + ["09521047304520"]),
        ("Salt, Fat\nSugar, Spice\n", ["Salt, Fat", "Sugar, Spice"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_lists_of_ids_as_spreadsheets_save_them(text, expected, encoding):
    assert ibex.stats.parse_queries(text.encode(encoding), "standard input") == expected


def test_an_id_that_was_saved_as_a_decimal_number(harvest):
    assert [match.id for match in ibex.lookup(harvest, f"{TOWERS}.0")] == [TOWERS]


def test_a_type_that_is_not_installed_is_found_as_stored(tmp_path):
    entities, mentions = (
        rows[rows.id == TOWERS].assign(type="own", id="K-1") for rows in (ENTITIES, MENTIONS)
    )
    save(tmp_path, types=["own"], entities=entities, mentions=mentions)
    assert [match.name for match in ibex.lookup(tmp_path, "K-1")] == ["The Two Towers"]


def test_a_file_that_a_harvest_names_is_never_run(harvest, tmp_path):
    folder, code = shutil.copytree(harvest, tmp_path / "ids"), tmp_path / "own.py"
    code.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    record = json.loads((folder / "run.json").read_text())
    record["settings"] = {"types": ["isbn", str(code)], "type_specs": ["isbn", str(code)]}
    (folder / "run.json").write_text(json.dumps(record))
    assert [match.id for match in ibex.lookup(folder, "0-261-10236-2", type="isbn")] == [TOWERS]
    assert not (tmp_path / "ran").exists()


def test_json_lines_lose_nothing(harvest, tmp_path):
    assert ibex.export(harvest, tmp_path / "all.jsonl") == len(ENTITIES)
    rows = pd.DataFrame(map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines()))
    rows = rows.dropna(axis=1, how="all")  # It has no facts.
    assert rows.sort_values("id", ignore_index=True).equals(ENTITIES.sort_values("id", ignore_index=True))


def test_filters(cli, harvest):
    result = cli("export", harvest, "--format", "csv", "--type", "gtin", "--min-confidence", 0.9)
    wanted = ENTITIES.query("type == 'gtin' and confidence >= 0.9").sort_values("id", ignore_index=True)
    assert pd.read_csv(io.StringIO(result.stdout), dtype={"id": str}).dropna(axis=1, how="all").equals(wanted)


@pytest.mark.parametrize("format", ["table", "csv", "json", "export-csv", "export-jsonl"])
def test_crawled_text_stays_text(cli, harvest, format):
    command = ["export", harvest, "--type", "cas"] if "-" in format else ["lookup", harvest, *HOSTILE]
    text = cli(*command, "--format", format.split("-")[-1]).stdout
    assert "Caffeine" in text
    assert text.replace("\n", "").isprintable()
    if "csv" in format:
        assert next(csv.DictReader(io.StringIO(text)))["name"] == "'" + HOSTILE["50-00-0"]


def test_only_our_own_files_are_replaced(cli, harvest, tmp_path):
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    theirs.write_text("my work")
    assert [cli("export", harvest, "--out", ours).exit_code for _ in range(2)] == [0, 0]
    for command, flag in (("export", "--out"), ("stats", "--html")):
        assert "ibex did not write it" in cli(command, harvest, flag, theirs).stderr
        assert "No such file" in cli(command, harvest, flag, tmp_path / "no" / "file").stderr
        assert "Is a directory" in cli(command, harvest, flag, tmp_path).stderr
    assert theirs.read_text() == "my work"
    assert sorted(tmp_path.iterdir()) == [ours, theirs]


@pytest.mark.parametrize("name", ["ids.csv", "ids.jsonl"])
@pytest.mark.parametrize(
    "content", ['{"type":"FeatureCollection"}', "type,id,name,confidence,pages,domains,url,my notes\n"]
)
def test_a_file_that_only_looks_like_an_export_is_kept(harvest, tmp_path, name, content):
    assert ibex.export(harvest, tmp_path / name) == ibex.export(harvest, tmp_path / name)
    (tmp_path / name).write_text(content)
    with pytest.raises(ibex.UsageError, match="did not write it"):
        ibex.export(harvest, tmp_path / name)


def test_a_closed_pipe_is_no_error(tmp_path):
    invent(tmp_path, 5000)
    with subprocess.Popen(
        [IBEX, "export", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as export:
        assert export.stdout.readline().startswith(b"type,id,")
        export.stdout.close()
        assert (export.stderr.read(), export.wait()) == (b"", 0)


@pytest.mark.parametrize("name", ["books.json", "books.XLSX", "books.csv.gz", "b.ris", "b.xml"])
def test_an_export_is_not_written_under_the_name_of_another_format(harvest, tmp_path, name):
    with pytest.raises(ibex.UsageError, match=r"end the name in \.csv, \.jsonl or \.bib"):
        ibex.export(harvest, tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("text", ["9.78026E+12\n", "Title;ISBN\nDune;0261102362\nEmma;9,78026E+12\n"])
def test_ids_that_a_spreadsheet_rounded_are_named(text):
    with pytest.raises(ibex.UsageError, match="standard input: a spreadsheet has rounded"):
        ibex.stats.parse_queries(text.encode(), "standard input")


def test_several_types(cli, harvest):
    rows = pd.read_csv(io.StringIO(cli("export", harvest, "--type", "ISBN, gtin").stdout), dtype=str)
    assert sorted(rows.id) == sorted(ENTITIES.id[ENTITIES.type.isin(["isbn", "gtin"])])
    assert "has no type 'isbm'" in cli("export", harvest, "--type", "gtin,isbm").stderr


def test_a_folder_whose_name_is_not_utf8(cli, harvest, tmp_path):
    folder = shutil.copytree(harvest, tmp_path / os.fsdecode(b"b\xfccher"))
    for command, *rest in (["export"], ["stats"], ["lookup", TOWERS]):
        assert cli(command, folder, *rest).stdout == cli(command, harvest, *rest).stdout != ""
    assert cli("stats", folder, "--html", folder / "report.html").exit_code == 0
