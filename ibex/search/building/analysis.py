"""Many texts to their terms at once. Arrow splits and joins, and Python sees each distinct word once."""

import struct
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ibex.memo import Memo
from ibex.search.store.tokens import CODE, MOST_WORDS, code_of
from ibex.search.text.words import terms


class Analysed(NamedTuple):
    terms: list[str]  # Of each text, with spaces between them.
    codes: NDArray[np.uint32]  # Of the first terms of each text, one text after another.
    lengths: NDArray[np.int32]  # How many codes each text has.


class Analyser:
    def __init__(self, tag: str) -> None:
        self._of_chunk = Memo(partial(_terms_and_codes, tag), limit=600_000).__getitem__

    def analyse(self, texts: list[str]) -> Analysed:
        chunks = pc.ascii_split_whitespace(_array([text.encode() for text in texts]).view(pa.string()))
        encoded = chunks.values.dictionary_encode()
        distinct = _array(list(map(self._of_chunk, encoded.dictionary.to_pylist())))
        halves = pc.split_pattern(distinct, b"\0", max_splits=1)

        def joined(half: int, separator: bytes) -> pa.Array:
            values = pc.list_flatten(pc.list_slice(halves, half, half + 1)).take(encoded.indices)
            return pc.binary_join(pa.ListArray.from_arrays(chunks.offsets, values), _array([separator])[0])

        _, ends, codes = pc.binary_slice(joined(1, b""), 0, MOST_WORDS * CODE.itemsize).buffers()
        offsets = np.frombuffer(ends, np.int32, len(texts) + 1) // CODE.itemsize
        spaced = joined(0, b" ").view(pa.string()).to_pylist()
        return Analysed(spaced, np.frombuffer(codes, CODE, offsets[-1]), np.diff(offsets))


def _terms_and_codes(tag: str, chunk: str) -> bytes:
    """One value with a NUL between the two, since Arrow takes it apart far sooner than Python would."""
    found = terms(chunk, tag)
    return " ".join(found).encode() + struct.pack(f"<x{len(found)}I", *map(code_of, found))


def _array(values: Sequence[bytes]) -> pa.Array:
    """`pa.array` would load pandas, which takes longer than the rest of a small build."""
    offsets = np.zeros(len(values) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, values), np.int32, len(values)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.binary(), len(values), buffers)
