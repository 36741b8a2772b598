"""A sorted CDXJ index in gzipped blocks (ZipNum), with a summary that gives each block's first key.

Common Crawl's summary is `cluster.idx`. cdxj-indexer writes the same facts as JSON.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import orjson

from ibex.archive.addresses import beside, file_name
from ibex.archive.formats.compression import GZIP, GZIP_FAULTS, drain
from ibex.archive.indexes.cdx import parse_line
from ibex.archive.indexes.keys import KeyRanges
from ibex.archive.indexes.rows import Part, Rows
from ibex.archive.log import Unreachable, Unreadable
from ibex.archive.opening import read_range

START = re.compile(rb'!meta 0 \{.*"cdxj-gzip|\S+ \d{14,17}\t\S+\t\d+\t\d+')
_MOST_BLOCKS_WITHOUT_DOMAINS = 10_000
# A block is asked for in steps, since what follows its last wanted key is not needed.
_STEPS_A_BLOCK, _SMALLEST_STEP_BYTES = 8, 2**14
# cdxj-indexer may end with one, under the key of the block before.
_EMPTY_BLOCK = re.compile(rb'"length": 20\b')
_LAST_KEY = b"\xff"


class _Block(NamedTuple):
    file: str
    offset: int
    length: int
    first_key: bytes
    next_key: bytes  # The first of the next block.


def wanted_blocks(summary: Iterable[bytes], address: str, domains: frozenset[str]) -> Iterator[Part]:
    keys, data_file = KeyRanges(domains), ""
    lines = (line for line in summary if line.strip() and not _EMPTY_BLOCK.search(line))
    for number, (line, following) in enumerate(pairwise(chain(lines, [_LAST_KEY])), start=1):
        first_key, next_key = line.partition(b" ")[0], following.partition(b" ")[0]
        if not domains and number > _MOST_BLOCKS_WITHOUT_DOMAINS:
            raise Unreadable("it is the index of a whole crawl; give --domain or --domains")
        if next_key < first_key:
            raise Unreadable(f"its keys are not sorted, at line {number + 1:,}")
        try:
            if first_key == b"!meta":
                data_file = orjson.loads(line.split(b" ", 2)[2])["filename"]
            elif keys.meet(first_key, next_key):
                file, offset, length = _place(line, data_file)
                block = _Block(beside(address, file_name(file)), offset, length, first_key, next_key)
                yield partial(_read_block, block, keys)
        except (ValueError, LookupError, TypeError):
            raise Unreadable(f"line {number:,} does not give the place of a block") from None


def _place(line: bytes, data_file: str) -> tuple[str, int, int]:
    if data_file:
        place = orjson.loads(line.split(b" ", 2)[2])
        return data_file, int(place["offset"]), int(place["length"])
    file, offset, length = line.split(b"\t")[1:4]
    return file.decode(), int(offset), int(length)


def _read_block(block: _Block, keys: KeyRanges) -> Rows:
    where = f"the block at byte {block.offset:,} of {file_name(block.file)}"
    is_needed_to_its_end = keys.meet(block.next_key, block.next_key)
    step = block.length if is_needed_to_its_end else -(-block.length // _STEPS_A_BLOCK)
    try:
        for line in _lines(block, max(step, _SMALLEST_STEP_BYTES)):
            key = line.partition(b" ")[0]
            if not keys.meet(key, block.next_key):
                return
            if keys.meet(key, key):
                yield parse_line(line, f"a line in {where}")
    except GZIP_FAULTS:
        raise Unreadable(f"{where} is cut short or corrupt") from None
    except (OSError, Unreachable) as error:
        raise Unreachable(f"{where}: {getattr(error, 'strerror', error)}") from None


def _lines(block: _Block, step: int) -> Iterator[bytes]:
    decoder, unfinished, end = GZIP.decoder(), b"", block.offset + block.length
    for start in range(block.offset, end, step):
        for data in drain(decoder, read_range(block.file, start, min(step, end - start))):
            *lines, unfinished = (unfinished + data).split(b"\n")
            yield from filter(None, lines)
    if not decoder.eof:
        raise EOFError
    if unfinished:
        yield unfinished
