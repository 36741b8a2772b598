import gzip
import json
from importlib.util import find_spec
from itertools import permutations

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


SAYINGS = {
    "en": ["The red house stands by the old river.", "A small dog sleeps in the warm kitchen."],
    "hi": ["लाल घर पुरानी नदी के किनारे खड़ा है।", "एक छोटा कुत्ता गरम रसोई में सोता है।"],
    "ta": ["சிவப்பு வீடு பழைய ஆற்றின் அருகே நிற்கிறது.", "ஒரு சிறிய நாய் சூடான சமையலறையில் தூங்குகிறது."],
}


def write_small_m2m100(folder):
    """The default model's classes, taught SAYINGS a sentence at a time, as its documentation shows."""
    import sentencepiece
    import torch
    from transformers import M2M100Config, M2M100ForConditionalGeneration, M2M100Tokenizer

    texts = [text for each in SAYINGS.values() for text in each]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=folder / "pieces", model_type="word", vocab_size=100,
        hard_vocab_limit=False, character_coverage=1.0, minloglevel=2,
    )  # fmt: skip
    pieces = sorted({f"▁{word}" for text in texts for word in text.split()})
    vocabulary = {piece: n for n, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    (folder / "pieces.json").write_text(json.dumps(vocabulary))
    tokenizer = M2M100Tokenizer(str(folder / "pieces.json"), str(folder / "pieces.model"))
    pairs = []
    for source, target in permutations(SAYINGS, 2):
        tokenizer.src_lang, tokenizer.tgt_lang = source, target
        pairs += [tokenizer(a, text_target=b) for a, b in zip(SAYINGS[source], SAYINGS[target], strict=True)]
    batch = {
        name: torch.nn.utils.rnn.pad_sequence([torch.tensor(pair[name]) for pair in pairs], True, padding)
        for name, padding in {"input_ids": 1, "attention_mask": 0, "labels": -100}.items()
    }
    torch.manual_seed(0)
    shape = {"layers": 1, "attention_heads": 2, "ffn_dim": 64, "layerdrop": 0.0}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in shape.items()}
    model = M2M100ForConditionalGeneration(
        M2M100Config(vocab_size=len(vocabulary) + 108, d_model=32, **sizes)
    )
    optimizer = torch.optim.Adam(model.eval().parameters(), 0.005)
    for _ in range(250):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    model.generation_config.update(num_beams=5, early_stopping=True, max_length=200)
    model.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return folder / "model"


@needs_models
def test_a_model_of_the_default_kind_translates_every_sentence(tmp_path):
    model = write_small_m2m100(tmp_path)
    pages = {code: {"title": "x", "text": " ".join(texts), "lang": code} for code, texts in SAYINGS.items()}
    index = index_of(tmp_path, pages)
    for language, texts in SAYINGS.items():
        hits = index.search("x", lang=language, translator=model).hits
        expected = dict.fromkeys(SAYINGS, " ".join(texts)) | {language: None}
        assert {hit.id: hit.translation for hit in hits} == expected


@needs_models
def test_a_folder_that_holds_no_model(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(ibex.IbexError, match="cannot load the model"):
        index_of(tmp_path, ENGLISH, model=tmp_path / "model")
