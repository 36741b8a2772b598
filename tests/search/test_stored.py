"""An index that a release stored must open in every later one.

`python -m tests.search.test_stored` writes the sample of the present format. Never remove a released one.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

import ibex
from tests.search.making import PAGES, found, index_of, marked, write_jsonl
from tests.search.test_training import prepare
from tests.warcs import write_warc

SAMPLES = Path(__file__).with_name("stored")


def present_sample():
    from ibex.search.store.folder import FORMAT

    return SAMPLES / f"index-{FORMAT}.tar.xz"


@pytest.fixture(params=sorted(SAMPLES.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "index", filter="data")
    return tmp_path / "index"


def test_the_present_format_has_a_sample():
    assert present_sample().exists()


def test_its_ranker_entities_and_dictionary_work(stored):
    index = ibex.search.open_index(stored)
    assert found(index, "topic0") == ["topic0-long", "topic0-brief"]
    assert found(ibex.search.open_index(stored, trained=False), "topic0") == ["topic0-brief", "topic0-long"]
    results = index.search("0-261-10236-2")
    assert [card["name"] for card in results.entities] == ["The Salt Orchard"]
    assert ([hit.url for hit in results.hits], results.notes) == ([PAGES[0][0]], [])
    assert [marked(hit) for hit in index.search("Küste", lang="de").hits] == [["coast"]]


def test_it_can_filter_by_language_once_it_is_built_again(stored):
    with pytest.raises(ibex.UsageError, match="run the `ibex index` command again"):
        ibex.search.open_index(stored).search("coast", page_lang="en")
    index = index_of(stored.parent, {"new": {"text": "Die coast", "lang": "de"}})
    assert (found(index, "coast", page_lang="de"), found(index, "coast", page_lang="en")) == (
        ["new"],
        [PAGES[0][0]],
    )


def test_pages_can_be_added_to_it(stored):
    index = index_of(stored.parent, {"new": "A walrus on the coast"})
    assert set(found(index, "coast")) == {"new", PAGES[0][0]}
    assert found(index, "topic0")[0] == "topic0-long"


def write_sample(scratch):
    url, index = PAGES[0][0], scratch / "index"
    ibex.harvest(write_warc(scratch / "crawl.warc", PAGES[:1]), out=scratch / "ids")
    judged = prepare(scratch, "long")
    (scratch / "de-en.tsv").write_text("Küste\tcoast\n", encoding="utf-8")
    book = write_jsonl(
        scratch / "book.jsonl", [{"_id": url, "text": "A novel of the coast, ISBN 0261102362"}]
    )
    ibex.search.build_index(book, out=index, harvest=scratch / "ids", dictionaries=[scratch / "de-en.tsv"])
    assert ibex.search.train_ranker(index, **judged).kept
    # The run record is the engine's format, and names this machine.
    shutil.rmtree(index / ".ibex")
    (index / "run.json").unlink()
    name = str(present_sample()).removesuffix(".tar.xz")
    shutil.make_archive(name, "xztar", index, owner="root", group="root")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_sample(Path(folder))
