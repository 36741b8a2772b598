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
    [
        "1 0 a 2\n1 0 b 0\n",
        "1\ta\t2\n",
        "1,a,2\n",
        "1; a; 2\n",
        "My labels\n\nQuery ID;Corpus ID;Score\r\n1;a;2,0\r\n1;b;0\r\n",
    ],
)
def test_forms_of_judgements(tmp_path, text):
    from ibex.search.ranking.judgements import read_judgements

    (tmp_path / "qrels").write_text(text)
    assert read_judgements(tmp_path / "qrels") == {"1": {"a": 2}}


@pytest.mark.parametrize("judged", ["https://a.example/{}", "https://A.example/{}#top", "{}-twin"])
def test_a_page_may_be_judged_by_its_url_or_by_a_duplicate(tmp_path, judged):
    files = prepare(tmp_path, "long")
    documents = {}
    for topic in TOPICS:
        page = {"title": "notes", "text": f"{topic} " + "with a longer account " * 10}
        documents[f"{topic}-long"], documents[f"{topic}-twin"] = (
            page | {"url": f"https://a.example/{topic}"},
            page,
        )
    index_of(tmp_path, documents)
    files["qrels"].write_text("".join(f"{topic} 0 {judged.format(topic)} 1\n" for topic in TOPICS))
    summary = ibex.search.train_ranker(tmp_path / "index", **files)
    assert (summary.default_map, summary.trained_map, summary.kept) == (0.5, 1.0, True)


def test_starting_anew_drops_the_ranker(tmp_path):
    assert ibex.search.train_ranker(tmp_path / "index", **prepare(tmp_path, "long")).kept
    index_of(tmp_path, {"new": "page"}, replace=True)
    assert not (tmp_path / "index/ranker.json").exists()


def test_refused_training_leaves_no_run_file(tmp_path):
    files = prepare(tmp_path, "absent")
    flags = ["--queries", files["queries"], "--qrels", files["qrels"], "--run", tmp_path / "run"]
    assert command("train-ranker", tmp_path / "index", *flags).exit_code == 2
    assert not (tmp_path / "run").exists()


def test_a_run_replaces_only_a_run(tmp_path):
    files, run = prepare(tmp_path, "long"), tmp_path / "held out [1].txt"
    with pytest.raises(ibex.UsageError, match="ibex did not write it"):
        ibex.search.train_ranker(tmp_path / "index", **files, run=files["qrels"])
    assert not (tmp_path / "index/ranker.json").exists()
    for _ in range(2):
        ibex.search.train_ranker(tmp_path / "index", **files, run=run)
    assert run.read_text().startswith("topic1 Q0 topic1-long 1 ")


def test_judged_ids_keep_their_spaces_and_scores_must_be_numbers(tmp_path):
    from ibex.search.ranking.judgements import read_judgements

    (qrels := tmp_path / "qrels").write_text("1\treport 7\t1.0\n")
    assert read_judgements(qrels) == {"1": {"report 7": 1}}
    qrels.write_text("query-id,corpus-id,score\n1,a,nan\n")
    with pytest.raises(ibex.UsageError, match="line 2: the score 'nan' is not a number"):
        read_judgements(qrels)


@pytest.mark.parametrize("row", [",b,1", "1,,1"])
def test_a_judgement_with_an_empty_id_is_named(tmp_path, row):
    from ibex.search.ranking.judgements import read_judgements

    (qrels := tmp_path / "qrels").write_text(f"query-id,corpus-id,score\n1,a,1\n{row}\n")
    with pytest.raises(ibex.UsageError, match="line 3: a judgement needs both"):
        read_judgements(qrels)
