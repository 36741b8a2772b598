"""Snippets in the query's language, by a translation model."""

from collections import defaultdict
from functools import cache
from typing import Any

from ibex.search.crosslang import models
from ibex.search.results import Hit, Results
from ibex.search.text.languages import language_code
from ibex.userfiles import FilePath

_MOST_TOKENS = 200
_SIDES = ("source_lang", "target_lang")


def translate_snippets(results: Results, model: FilePath) -> None:
    foreign: dict[str, list[Hit]] = defaultdict(list)
    for hit in results.hits:
        if hit.language != results.language and hit.snippet:
            foreign[hit.language].append(hit)
    for language, hits in foreign.items():
        texts = [hit.snippet.strip("… ") for hit in hits]
        if translations := translator(models.model_name(model)).translate(texts, language, results.language):
            for hit, translation in zip(hits, translations, strict=True):
                hit.translation = translation
        else:
            results.notes.append(
                f"The translation model does not translate {language} to {results.language}."
            )


class Translator:
    """Models are told the languages in one of three ways: M2M100's, T5's, or, like OPUS-MT, not at all."""

    def __init__(self, name: str, local_files_only: bool) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self._model: Any = AutoModelForSeq2SeqLM.from_pretrained(name, local_files_only=local_files_only)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)

    def translate(self, texts: list[str], source: str, target: str) -> list[str] | None:
        """None if the model lacks this pair of languages."""
        tokenizer, settings = self._tokenizer, {}
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        if task := tasks.get(f"translation_{source}_to_{target}"):
            texts = [task["prefix"] + text for text in texts]
        elif {source, target} <= getattr(tokenizer, "lang_code_to_id", {}).keys():
            tokenizer.src_lang = source
            settings["forced_bos_token_id"] = tokenizer.lang_code_to_id[target]
        elif [source, target] != [language_code(getattr(tokenizer, side, None) or "") for side in _SIDES]:
            return None
        batch = tokenizer(texts, return_tensors="pt", padding=True, truncation=True, max_length=_MOST_TOKENS)
        output = self._model.generate(**batch, **settings, max_new_tokens=_MOST_TOKENS, num_beams=1)
        return tokenizer.batch_decode(output, skip_special_tokens=True)


@cache
def translator(name: str) -> Translator:
    return models.load(name, lambda local_files_only: Translator(name, local_files_only))
