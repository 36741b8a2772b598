import gzip
from importlib.util import find_spec

import pytest

import ibex
from tests.search.making import found, index_of, marked

ENGLISH = {
    "river": "The river floods the valley every spring. Farmers then move their cattle to the hills.",
    "music": "Beethoven wrote nine symphonies in Vienna. He was deaf at the end of his life.",
    "bread": "The shop opens at six. Its bread is baked from wheat flour in a stone oven.",
}
needs_models = pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason="needs the multilingual extra"
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("words.tsv", "Hi\tEn\tNotes\nनदी\triver\tnoun\nरोटी\tbread\n"),
        ("eng-hin.tsv", "river\tनदी\nbread\tरोटी\n"),
        ("words.csv", "My words\r\nHindi;English\r\nनदी;river\r\nरोटी;bread\r\n"),
        ("en-hi.csv", '"the river",नदी\nthe bread,रोटी\n'),
    ],
)
def test_a_table_of_words_and_transliteration(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    index_of(tmp_path, ENGLISH, dictionaries=[tmp_path / name])
    (tmp_path / name).unlink()
    index = index_of(tmp_path, {"roti": "गाँव में लोग रोज़ सुबह ताज़ी रोटी बनाते हैं और खाते हैं।"})
    results = index.search("नदियों के बारे में")
    assert (results.language, [marked(hit) for hit in results.hits]) == ("hi", [["river"]])
    assert found(index, "बीथोवन") == found(index, "பீத்தோவன்") == ["music"]
    assert set(found(index, "bread")) == {"bread", "roti"}


def test_freedict(tmp_path):
    entry = 'river /rɪvə/ <N>\n1. नदी{बड़ी}, सरिता\n      "Bread by the river."\n'.encode()
    (tmp_path / "freedict-eng-hin.dict.dz").write_bytes(gzip.compress(entry))
    assert len(entry) == 64 + 27
    (tmp_path / "freedict-eng-hin.index").write_text("river\tA\tBb\n")
    index = index_of(tmp_path, ENGLISH, dictionaries=[tmp_path / "freedict-eng-hin.dict.dz"])
    assert (found(index, "सरिता"), found(index, "नदी")) == (["river"], ["river"])


def test_a_dictionary_must_name_its_languages(tmp_path):
    (tmp_path / "words.tsv").write_text("नदी\triver\n", encoding="utf-8")
    with pytest.raises(ibex.UsageError, match="name its languages"):
        index_of(tmp_path, ENGLISH, dictionaries=[tmp_path / "words.tsv"])


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual")
    index_of(folder, ENGLISH, multilingual=True)
    return index_of(folder, {"cricket": "भारतीय टीम ने कल का क्रिकेट मैच पाँच विकेट से जीत लिया।"})


@needs_models
@pytest.mark.parametrize(
    ("query", "language", "expected"),
    [
        ("नदी में बाढ़ कब आती है?", "hi", "river"),
        ("नदीला पूर कधी येतो?", "mr", "river"),
        ("பீத்தோவன் யார்?", "ta", "music"),
        ("Woraus wird das Brot gebacken?", "de", "bread"),
        ("¿Qué compositor se quedó sordo?", "es", "music"),
        ("Who won the game yesterday?", "en", "cricket"),
    ],
)
def test_the_sentence_model_crosses_languages(multilingual, query, language, expected):
    results = multilingual.search(query)
    assert (results.language, results.hits[0].id) == (language, expected)


@needs_models
def test_operators_hold_for_pages_found_by_meaning(multilingual):
    assert "bread" not in found(multilingual, "Woraus wird das Brot gebacken? -wheat")


@needs_models
def test_snippets_are_translated(multilingual):
    hit = multilingual.search("Brot backen", 1, lang="de", translator="google-t5/t5-small").hits[0]
    assert "Brot" in hit.translation
    results = multilingual.search("pan de trigo", 1, lang="es", translator="google-t5/t5-small")
    assert results.notes == ["The translation model does not translate en to es."]


@needs_models
def test_a_folder_that_holds_no_model(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(ibex.IbexError, match="cannot load the model"):
        index_of(tmp_path, ENGLISH, model=tmp_path / "model")
