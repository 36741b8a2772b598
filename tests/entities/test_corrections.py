"""`correct` and `forget`. Each test changes its own copy of one harvest."""

import json
import os
import shutil
from pathlib import Path

import fastparquet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ibex
from ibex.engine.folder import JobFolder
from ibex.engine.store import Store
from ibex.entities import sample
from ibex.entities.corrections import FILE
from ibex.entities.corrections.forgotten import Forgotten
from ibex.entities.corrections.traces import Traces
from ibex.entities.extraction import Extraction
from ibex.entities.schemas import CANDIDATE_ROWS
from tests.engine.samples import BOOKS, SAMPLES, unpack
from tests.engine.test_remote import s3  # noqa: F401
from tests.entities.example import cli, isbn, names, table
from tests.warcs import write_warc

ANN, BOB, ROSA = "ann.quillfeather@uni.example", "bob.marsh@uni.example", "rosa.tan@uni.example"
SALT, DUSK, OTHER_EDITION = isbn(1), isbn(2), isbn(3)


def data(url, *items):
    return url, f'<script type="application/ld+json">{json.dumps(items)}</script>'


def person(name, address):
    return {"@type": "Person", "name": name, "email": address}


def book(name, number):
    return {"@type": "Book", "name": name, "isbn": number}


PAGES = [
    data("https://uni.example/people/Ann-Quillfeather", person("Ann Quillfeather", ANN)),
    data("https://uni.example/people/bob", person("Bob Marsh", BOB)),
    ("https://uni.example/staff", f"<p>Ann Quillfeather, {ANN}<p>Bob Marsh, {BOB}"),
    # Her address is not here, and her name is a candidate for another's.
    data("https://lab.example/rosa", person("Rosa Tan", ROSA)),
    data("https://club.example/rosa", person("Rosa Tan", ROSA)),
    data("https://choir.example/rosa", person("Rosa Tan", ROSA)),
    data("https://wrong.example/", person("Ann Quillfeather", ROSA)),
    data("https://shop.example/1?for=Ann.Quillfeather%2540uni.example&page=2", book("The Salt Year", SALT)),
    data("https://shop.example/2", book("Harbour at Dusk", DUSK)),
    data("https://shop.example/3", book("Harbour at Dusk", OTHER_EDITION)),
    (f"https://uni.example/broken?to={ANN}", "<p>Raises"),
]


@pytest.fixture(scope="module", autouse=True)
def a_page_raises():
    extract = Extraction.__call__

    def raising(self, page, counters):
        if "/broken" in page.url:
            raise ValueError("cannot read Ann Quillfeather")
        return extract(self, page, counters)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Extraction, "__call__", raising)
        yield


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    return write_warc(tmp_path_factory.mktemp("crawl") / "a.warc.gz", PAGES)


@pytest.fixture(scope="module")
def untouched(crawl, tmp_path_factory, a_page_raises):
    out = tmp_path_factory.mktemp("untouched")
    assert ibex.harvest(crawl, out).problem_count == 1
    assert (names(out)[ANN], names(out)[ROSA]) == ("Ann Quillfeather", "Rosa Tan")
    assert "Ann Quillfeather" in [each.name for each in ibex.explain(out, ROSA).candidates]
    assert {"run.json", "problems", "entities", "mentions", "candidates", ".ibex"} == holders(out)
    return out


@pytest.fixture
def out(untouched, tmp_path):
    return shutil.copytree(untouched, tmp_path / "out")


def holders(folder, text="quillfeather"):
    """The entries of the folder that hold the text, also in a Parquet file's compressed pages."""
    found = set()
    for file in filter(Path.is_file, folder.rglob("*")):
        content = file.read_bytes()
        if content.startswith(b"PAR1"):
            content += str(pq.ParquetFile(file).read().to_pydict()).encode()
        if text.encode() in content.lower():
            found.add(file.relative_to(folder).parts[0])
    return found


def correct(out, *rows, header="id\tname"):
    file = out.parent / "corrections.tsv"
    file.write_text("\n".join([header, *rows]), encoding="utf-8")
    return ibex.correct(out, file)


def test_a_correction_outlasts_reruns(out, crawl, tmp_path):
    late = isbn(9)
    summary = correct(out, f"{SALT}\tA Year of Salt", f"{DUSK}\tHarbour at Dusk", f"{late}\tLate")
    assert (summary.changed, summary.confirmed, summary.waiting) == (1, 1, 1)
    (row,) = (row for row in table(out) if row["id"] == SALT)
    assert (row["name"], row["confidence"], row["pages"]) == ("A Year of Salt", 1, 1)
    assert [match.id for match in ibex.lookup(out, ["A Year of Salt"])] == [SALT]
    built = (out / "run.json").read_text()
    assert (ibex.harvest(crawl, out).shards_read, (out / "run.json").read_text()) == (0, built)
    more = write_warc(tmp_path / "b.warc.gz", [PAGES[7], data("https://b.example/", book("Early", late))])
    shutil.rmtree(out / ".ibex")
    ibex.harvest(more, out, replace=True)
    assert names(out) == {SALT: "A Year of Salt", late: "Late"}


def test_explain_and_evaluate_show_the_name_as_the_users(out):
    correct(out, f"{SALT}\tMarsh Diary")
    first, second, *_ = ibex.explain(out, SALT).candidates
    assert (first.name, first.verdict) == ("Marsh Diary", "corrected")
    assert (second.name, second.verdict) == ("The Salt Year", "overruled")
    assert "1. Marsh Diary\n   corrected: the user's own name" in cli("explain", out, SALT).stdout
    evaluation = ibex.evaluate(out, out.parent / "corrections.tsv")
    assert evaluation.total.phases["by ID"].accuracy.value == 1
    assert "your own corrections" in evaluation.notes[0]


def test_a_labelled_sample_corrects(out, tmp_path):
    correct(out, f"{OTHER_EDITION}\t=SUM(A1) for Beginners")
    sample(out, file := tmp_path / "sample.csv")
    rows = pd.read_csv(file, dtype=str, keep_default_na=False).set_index("id")
    rows.loc[[f"'{SALT}", f"'{DUSK}", f"'{OTHER_EDITION}"], "is right"] = "n", "n", "y"
    rows.loc[f"'{DUSK}", "right name"] = "Dusk"
    rows.to_csv(file, sep=";")
    before, done = names(out), cli("correct", out, file)
    assert (done.exit_code, done.stdout) == (0, "1 name changed, 1 confirmed, 1 removed\n")
    assert names(out) == before | {SALT: None, DUSK: "Dusk", OTHER_EDITION: "=SUM(A1) for Beginners"}
    assert "marked its name as wrong" in str(ibex.explain(out, SALT))


def test_doubtful_rows_are_named(out):
    summary = correct(out, f"{SALT}\tOne", "9780000000000\tNone", f"{SALT}\tTwo")
    assert names(out)[SALT] == "One"
    assert [note.partition(", ")[2].partition(":")[0] for note in summary.notes] == ["line 3", "lines 2, 4"]


def test_a_merge_keeps_the_corrections_of_every_folder(out, untouched, tmp_path):
    other = shutil.copytree(untouched, tmp_path / "other")
    correct(other, f"{SALT}\tEarlier", f"{DUSK}\tDusk", f"{ANN}\tAnn B. Quillfeather")
    correct(out, f"{SALT}\tLater")
    ibex.forget(out, ANN)
    done = cli("merge", other, out, "--out", both := tmp_path / "both")
    assert f"{SALT} was corrected to 'Earlier' in {other} and later to 'Later' in {out}" in done.stderr
    assert (names(both)[SALT], names(both)[DUSK], holders(both)) == ("Later", "Dusk", set())
    ibex.merge([untouched, both], other)
    assert (names(other), holders(other)) == (names(both), set())
    assert names(untouched)[ANN] == "Ann Quillfeather"  # Whose stored rows the merges share.


def test_a_harvest_without_addresses_keeps_no_corrected_address(out, crawl):
    correct(out, f"{BOB}\tRobert Marsh", f"{SALT}\tSalt")
    ibex.harvest(crawl, out, types="isbn", replace=True)
    assert (names(out)[SALT], holders(out, "marsh")) == ("Salt", set())


def test_a_forgotten_person_is_in_no_file_and_the_others_stay(out, crawl):
    correct(out, f"{ANN}\tAnn Quillfeather-Roe")
    before, done = names(out), cli("forget", out, f"mailto:{ANN.upper()}")
    assert (done.exit_code, done.stderr) == (0, "")
    assert "Forgot 1 identifier\nentities: 1 row removed" in done.stdout
    del before[ANN]
    assert (names(out), holders(out)) == (before, set())
    assert "https://shop.example/1?for=[forgotten]&page=2" in {row["url"] for row in table(out, "mentions")}
    assert len(fastparquet.ParquetFile(str(out / "entities")).to_pandas()) == len(before)
    assert ibex.export(out, out.parent / "all.csv") == len(before)
    assert ibex.harvest(crawl, out).shards_read == 0
    assert (names(out), holders(out)) == (before, set())
    assert "was forgotten" in correct(out, f"{ANN}\tAnn", f"{BOB}\tDr Ann Quillfeather").notes[0]
    assert (names(out), holders(out)) == (before, set())


def test_a_forgotten_person_does_not_come_back_with_new_inputs(out, tmp_path):
    ibex.forget(out, ANN)
    married = data("https://new.example/", person("Ann Thistlewood", ANN))
    more = write_warc(tmp_path / "b.warc.gz", [*PAGES, married])
    ibex.harvest(more, out, replace=True)
    assert (names(out)[BOB], holders(out), holders(out, "thistlewood")) == ("Bob Marsh", set(), set())


def test_a_new_name_is_erased_from_the_losers_on_its_page(out):
    stored = pq.read_table(out / ".ibex/harvest/parts/mentions").to_pylist()
    ann, bob = (next(row["entity"] for row in stored if row["id"] == each) for each in (ANN, BOB))
    rows = [
        (ann, ann, 1, "Ann Thistlewood", 4.0, "https://new.example/"),
        (ann, ann, 2, "Bob Marsh", -3.0, "https://new.example/"),
        (bob, ann, 2, "Bob Marsh", 4.0, "https://new.example/"),
        (bob, ann, 1, "Ann Thistlewood", -3.0, "https://new.example/"),
    ]
    part = pa.Table.from_pylist(
        [dict(zip(("entity", "family", "key", "name", "score", "url"), row, strict=True)) for row in rows],
        CANDIDATE_ROWS,
    )
    erased = Forgotten().extended([("email", ANN)], Traces()).erased_part("candidates", part)
    assert erased["name"].to_pylist() == [None, None, "Bob Marsh", None]
    assert erased["family"].to_pylist() == [None, None, bob, None]


@pytest.mark.parametrize("next_command", ["merge", "forget"])
def test_older_rows_that_a_killed_merge_left_are_erased(out, untouched, tmp_path, monkeypatch, next_command):
    ibex.forget(other := shutil.copytree(untouched, tmp_path / "other"), ANN)
    with monkeypatch.context() as patch:
        patch.setattr("ibex.engine.tables.publishing.tidy", lambda *_: None)
        ibex.merge([other], out)
    assert holders(out) == {".ibex"}
    ibex.merge([other], out) if next_command == "merge" else ibex.forget(out, ANN)
    assert holders(out) == set()


def test_workers_leave_a_forgotten_person_out(out, tmp_path):
    ibex.forget(out, ANN)
    ibex.harvest(write_warc(tmp_path / "b.warc.gz", PAGES[:-1]), out, replace=True, workers=2)
    assert (names(out)[BOB], holders(out)) == ("Bob Marsh", set())


def test_a_name_that_the_user_gives_is_erased(out):
    summary = ibex.forget(out, "aq@elsewhere.example", names="Quillfeather, Ann")
    assert "has not found 1 identifier (first: …@elsewhere.example)" in summary.notes[0]
    assert names(out)[ROSA] == "Rosa Tan"
    assert holders(out, "ann quillfeather") == set()


def test_a_neighbour_keeps_a_name_that_lost_and_a_namesake_does_not(out):
    assert ibex.forget(out, ROSA).notes == []
    assert (names(out)[ANN], names(out)[BOB]) == ("Ann Quillfeather", "Bob Marsh")
    correct(out, f"{ANN}\tBob Marsh")
    assert ibex.forget(out, BOB).notes == ["1 other identifier had a forgotten name, and now no name"]
    assert (names(out)[ANN], holders(out, "marsh")) == (None, set())


def test_another_edition_keeps_the_title_of_a_forgotten_book(out, crawl):
    ibex.forget(out, [DUSK, SALT])
    ibex.harvest(crawl, out)
    assert names(out)[OTHER_EDITION] == "Harbour at Dusk"
    assert holders(out, DUSK) | holders(out, "salt year") == set()


def test_digests_differ_between_folders(out, untouched, tmp_path):
    digests = []
    for folder in out, shutil.copytree(untouched, tmp_path / "other"):
        ibex.forget(folder, ANN)
        first = (folder / FILE).read_text()
        ibex.forget(folder, ANN)
        assert (folder / FILE).read_text() == first
        digests.append(json.loads(first)["forgotten"]["ids"][0].split()[-1])
    assert digests[0] != digests[1]


def test_what_a_stopped_run_left_is_erased_too(out, crawl, tmp_path, monkeypatch):
    more = write_warc(tmp_path / "b.warc.gz", PAGES[::-1])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("ibex.engine.tables.publishing.publish", lambda *_: 1 / 0)
        ibex.harvest([crawl, more], out)
    for litter in "scratch/a.arrow", "parts/mentions/a.parquet":
        (out / ".ibex/harvest" / litter).parent.mkdir(exist_ok=True)
        (out / ".ibex/harvest" / litter).write_text(ANN)
    ibex.forget(out, ANN)
    assert holders(out) == set()
    assert (ibex.harvest([crawl, more], out).shards_read, holders(out)) == (0, set())


def test_a_kill_at_any_step_is_finished_by_the_next_command(out, crawl, tmp_path, monkeypatch):
    """A copy of the folder from before each rename is what a kill there would leave."""
    copies, rename = [], os.replace

    def copy_first(*paths):
        copies.append(shutil.copytree(out, tmp_path / f"killed-{len(copies)}"))
        rename(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_first)
        ibex.forget(out, ANN)
    assert len(copies) > 10
    for copy in copies[3::6]:
        rerun = shutil.copytree(copy, tmp_path / f"rerun-{copy.name}")
        assert ibex.harvest(crawl, rerun).shards_read == 0
        assert (names(rerun), holders(rerun)) == (names(out), set())
    for copy in copies:
        ibex.forget(copy, ANN)
        assert (table(copy), holders(copy)) == (table(out), set())
        record, expected = (json.loads((folder / "run.json").read_text()) for folder in (copy, out))
        assert (record["rows"], record["files"]) == (expected["rows"], expected["files"])


def test_saved_pages_still_merge_and_their_names_are_pointed_out(tmp_path):
    (pages := tmp_path / "uni.example").mkdir()
    for name, (_, html) in zip(("ann-quillfeather", "bob", "staff"), PAGES, strict=False):
        (pages / f"{name}.html").write_text(html)
    ibex.harvest(pages, first := tmp_path / "first")
    assert "keeps the names of its inputs" in ibex.forget(first, ANN).notes[0]
    (pages / "ann-quillfeather.html").unlink()
    ibex.harvest(pages, second := tmp_path / "second")
    ibex.merge([first, second], tmp_path / "both")
    assert [(row["name"], row["pages"]) for row in table(tmp_path / "both")] == [("Bob Marsh", 2)]
    ibex.harvest(pages, first, replace=True)
    assert holders(first) == set()


def test_the_cards_of_an_index_are_erased(out, tmp_path):
    (documents := tmp_path / "corpus.jsonl").write_text('{"_id": "1", "text": "Harbour staff"}')
    ibex.search.build_index(documents, out=(index := tmp_path / "index"), harvest=out)
    assert holders(index)
    assert "index: 1 card removed" in cli("forget", out, ANN, "--index", index).stdout
    assert holders(index) == set()
    opened = ibex.search.open_index(index)
    assert [card["name"] for each in (ANN, BOB) for card in opened.search(each).entities] == ["Bob Marsh"]
    assert opened.search("harbour staff").hits


def test_a_released_harvest_is_corrected_and_forgets(tmp_path):
    out = unpack(SAMPLES / "harvest-1-rows-1.zip", tmp_path) / "out"
    correct(out, f"{min(BOOKS)}\tMine")
    assert names(out) == {min(BOOKS): "Mine"}
    ibex.forget(out, min(BOOKS))
    assert (names(out), holders(out, "salt marsh"), holders(out, "mine")) == ({}, set(), set())
    assert ibex.merge([out], tmp_path / "merged").entities["isbn"] == 0


def test_a_harvest_in_s3_is_corrected_and_forgets(out, s3, tmp_path):  # noqa: F811
    remote = Store.at("s3://bucket/ids")
    remote.fs.put(f"{out}/", remote.root, recursive=True)
    (file := tmp_path / "names.csv").write_text(f"id,name\n{SALT},Salt")
    ibex.correct(str(remote), file)
    ibex.forget(str(remote), ANN)
    remote.fs.get(remote.root, str(copy := tmp_path / "copy"), recursive=True)
    assert (names(copy)[SALT], holders(copy)) == ("Salt", set())
    assert ibex.merge([str(remote)], tmp_path / "merged").entities["email"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ANN, "Ann Quillfeather"], "is no identifier"),
        ([f"{ANN} {BOB}"], "holds several identifiers"),
        ([ANN, "--index", "nowhere"], "holds no index"),
    ],
)
def test_wrong_usage_forgets_nothing(out, arguments, message):
    done = cli("forget", out, *arguments)
    assert (done.exit_code, message in done.stderr, (out / FILE).exists()) == (2, True, False)


def test_a_busy_folder_or_a_lost_file_is_refused(out, crawl):
    with JobFolder(Store.at(out), "harvest").locked(), pytest.raises(ibex.IbexError, match="is writing"):
        ibex.forget(out, ANN)
    ibex.forget(out, ANN)
    (out / FILE).write_text("{")
    with pytest.raises(ibex.IbexError, match="is damaged"):
        ibex.harvest(crawl, out, replace=True)
    (out / FILE).unlink()
    with pytest.raises(ibex.IbexError, match="is missing"):
        ibex.harvest(crawl, out, replace=True)
    with pytest.raises(ibex.IbexError, match="is missing"):
        ibex.merge([out], out.parent / "merged")


@pytest.mark.parametrize("stored", sorted(Path(__file__).with_name("stored").glob("corrections-*.json")))
def test_stored_corrections_and_digests_still_hold(stored, crawl, tmp_path):
    shutil.copy(stored, tmp_path / FILE)
    ibex.harvest(crawl, tmp_path)
    assert (names(tmp_path)[SALT], holders(tmp_path)) == ("A Year of Salt", set())


def test_a_withdrawn_correction_stays_withdrawn(out, crawl, tmp_path):
    before = table(out)
    correct(out, f"{SALT}\tA Year of Salt", f"{DUSK}\tDusk")
    older = shutil.copytree(out, tmp_path / "older")
    assert cli("correct", out, "--withdraw", f"ISBN {SALT}").stdout == "1 correction withdrawn\n"
    assert [row["id"] for row in table(out) if row not in before] == [DUSK]
    assert ibex.explain(out, SALT).candidates[0].verdict == "chosen"
    ibex.merge([older, out], tmp_path / "merged", workers=1)
    assert (names(tmp_path / "merged")[SALT], names(tmp_path / "merged")[DUSK]) == ("The Salt Year", "Dusk")
    refused = cli("correct", out, "--withdraw", DUSK, "--withdraw", OTHER_EDITION)
    assert (refused.exit_code, names(out)[DUSK]) == (2, "Dusk")


def test_forgetting_erases_a_withdrawn_correction(out):
    correct(out, f"{ANN}\tAnn Q")
    cli("correct", out, "--withdraw", ANN)
    ibex.forget(out, [ANN])
    assert holders(out) == set()
