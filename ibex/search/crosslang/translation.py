"""Snippets in the query's language, by a translation model."""

from collections import defaultdict
from functools import cache
from itertools import islice
from typing import Any

from ibex.search.crosslang import models
from ibex.search.results import Hit, Results
from ibex.search.text.sentences import sentences
from ibex.userfiles import FilePath
from ibex.web.languages import language_code

_MOST_TOKENS = 200
_SENTENCES_AT_ONCE = 16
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
        tokenizer, prefix, first_token = self._tokenizer, "", None
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        if task := tasks.get(f"translation_{source}_to_{target}"):
            prefix = task["prefix"]
        elif {source, target} <= getattr(tokenizer, "lang_code_to_id", {}).keys():
            tokenizer.src_lang, first_token = source, tokenizer.lang_code_to_id[target]
        elif [source, target] != [language_code(getattr(tokenizer, side, None) or "") for side in _SIDES]:
            return None
        # The models learnt from single sentences, and leave some out when they are given several.
        split = [sentences(text) for text in texts]
        waiting, done = (prefix + sentence for each in split for sentence in each), list[str]()
        while batch := list(islice(waiting, _SENTENCES_AT_ONCE)):
            done += self._generate(batch, first_token)
        translated = iter(done)
        return [" ".join(islice(translated, len(each))) for each in split]

    def _generate(self, texts: list[str], first_token: int | None) -> list[str]:
        """With the model's own beam search: a greedy M2M100 is known to repeat itself."""
        batch = self._tokenizer(
            texts, return_tensors="pt", padding=True, truncation=True, max_length=_MOST_TOKENS
        )
        forced = {} if first_token is None else {"forced_bos_token_id": first_token}
        longest = min(_MOST_TOKENS, 3 * batch["input_ids"].shape[1] + 10)
        output = self._model.generate(**batch, **forced, max_new_tokens=longest)
        # The forced token follows the decoder's first, and not every tokenizer takes it for a special one.
        return self._tokenizer.batch_decode(output[:, 1 + len(forced) :], skip_special_tokens=True)


@cache
def translator(name: str) -> Translator:
    return models.load(name, lambda local_files_only: Translator(name, local_files_only))
