import json

import pytest

import ibex
from tests.search.making import command, found, index_of, write_jsonl

TOPICS = [f"topic{n}" for n in range(30)]


def prepare(folder, wanted):
    documents = {}
    for topic in TOPICS:
        documents[f"{topic}-brief"] = {"title": topic, "text": f"{topic} {topic}"}
        documents[f"{topic}-long"] = {"title": "notes", "text": f"{topic} " + "with a longer account " * 10}
    index_of(folder, documents)
    write_jsonl(folder / "q.jsonl", [{"_id": topic, "text": topic} for topic in TOPICS[1:]])
    rows = "".join(f"{topic}\t{topic}-{wanted}\t1\n" for topic in TOPICS[1:])
    (folder / "qrels.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    return {"queries": folder / "q.jsonl", "qrels": folder / "qrels.tsv"}


def test_a_ranker_that_gains_is_used_on_new_queries_and_after_indexing(tmp_path):
    summary = ibex.search.train_ranker(tmp_path / "index", **prepare(tmp_path, "long"))
    assert (summary.default_map, summary.trained_map, summary.kept) == (0.5, 1.0, True)
    assert found(index_of(tmp_path, {"new": "page"}), "topic0")[0] == "topic0-long"
    assert found(ibex.search.open_index(tmp_path / "index", trained=False), "topic0")[0] == "topic0-brief"
    ranker = tmp_path / "index/ranker.json"
    ranker.write_text(json.dumps(json.loads(ranker.read_text()) | {"format": 99}))
    with pytest.raises(ibex.UsageError, match="format 99"):
        ibex.search.open_index(tmp_path / "index")


def test_a_ranker_that_does_not_gain_is_not_used(tmp_path):
    files = prepare(tmp_path, "brief")
    flags = ["--queries", files["queries"], "--qrels", files["qrels"], "--run", tmp_path / "run"]
    assert "does not gain" in command("train-ranker", tmp_path / "index", *flags).stdout
    assert not (tmp_path / "index/ranker.json").exists()
    assert len((tmp_path / "run").read_text().splitlines()) == 2 * len(TOPICS[1:])


def test_judgements_of_other_documents_are_refused(tmp_path):
    with pytest.raises(ibex.UsageError, match="check the IDs"):
        ibex.search.train_ranker(tmp_path / "index", **prepare(tmp_path, "absent"))


@pytest.mark.parametrize(
    "text",
    ["1 0 a 2\n1 0 b 0\n", "1\ta\t2\n", "My labels\n\nQuery ID;Corpus ID;Score\r\n1;a;2,0\r\n1;b;0\r\n"],
)
def test_forms_of_judgements(tmp_path, text):
    from ibex.search.judgements import read_judgements

    (tmp_path / "qrels").write_text(text)
    assert read_judgements(tmp_path / "qrels") == {"1": {"a": 2}}
