"""Documents from JSON Lines files."""

import glob
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ibex.archive import Selection, list_shards
from ibex.errors import UsageError
from ibex.search.jsonlines import id_of, json_lines
from ibex.search.store.document import LONGEST_TEXT, LONGEST_TITLE, Document
from ibex.web.languages import language_code, page_language
from ibex.web.links import normalize_url

Links = list[tuple[str, str]]  # The key of the target, and the anchor text.
Problem = dict[str, Any]
_ENDINGS = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")
_TEXT_FIELDS = ("abstract", "text", "body", "content", "contents")
_OTHER_FIELDS = ("_id", "id", "title", "url", "lang", "links")


def split_inputs(inputs: Iterable[str]) -> tuple[list[str], list[str]]:
    """Files of documents, and the inputs that are left for the archive reader.

    A folder stands for its archives, since those of crawls hold logs in JSON Lines too. Without archives, it
    stands for its `corpus.jsonl` as in the BEIR layout, or else for all its documents.
    """
    documents, others = [], []
    for name in inputs:
        path = os.path.expanduser(name)
        if os.path.isdir(path) and (files := _documents_below(path)):
            documents += files
        elif not path.lower().endswith((*_ENDINGS, ".json", ".json.gz")):
            others.append(name)
        elif "://" in path:
            raise UsageError("JSON Lines documents must be local files: download them first")
        elif files := [path] if os.path.isfile(path) else sorted(glob.glob(path, recursive=True)):
            documents += files
        else:
            raise UsageError(f"{name}: no such file")
    return list(dict.fromkeys(documents)), others


def _documents_below(folder: str) -> list[str]:
    found = glob.glob(f"{glob.escape(folder)}/**/*json*", recursive=True)
    if files := sorted(path for path in found if path.lower().endswith(_ENDINGS) and not _is_report(path)):
        try:
            list_shards(folder)
        except UsageError:
            return [path for path in files if os.path.basename(path).startswith("corpus.")] or files
    return []


def _is_report(path: str) -> bool:
    """A result may lie inside its input folder, and its lists of problems are JSON Lines too."""
    folder = Path(path).parent
    return folder.name == "problems" and (folder.parent / ".ibex").is_dir()


class DocumentReader:
    """Keeps account of what it has read, in the terms of a run record."""

    def __init__(self, files: list[str], selection: Selection | None = None) -> None:
        self.files, self._selection = files, selection
        self.unselected = 0
        self.shards: list[dict[str, Any]] = []
        self.problems: list[Problem] = []

    def __iter__(self) -> Iterator[tuple[Document, Links]]:
        contents: dict[str, int] = {}  # By ID.
        for path in self.files:
            pages, problems_before = 0, len(self.problems)
            try:
                for line, record in json_lines(path):
                    made = record if isinstance(record, str) else _document(record)
                    if isinstance(made, str):
                        self._note(path, "unreadable", f"line {line}: {made}")
                        continue
                    if self._selection and not self._selection.wants(made[0].url):
                        self.unselected += 1
                        continue
                    name, content = made[0].id, hash((made[0].title, made[0].text))
                    if contents.get(name, content) != content:
                        cause = f"line {line}: it replaces an earlier document with the `_id` {name!r}"
                        self._note(path, "repeated", cause)
                    contents[name] = content
                    pages += 1
                    yield made
            except (OSError, EOFError, UnicodeError, zlib.error) as error:
                self._note(path, "damaged", getattr(error, "strerror", None) or str(error))
            status = "ok" if len(self.problems) == problems_before else "damaged" if pages else "failed"
            self.shards.append({"uri": path, "status": status, "pages": pages})

    def _note(self, path: str, kind: str, cause: str) -> None:
        self.problems.append({"uri": path, "offset": None, "url": None, "kind": kind, "cause": cause})


def _document(record: dict[str, Any]) -> tuple[Document, Links] | str:
    get = record.get
    name, title, url = id_of(record), get("title") or "", get("url") or ""
    texts = [record[field] or "" for field in _TEXT_FIELDS if field in record]
    if not name:
        return "it has no `_id`"
    if not all(isinstance(value, str) for value in (title, url, *texts)):
        return "`title`, `text` and `url` must be strings"
    if not texts and "title" not in record:
        return "it has neither `title` nor `text`"
    text = "\n".join(dict.fromkeys(filter(None, texts or _other_texts(record))))
    if len(text) > LONGEST_TEXT:
        return f"its text is longer than the limit of {LONGEST_TEXT:,} characters"
    links = get("links") or []
    if links and not (isinstance(links, list) and all(isinstance(link, str | int) for link in links)):
        return "`links` must be a list of IDs"
    key = name
    if name.startswith(("http://", "https://")):
        url, key = url or name, key_of(name)
    given = get("lang")
    language = (isinstance(given, str) and language_code(given)) or page_language(title, text)
    document = Document(key, name, url, title[:LONGEST_TITLE], "", text, language, "")
    return document, links and [(key_of(str(link)), "") for link in links]


def _other_texts(record: dict[str, Any]) -> Iterator[str]:
    """For a document whose text is under a name of the user's own."""
    for field, value in record.items():
        if field not in _OTHER_FIELDS:
            yield from (
                each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
            )


def key_of(name: str) -> str:
    """A fragment stays, since it may name a section or a view with a text of its own."""
    if not name.startswith(("http://", "https://")):
        return name
    address, _, fragment = name.partition("#")
    return (normalize_url(address) or address) + (f"#{fragment}" if fragment else "")
