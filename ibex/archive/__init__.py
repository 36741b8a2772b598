"""From inputs to pages: WARC, ARC, WET, WACZ and saved pages, local or remote."""

from ibex.archive.listing import list_shards
from ibex.archive.log import Problem, ReadLog
from ibex.archive.pages import read_pages
from ibex.archive.shard import Shard, split_shard

__all__ = ["Problem", "ReadLog", "Shard", "list_shards", "read_pages", "split_shard"]
