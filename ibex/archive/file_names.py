"""What a file's name says that it is."""

import re

GLOB = re.compile(r"[*?\[]")
OPEN_SUFFIX = ".open"  # Crawlers drop it when they have finished the file.
_ARCHIVE_ENDING = r"\.(?:warc|arc|wet|wacz)(?:\.(?:gz|gzip|zst|zstd|bz2|xz|lz4))?(?:\.open)?"
_ARCHIVE = re.compile(rf"{_ARCHIVE_ENDING}$", re.I)
_ARCHIVE_IN_URL = re.compile(rf"{_ARCHIVE_ENDING}(?![\w.-])|\.(?:gz|zst|zip)\?", re.I)
# wget names a page after its whole URL, query included.
_PAGE = re.compile(r"\.(?:html?|xhtml|shtml|mht|mhtml|pdf)(?:\.gz|[?@].*)?$", re.I)
_PDF = re.compile(r"\.pdf(?:\.gz|[?@].*)?$", re.I)
# A workbook cannot be read, but the reader of listings says how to save it.
_LISTING = re.compile(r"(?:\.(?:txt|lst|list|csv|tsv|xlsx?|ods)|paths)(?:\.gz)?$", re.I)
_INDEX = re.compile(r"(?:\.(?:cdxj?|idx)(?:\.gz)?|\.parquet|(?:^|/)cdx-[\d*?]+\.gz)$", re.I)
CRAWL_NAME = re.compile(r"CC-MAIN-\d{4}-\d\d")
_SIDE_FILE = re.compile(
    r"(?:\.(?:cdxj?|idx|wat|log|md5|sha\d*|\w*sums?|crc|sig|asc|json|jsonl|ya?ml|toml|md|parquet|sqlite|db"
    r"|torrent|part|tmp|crdownload|aria2|css|js|png|jpe?g|gif|webp|svg|ico|woff2?|ttf|mp[34]|webm)"
    r"|^\w*sums?(?:\.txt)?|^(?:readme|licen[cs]e)[\w-]*(?:\.txt)?)(?:\.gz|\.zst)?$",
    re.I,
)


def is_archive_name(name: str) -> bool:
    return _ARCHIVE.search(name) is not None


def mentions_archive(path: str, query: str) -> bool:
    """Repositories give files at URLs such as `files/a.warc.gz/content` and `get?name=a.warc.gz`."""
    return not is_page_name(path) and _ARCHIVE_IN_URL.search(f"{path}?{query}") is not None


def is_page_name(name: str) -> bool:
    return _PAGE.search(name) is not None


def is_pdf_name(name: str) -> bool:
    return _PDF.search(name) is not None


def is_listing_name(name: str) -> bool:
    return _LISTING.search(name) is not None


def is_index_name(name: str) -> bool:
    return _INDEX.search(name) is not None


def is_side_file_name(name: str) -> bool:
    return _SIDE_FILE.search(name) is not None
