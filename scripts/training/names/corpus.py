"""The pages and the labels to learn from, and the folds that keep each site on one side."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.userfiles import read_table
from ibex.web import Page, letters, registrable_domain
from ibex.web.text import is_same_name

FOLDS = 5
MODEL_LABELS = Path(__file__).with_name("labels.tsv")


def site_of(url: str) -> str:
    """One shop's national sites share a design, so they count as one."""
    return registrable_domain(url).partition(".")[0]


def fold_of(site: str) -> int:
    return hashlib.sha256(site.encode()).digest()[1] % FOLDS


def pages_of(crawls: Iterable[Path]) -> list[Page]:
    return [
        page
        for shard in list_shards([str(crawl) for crawl in crawls])
        for page in read_pages(shard, ReadLog())
    ]


def unparsed(pages: Iterable[Page]) -> Iterator[Page]:
    """Copies, so that each page's tree is freed when its turn is over."""
    return map(replace, pages)


def digest(text: str) -> str:
    """Labels are stored as digests, so that the repository holds no address and no text of the pages."""
    return xxh3_64_hexdigest(text.encode())[:10]


def _gold_digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _word_digests(name: str) -> list[str]:
    words = "".join(each if each.isalnum() else " " for each in name.casefold()).split()
    return [_gold_digest(word, 8) for word in words]


@dataclass
class Label:
    """An identifier's right names, in one of three forms. With none, its right name is null."""

    keys: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # Of keys.
    words: list[str] = field(default_factory=list)  # Digests of the words of a person's name.
    is_complete: bool = True  # A digest matches one spelling only, so it cannot tell that a name is wrong.

    @property
    def has_name(self) -> bool:
        return bool(self.keys or self.digests or self.words)

    def grade(self, name: str) -> int:
        """2 for a right name, 1 for one that is nearly right, and 0."""
        key = letters(name)
        if self.words:
            mine = set(_word_digests(name))
            shared, differing = len(mine & set(self.words)), len(mine ^ set(self.words))
            return 2 - differing if shared >= min(2, len(self.words)) and differing <= 1 else 0
        if key in self.keys or (self.digests and digest(key) in self.digests):
            return 2
        return int(any(is_same_name(key, right) for right in self.keys))


def label_of(*names: str | None) -> Label:
    return Label([letters(name) for name in names if name])


def person_label(name: str = "", *_other_forms: str) -> Label:
    """The words may come in any order."""
    return Label(words=_word_digests(name))


class Labels:
    """From gold files, as TSV or JSON Lines, and from the model-labelled file."""

    def __init__(self, gold: Iterable[Path]) -> None:
        self._on_page: dict[tuple[str, str], Label] = {}
        self._anywhere: dict[str, Label] = {}
        for path in gold:
            if path.suffix == ".jsonl":
                for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
                    label = Label(words=row["names"]) if row["type"] == "email" else label_of(*row["names"])
                    self._on_page[row["url"], row["id"]] = label
            else:
                for row in read_table(path, {"id": [], "name": [], "url": []}, required=["id", "name"]).rows:
                    labels, key = (
                        (self._on_page, (row["url"], row["id"]))
                        if row.get("url")
                        else (self._anywhere, row["id"])
                    )
                    labels.setdefault(key, Label()).keys.append(letters(row["name"]))
        for row in read_table(MODEL_LABELS, {"id": [], "names": []}, required=["id", "names"]).rows:
            self._anywhere[row["id"]] = Label(
                digests=[each for each in row["names"].split() if each != "none"], is_complete=False
            )

    def in_gold(self, url: str, identifier: str) -> Label | None:
        hidden = _gold_digest(identifier, 16) if "@" in identifier else identifier
        return self._on_page.get((url, hidden)) or self._on_page.get((url, identifier))

    def get(self, url: str, identifier: str) -> Label | None:
        return (
            self.in_gold(url, identifier)
            or self._anywhere.get(identifier)
            or self._anywhere.get(digest(identifier))
        )
