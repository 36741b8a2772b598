"""Which changes to code make a job read its shards again."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import ibex
from ibex.engine import map_shards
from ibex.engine.resume.fingerprint import fingerprint
from tests.engine.jobs import JOB, crawl

ALL = {"harvest", "articles", "attributes", "index"}
CODE = "\nCHANGED = 1\n"
# Each feature is stopped where it would hand its job to the runner.
FINGERPRINTS = """
import json, ibex.engine
from ibex.engine.resume.fingerprint import fingerprint
found = {}
class Stop(Exception): pass
def note(job, *rest):
    found[job.name] = fingerprint(job)
    raise Stop
ibex.engine.map_shards = note
from ibex.search.building.pages import extract_pages
index = lambda inputs, out: extract_pages(inputs, out, None)
for run in (ibex.harvest, ibex.articles.extract, ibex.attributes.extract, index):
    try: run("in", out="out")
    except Stop: pass
print(json.dumps(found))
"""


def fingerprints(root):
    environment = os.environ | {"PYTHONPATH": str(root)}
    command = [sys.executable, "-c", FINGERPRINTS]
    return json.loads(subprocess.check_output(command, cwd=root, env=environment))


@pytest.fixture(scope="module")
def original():
    pytest.importorskip("tantivy")
    return fingerprints(Path(ibex.__file__).parents[1])


@pytest.mark.parametrize(
    ("changes", "must", "may"),
    [
        ({"learning/forest.py": CODE}, {"articles", "index", "harvest"}, {"attributes"}),
        ({"articles/models.npz": " "}, {"articles", "index"}, set()),
        ({"attributes/templates/flattening.py": CODE}, {"attributes"}, set()),
        ({"ids/isbn.py": CODE}, {"harvest"}, set()),
        ({"archive/formats/records.py": CODE}, ALL, set()),
        ({"engine/mapping/part_writer.py": CODE}, ALL, set()),
        ({"web/page.py": CODE}, ALL, set()),
        (
            {"web/page.py": '\n# A comment.\n"""A docstring."""\n', "archive/remote/s3.py": "# One."},
            set(),
            set(),
        ),
        (
            dict.fromkeys(["archive/remote/s3.py", "archive/remote/http.py", "engine/runner.py"], CODE),
            set(),
            set(),
        ),
        (
            dict.fromkeys(
                ["crawl/crawler.py", "articles/training/fit.py", "attributes/extraction/sites.py"], CODE
            ),
            set(),
            set(),
        ),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_change_to_ibex_rereads_only_the_jobs_that_it_can_alter(original, tmp_path, changes, must, may):
    shutil.copytree(Path(ibex.__file__).parent, tmp_path / "ibex")
    for name, text in changes.items():
        with (tmp_path / "ibex" / name).open("a") as file:
            file.write(text)
    assert {name for name, digest in fingerprints(tmp_path).items() if digest != original[name]} - may == must


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A user's package, whose `extract` imports its rules late and by a relative name."""
    (package := tmp_path / "own").mkdir()
    (package / "__init__.py").touch()
    (package / "rules.py").write_text('def rule():\n    """Old."""\n    return "#1"\n')
    (package / "mapping.py").write_text(
        "def extract(page, counters):\n    from . import rules\n    return []\n"
    )
    (package / "reducing.py").write_text(
        "from tests.engine.jobs import count_words\nreduce = lambda p: count_words(p)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield package
    for name in [name for name in sys.modules if name.partition(".")[0] == "own"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("rules", "is_stale"),
    [
        ("def rule():  # New.\n\n  return ('#1')\n", False),
        ('def rule():\n    return "#2"\n', True),
        ('def rule():\n    """Old."""\n    return rule.__doc__\n', True),
        ("def rule(:", True),
    ],
)
def test_what_extract_imports_counts_unasked(own, rules, is_stale):
    job = replace(JOB, extract=importlib.import_module("own.mapping").extract)
    before = fingerprint(job)
    (own / "rules.py").write_text(rules)
    (own / "results.csv").write_text("beside the code, and not named")
    assert (fingerprint(job) != before) == is_stale


def test_a_named_package_counts_with_its_data(own):
    job = replace(JOB, code=["own"])
    before = fingerprint(job)
    (own / "words.txt").write_text("# No comment here.")
    assert fingerprint(job) != before


def test_a_change_to_the_reduction_rebuilds_the_tables_and_reads_nothing(own, tmp_path):
    job, out = replace(JOB, reduce=importlib.import_module("own.reducing").reduce), tmp_path / "out"
    map_shards(job, inputs := crawl(tmp_path / "crawl"), out)
    before = json.loads((out / "run.json").read_text())["signature"]
    with (own / "reducing.py").open("a") as file:
        file.write(CODE)
    assert map_shards(job, inputs, out).shards_read == 0
    assert json.loads((out / "run.json").read_text())["signature"] != before


def test_a_cache_that_is_damaged_or_cannot_be_written_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    before = fingerprint(JOB)
    for file in (kept := list(tmp_path.glob("ibex/syntax/*"))):
        file.write_bytes(file.read_bytes()[:9])
    assert fingerprint(JOB) == before
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept[0]))
    assert fingerprint(JOB) == before
