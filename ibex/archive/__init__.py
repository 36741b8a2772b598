"""From inputs to pages: WARC, ARC, WET, WACZ and saved pages, local or remote."""

from ibex.archive.addresses import origin_of, public_uri
from ibex.archive.file_names import OPEN_SUFFIX
from ibex.archive.formats.codings import MAX_PAGE_BYTES, decompress_as_sent
from ibex.archive.inputs.finding import find_inputs, list_shards
from ibex.archive.inputs.versions import remote_size, with_versions
from ibex.archive.log import Problem, ReadLog, Revisit, Unreadable
from ibex.archive.pages import read_pages
from ibex.archive.pieces import split_shard
from ibex.archive.remote.fetching import fetching_ahead, gzip_members
from ibex.archive.remote.pacing import Pacer, Pacing, paced_by, request_threads
from ibex.archive.revisits import REVISITS_SUFFIX, revisiting
from ibex.archive.selection import Selection
from ibex.archive.shard import Shard
from ibex.archive.superseded import superseded_captures, write_superseded

__all__ = [
    "MAX_PAGE_BYTES",
    "OPEN_SUFFIX",
    "REVISITS_SUFFIX",
    "Pacer",
    "Pacing",
    "Problem",
    "ReadLog",
    "Revisit",
    "Selection",
    "Shard",
    "Unreadable",
    "decompress_as_sent",
    "fetching_ahead",
    "find_inputs",
    "gzip_members",
    "list_shards",
    "origin_of",
    "paced_by",
    "public_uri",
    "read_pages",
    "remote_size",
    "request_threads",
    "revisiting",
    "split_shard",
    "superseded_captures",
    "with_versions",
    "write_superseded",
]
