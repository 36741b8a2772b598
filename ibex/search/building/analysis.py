"""Many texts to their terms at once. Arrow splits and joins, and Python sees each distinct word once."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ibex.search.text.words import Memo, terms


class Analyser:
    def __init__(self, tag: str) -> None:
        self._of_chunk = Memo(partial(_joined_terms, tag)).__getitem__

    def analyse(self, texts: list[str]) -> list[str]:
        """The terms of each text, with spaces between them."""
        chunks = pc.ascii_split_whitespace(pa.array(texts, pa.string()))
        encoded = chunks.values.dictionary_encode()
        distinct = pa.array(list(map(self._of_chunk, encoded.dictionary.to_pylist())), pa.string())
        analysed = pa.ListArray.from_arrays(chunks.offsets, distinct.take(encoded.indices))
        return pc.binary_join(analysed, " ").to_numpy(zero_copy_only=False).tolist()


def _joined_terms(tag: str, chunk: str) -> str:
    return " ".join(terms(chunk, tag))
