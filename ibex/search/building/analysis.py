"""Many texts to their terms at once. Arrow splits and joins, and Python sees each distinct word once."""

import struct
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ibex.search.store.tokens import CODE, MOST_WORDS, code_of
from ibex.search.text.compounds import aliases
from ibex.search.text.words import terms
from ibex.support.memo import Memo

# Other signs part words as a space does. With them, one word would make many chunks.
_TELLING = b".+#-&_"
_PLAIN = bytes(
    code if code > 127 or code in _TELLING or chr(code).isalnum() else ord(" ")
    for code in bytes(range(256)).lower()
)


class Analysed(NamedTuple):
    terms: list[str]  # Of each text, with spaces between them.
    aliases: list[str]  # Likewise.
    codes: NDArray[np.uint32]  # Of the first terms of each text, one text after another.
    lengths: NDArray[np.int32]  # How many codes each text has.


class Analyser:
    def __init__(self, tag: str) -> None:
        self._of_chunk = Memo(partial(_terms_and_codes, tag), limit=600_000).__getitem__

    def analyse(self, texts: list[str]) -> Analysed:
        plain = [text.encode().translate(_PLAIN).replace(b". ", b"  ") for text in texts]
        chunks = pc.ascii_split_whitespace(_array(plain).view(pa.string()))
        encoded = chunks.values.dictionary_encode()
        distinct = _array(list(map(self._of_chunk, encoded.dictionary.to_pylist())))
        parts = pc.split_pattern(distinct, b"\0", max_splits=2)
        of_terms, of_aliases, of_codes = (pc.list_flatten(pc.list_slice(parts, n, n + 1)) for n in range(3))

        def joined(values: pa.Array, separator: bytes, starts: pa.Array, indices: pa.Array) -> pa.Array:
            return pc.binary_join(
                pa.ListArray.from_arrays(starts, values.take(indices)), _array([separator])[0]
            )

        every = chunks.offsets, encoded.indices
        _, ends, codes = pc.binary_slice(
            joined(of_codes, b"", *every), 0, MOST_WORDS * CODE.itemsize
        ).buffers()
        offsets = np.frombuffer(ends, np.int32, len(texts) + 1) // CODE.itemsize
        # Few chunks have an alias, so only they are joined.
        few = np.flatnonzero((_numbers(pc.binary_length(of_aliases)) > 0)[_numbers(encoded.indices)])
        some = _arrow(np.searchsorted(few, _numbers(chunks.offsets))), encoded.indices.take(_arrow(few))
        return Analysed(
            joined(of_terms, b" ", *every).view(pa.string()).to_pylist(),
            joined(of_aliases, b" ", *some).view(pa.string()).to_pylist(),
            np.frombuffer(codes, CODE, offsets[-1]),
            np.diff(offsets),
        )


def _terms_and_codes(tag: str, chunk: str) -> bytes:
    """Terms, aliases and codes between NULs, since Arrow takes that apart far sooner than Python would."""
    found = terms(chunk, tag)
    spaced = f"{' '.join(found)}\0{' '.join(aliases(chunk, tag))}"
    return spaced.encode() + struct.pack(f"<x{len(found)}I", *map(code_of, found))


def _numbers(values: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(values.buffers()[1], np.int32, len(values), 4 * values.offset)


def _arrow(numbers: NDArray[np.integer]) -> pa.Array:
    return pa.Array.from_buffers(pa.int32(), len(numbers), [None, pa.py_buffer(numbers.astype(np.int32))])


def _array(values: Sequence[bytes]) -> pa.Array:
    """`pa.array` would load pandas, which takes longer than the rest of a small build."""
    offsets = np.zeros(len(values) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, values), np.int32, len(values)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.binary(), len(values), buffers)
