"""From what the user names to shards."""

import glob
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ibex.archive.addresses import below, file_name, is_remote, is_s3, lacks_scheme, public_uri, remote_host
from ibex.archive.file_names import (
    CRAWL_NAME,
    GLOB,
    OPEN_SUFFIX,
    is_archive_name,
    is_index_name,
    is_listing_name,
    is_page_name,
    is_pdf_name,
    is_side_file_name,
)
from ibex.archive.formats.saved_pages import FoundPage, batch_pages
from ibex.archive.indexes.choosing import Index
from ibex.archive.indexes.shards import indexed_shards
from ibex.archive.indexes.tables import is_other_parquet
from ibex.archive.inputs.common_crawl import derived_files, without_index_extras
from ibex.archive.inputs.contents import content_of, is_index, without_side_files
from ibex.archive.inputs.listings import GIVE_BASE_URL, read_listing
from ibex.archive.inputs.versions import local_version, remote_version
from ibex.archive.log import Unreachable
from ibex.archive.remote.pacing import current_pacing
from ibex.archive.selection import Selection
from ibex.archive.shard import SavedPage, Shard
from ibex.archive.superseded import with_superseded
from ibex.errors import UsageError
from ibex.support.politeness import HOST_CONNECTIONS

Input = str | os.PathLike[str]
_CRAWL_STATE = "../state/crawl.sqlite"  # From the archives of an `ibex crawl`.
_SAVED_KINDS = ("html", "pdf")


class _File(NamedTuple):
    address: str
    is_page: bool
    size: int | None = None
    version: str = ""
    folder: str = ""  # The input that a saved page was found under.
    site_path: str = ""
    is_named_url: bool = False


def list_shards(
    inputs: Input | Iterable[Input],
    *,
    base_url: str | None = None,
    limit: int | None = None,
    selection: Selection | None = None,
    connections: int = HOST_CONNECTIONS,
) -> list[Shard]:
    """The shards of files, folders, globs, URLs, listings and indexes: sorted, and each once."""
    if limit is not None and limit < 1:
        raise UsageError("--limit must be at least 1")
    selection = Selection() if selection is None else selection
    files, indexes = find_inputs(inputs, base_url)
    if not selection.pdf:
        files = _without_pdfs(files, only_side_files=selection.pdf is None)
        if not (files or indexes):
            raise UsageError("the inputs hold only PDFs, which this run leaves out: --pdf reads them")
    shards = [_with_selection(with_superseded(shard), selection) for shard in _shards(files)]
    if selection.languages and shards:
        raise UsageError(f"--lang needs an index that gives languages, and {shards[0].uri} is no index")
    if indexes:
        shards += indexed_shards(indexes, base_url, selection, connections, files)
    return sorted(shards, key=lambda shard: shard.uri)[:limit]


def _without_pdfs(files: dict[str, _File], only_side_files: bool) -> dict[str, _File]:
    """A PDF that is found beside or above archives is a note on them."""
    folders = {os.path.dirname(uri) for uri, file in files.items() if not file.is_page}
    above = {folder[: cut.start()] for folder in folders for cut in re.finditer("/|$", folder)}
    return {
        uri: file
        for uri, file in files.items()
        if (only_side_files and not (file.folder and os.path.dirname(uri) in above))
        or not _is_saved_pdf(file)
    }


def _is_saved_pdf(file: _File) -> bool:
    if not file.is_page:
        return False
    name = file_name(file.address)
    return is_pdf_name(name) if is_page_name(name) else content_of(file.address) == "pdf"


def _with_selection(shard: Shard, selection: Selection) -> Shard:
    # Whether a URL gives a PDF is known only once it is read.
    chosen = selection.digest + ("-no-pdf" if selection.pdf is False and shard.may_be_web_page else "")
    return replace(shard, selection=selection or None, pdf=selection.pdf, chosen=chosen)


def find_inputs(
    inputs: Input | Iterable[Input], base_url: str | None
) -> tuple[dict[str, _File], list[Index]]:
    """The files by their URI, and the indexes, which are not yet read."""
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if base_url and not is_remote(base_url) and not os.path.isdir(base_url):
        raise UsageError("--base-url must be a folder, or start with https://, http:// or s3://")
    files: dict[str, _File] = {}
    indexes: dict[str, Index] = {}
    for name in without_side_files(names):
        try:
            for file in _expand(name, base_url):
                uri = public_uri(file.address)
                if isinstance(file, Index):
                    indexes[uri] = file
                    continue
                # Of two ways to one file, the choice must not depend on the order of the inputs.
                files[uri] = max(
                    files.get(uri, file),
                    file,
                    key=lambda each: (each.version, each.is_named_url, len(each.site_path)),
                )
        except OSError as error:
            raise UsageError(f"{public_uri(error.filename or name)}: {error.strerror}") from None
        except Unreachable as error:
            raise UsageError(f"{public_uri(name)}: {error}") from None
    if files:  # A shell's pattern for archives may also match a table that is no index.
        indexes = {uri: index for uri, index in indexes.items() if not _is_side_table(index)}
    elif not indexes:
        shown = ", ".join(map(public_uri, names[:3])) + (", ..." if len(names) > 3 else "")
        raise UsageError(f"{shown}: no web archive or saved page found" if names else "no input was given")
    for uri in derived_files(files):
        del files[uri]
    return files, [indexes[uri] for uri in sorted(indexes)]


def _is_side_table(index: Index) -> bool:
    return not is_remote(index.address) and is_other_parquet(index.address)


def _shards(files: dict[str, _File]) -> Iterator[Shard]:
    folders = defaultdict(list)
    for uri, (address, is_page, size, version, folder, site_path, named) in files.items():
        host = remote_host(uri)
        if not is_page:
            yield Shard(uri, size, version, host, named, address=None if address == uri else address)
        elif folder:
            folders[folder].append(FoundPage(SavedPage(address, site_path), size, version))
        else:
            site_path = site_path or "/".join(address.split("/")[-2:])
            yield Shard(uri, size, version, host, named, saved_pages=(SavedPage(address, site_path),))
    for folder, pages in folders.items():
        yield from batch_pages(folder, pages)


def _expand(name: str, base_url: str | None, listed: bool = False) -> Iterator[_File | Index]:
    """`listed`: the name is from a listing, where a missing file costs only that file."""
    if is_remote(name):
        yield from _remote(name, base_url, listed)
        return
    if name.startswith("file://"):
        from urllib.request import url2pathname

        name = url2pathname(name.removeprefix("file://"))
    elif re.match(r"[a-zA-Z][\w+]+://", name):
        raise UsageError(f"{public_uri(name)}: only http://, https:// and s3:// URLs can be read")
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        yield from _walk(path, path, set())
    elif os.path.isfile(path):
        yield from _named_file(path, base_url, listed)
    elif os.path.exists(path):
        raise UsageError(f"{name}: a pipe or device cannot be read twice; save it to a file first")
    elif GLOB.search(path) and (found := _matches(path)):
        root, matches = found
        visited: set[str] = set()
        for match in matches:
            if os.path.isdir(match):
                yield from _walk(match, root, visited)
            elif not listed and any(kind(match) and kind(path) for kind in (is_listing_name, is_index_name)):
                yield from _named_file(match, base_url, listed)
            else:
                yield from _found_file(match, root)
    elif listed:
        yield Index(path, path) if is_index_name(path) else _local(path, is_page_name(path))
    elif CRAWL_NAME.fullmatch(name):
        if not base_url:
            raise UsageError(f"{name}: to read a crawl by its name, {GIVE_BASE_URL}")
        yield from _listed(below(base_url, f"crawl-data/{name}/cc-index.paths.gz"), base_url)
    elif lacks_scheme(name):
        shown = public_uri(f"https://{name}").removeprefix("https://")
        raise UsageError(f"{shown}: no such file or folder; if it is a URL, start it with https://")
    else:
        fault = "no file matches" if GLOB.search(path) else "no such file or folder"
        raise UsageError(f"{public_uri(name)}: {fault}")


def _matches(pattern: str) -> tuple[str, list[str]] | None:
    """The folder searched, and what is found. A folder that exists is no pattern: `crawl [2026]/*`."""
    root = os.path.dirname(pattern)
    while root and not os.path.isdir(root):
        root = os.path.dirname(root)
    matches = sorted(glob.glob(glob.escape(root) + pattern[len(root) :], recursive=True))
    return (root or ".", matches) if matches else None


def _remote(url: str, base_url: str | None, listed: bool) -> Iterator[_File | Index]:
    name = file_name(url)
    if is_index_name(name) and "*" not in url.partition("?")[0]:
        yield Index(url, url)
        return
    if is_s3(url):
        from ibex.archive.remote import s3

        s3.require_library()
        if GLOB.search(url) or not (is_archive_name(name) or is_page_name(name) or is_listing_name(name)):
            for address, size, etag, folder in s3.find_files(public_uri(url)):
                if is_index_name(address):
                    yield Index(address, address)
                    continue
                site_path = address[folder.rindex("/") + 1 :]
                yield _File(
                    address,
                    is_page_name(file_name(address)),
                    size,
                    remote_version(size, etag),
                    folder,
                    site_path,
                )
            return
    elif "*" in name and not listed:
        raise UsageError(f"{public_uri(url)}: a web server cannot be searched with *; give a listing of URLs")
    if is_listing_name(name) and not listed:
        yield from _listed(url, base_url)
    else:
        # What a web server gives is known once it is read, and its Content-Type may name the charset.
        is_saved_page = is_page_name(name) and (is_s3(url) or name.lower().endswith((".mht", ".mhtml")))
        yield _File(url, is_saved_page, is_named_url=not listed)


def _listed(listing: str, base_url: str | None) -> Iterator[_File | Index]:
    if (addresses := read_listing(listing, base_url)) is None:
        yield Index(listing, listing)
        return
    if any(map(is_index_name, map(file_name, addresses))):
        addresses = without_index_extras(addresses)
        if is_remote(listing):
            current_pacing().expect([listing], given_before=True)
    for address in addresses:
        for found in _expand(address, None, listed=True):
            yield found._replace(origin=listing) if isinstance(found, Index) else found


def _walk(top: str, root: str, visited: set[str]) -> Iterator[_File]:
    folders = [top]
    while folders:
        folder = folders.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue  # A link leads here a second time.
        visited.add(real)
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan if not entry.name.startswith(".")}
        except PermissionError:
            yield _File(real, False, 0, "forbidden")  # Reading it will name the cause.
            continue
        for name, entry in sorted(entries.items()):
            if entry.is_dir():
                if name != "lost+found":
                    folders.append(entry.path)
            elif not (name.endswith(OPEN_SUFFIX) and _is_not_ready(entry)):
                yield from _found_file(
                    entry.path, root, None if entry.is_symlink() else os.path.join(real, name)
                )


def _is_not_ready(entry: os.DirEntry[str]) -> bool:
    """A crawler has only just opened the file, or it is one that `ibex crawl` will finish."""
    is_own = os.path.exists(os.path.join(os.path.dirname(entry.path), _CRAWL_STATE))
    return is_own or (entry.is_file() and not entry.stat().st_size)


def _found_file(path: str, root: str, real: str | None = None) -> Iterator[_File]:
    """A file in a folder. What is neither an archive nor a page is passed over."""
    name = os.path.basename(path)
    if is_archive_name(name) or is_page_name(name):
        content: str | None = "archive" if is_archive_name(name) else "html"
    elif is_side_file_name(name) or not os.path.isfile(path):
        return
    else:
        content = content_of(path)
    if content == "archive":
        yield _local(path, False, real)
    elif content in _SAVED_KINDS:
        folder = os.path.abspath(root)
        site_path = os.path.relpath(path, os.path.dirname(folder)).replace(os.sep, "/")
        yield _local(path, True, real)._replace(folder=folder, site_path=site_path)


def _named_file(path: str, base_url: str | None, listed: bool) -> Iterator[_File | Index]:
    name = os.path.basename(path)
    if is_archive_name(name) or is_page_name(name):
        yield _page_or_archive(path, not is_archive_name(name))
    elif is_index(path) and content_of(path) not in ("archive", *_SAVED_KINDS):
        yield Index(path, path)
    elif is_side_file_name(name):
        return  # A shell's `crawl/*` names these too.
    elif not listed and (is_listing_name(name) or content_of(path) == "text"):
        yield from _listed(path, base_url)
    else:
        yield _page_or_archive(path, content_of(path) in _SAVED_KINDS)


def _page_or_archive(path: str, is_page: bool) -> _File:
    # Folders that the user did not type, such as a home folder, say nothing about a page's site.
    parts = os.path.abspath(path).split(os.sep)[
        -2 if os.path.isabs(path) else -max(2, path.count(os.sep) + 1) :
    ]
    return _local(path, is_page)._replace(site_path="/".join(parts))


def _local(path: str, is_page: bool, real: str | None = None) -> _File:
    real = real or os.path.realpath(path)
    try:
        about = os.stat(real)
    except OSError:
        return _File(real, is_page, 0, "missing")  # Reading it will name the cause.
    if not stat.S_ISREG(about.st_mode):
        raise UsageError(
            f"{public_uri(path)}: a pipe or device cannot be read twice; save it to a file first"
        )
    return _File(real, is_page, about.st_size, local_version(real, about))
