"""What a release stored must open in every later one.

`python -m tests.attributes.test_stored` writes samples of the present formats. Never remove a released one.
"""

import shutil
from pathlib import Path

import pytest

import ibex
from ibex.attributes.model import FORMAT
from ibex.engine import open_result
from tests.attributes.sites import awkward_sites, book, site
from tests.attributes.test_commands import rows, write_labels
from tests.engine.samples import sample_folder
from tests.warcs import write_warc

SAMPLES = Path(__file__).with_name("stored")
SEED = site(book, "seed.example", "table", count=4)
OTHER = site(book, "b.example", "breaks", 1, count=4)


def each(pattern):
    return pytest.mark.parametrize("sample", sorted(SAMPLES.glob(pattern)), ids=lambda path: path.stem)


def write_result(folder):
    """A model, its result, and the name of that result's format."""
    model, out = folder / "bücher [1].json", folder / "résultat [1]"
    labels = write_labels(folder / "mes étiquettes [1].tsv", SEED.labels)
    ibex.attributes.learn(write_warc(folder / "séed [1].warc.gz", SEED.pages), labels=labels, model=model)
    ibex.attributes.extract(write_warc(folder / "öther [1].warc.gz", OTHER.pages), model=model, out=out)
    record = open_result(out, "attributes").record
    return model, out, f"attributes-{record['format']}-rows-{record['row_format']}"


def test_the_present_formats_have_a_sample(tmp_path):
    _, out, name = write_result(tmp_path)
    assert rows(out) == sorted(OTHER.labels)
    assert {f"model-{FORMAT}", name} <= {path.stem for path in SAMPLES.iterdir()}


@each("model-*.json")
def test_a_stored_model_reads_its_own_site_and_another(sample, tmp_path):
    crawl = write_warc(tmp_path / "crawl.warc.gz", (SEED + OTHER).pages)
    ibex.attributes.extract(crawl, model=sample, out=tmp_path / "out")
    assert rows(tmp_path / "out") == sorted((SEED + OTHER).labels)


@each("awkward-*.json")
def test_stored_rules_read_markup_that_parsers_build_differently(sample, tmp_path):
    unseen = awkward_sites(range(5, 9))
    ibex.attributes.extract(
        write_warc(tmp_path / "a.warc.gz", unseen.pages), model=sample, out=tmp_path / "out"
    )
    assert rows(tmp_path / "out") == sorted(unseen.labels)


@each("attributes-*.zip")
def test_a_stored_table_opens_and_is_scored(sample, tmp_path):
    shutil.unpack_archive(sample, tmp_path / "out")
    assert rows(tmp_path / "out") == sorted(OTHER.labels)
    assert ibex.attributes.evaluate(tmp_path / "out", write_labels(tmp_path / "a.tsv", OTHER.labels)).f1 == 1


if __name__ == "__main__":
    with sample_folder() as folder:
        model, out, name = write_result(folder)
        seen, awkward = awkward_sites(range(5)), folder / "awkward.json"
        labels = write_labels(folder / "awkward.tsv", seen.labels)
        ibex.attributes.learn(
            write_warc(folder / "awkward.warc.gz", seen.pages), labels=labels, model=awkward
        )
        for kind, path in (("model", model), ("awkward", awkward)):
            lines = path.read_text("utf-8").splitlines()
            (SAMPLES / f"{kind}-{FORMAT}.json").write_text("".join(map(str.strip, lines)), "utf-8")
        shutil.make_archive(str(SAMPLES / name), "zip", out)
