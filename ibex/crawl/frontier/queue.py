"""The URLs that wait to be fetched, on disk, ordered by their OPIC cash."""

import heapq
from collections.abc import Callable, Container, Iterable, Iterator
from enum import IntEnum
from itertools import islice

import orjson

from ibex.crawl.frontier.scope import Scope
from ibex.crawl.frontier.urls import Entry, Kind
from ibex.crawl.storage.state import State
from ibex.web import host_of
from ibex.web.opic import LINKED_SHARE

_BATCH = 200_000
_ENTRY = "url, kind, depth, cash, redirects, tries"
_RANK_HOSTS = "UPDATE hosts SET best_cash = (SELECT max(cash) FROM urls WHERE host = hosts.id AND state = 0)"


class Stage(IntEnum):
    WAITING = 0
    OUT_OF_SCOPE = 1
    FETCHED = 2
    REFUSED = 3
    FAILED = 4


class Follow(IntEnum):
    """The third field of a stored link, after its URL and its text."""

    NO = 0
    LINK = 1
    REDIRECT = 2
    SITEMAP = 3


class Frontier:
    """Every method that writes must be called within a transaction."""

    def __init__(self, state: State, scope: Scope, depth_matters: bool) -> None:
        self._state = state
        self._db = state.db
        self._scope = scope
        self._depth_matters = depth_matters
        self._changed_hosts: dict[str, int] = {}
        self._db.create_function("admits", 3, scope.admits)

    def add(self, entries: Iterable[Entry]) -> None:
        """Enter new URLs, and pay the cash to those that are known."""
        entries = iter(entries)
        while batch := list(islice(entries, _BATCH)):
            while batch:
                batch = self._merge(batch)
            self._db.executemany(f"{_RANK_HOSTS} WHERE id = ?", zip(self._changed_hosts.values()))
            self._changed_hosts.clear()

    def settle(self) -> None:
        """Pass on the cash of the pages fetched since the last call. Batches spare the disk."""
        facts = self._state.facts
        [(last,)] = self._db.execute("SELECT coalesce(max(id), 0) FROM visits")
        if last > facts.get("settled", 0):
            visits = self._db.execute(
                f"SELECT links, {_ENTRY} FROM visits JOIN urls USING (url) WHERE id > ?",
                (facts.get("settled", 0),),
            )
            self.add(paid for links, *source in visits for paid in _payments(Entry(*source), links))
            facts["settled"] = last

    def best(
        self, count: int, allowance: Callable[[str], int], taken: Container[str], by: float
    ) -> list[Entry]:
        """The richest URLs not `taken`, from hosts that are ready `by` then, within allowances."""
        hosts = self._db.execute(
            "SELECT id, name FROM hosts WHERE best_cash NOTNULL AND ready_at <= ? ORDER BY best_cash DESC",
            (by,),
        )
        allowed = ((host, limit) for host, name in hosts if (limit := allowance(name)))
        queues = [islice(self._waiting(host, taken), limit) for host, limit in islice(allowed, count)]
        return list(islice(heapq.merge(*queues, key=lambda entry: -entry.cash), count))

    def resting_hosts(self, after: float) -> Iterator[tuple[str, float]]:
        """The hosts with work that may not be asked until later, each with its time, the earliest first."""
        query = "SELECT name, ready_at FROM hosts WHERE best_cash IS NOT NULL AND ready_at > ? ORDER BY 2"
        return self._db.execute(query, (after,))

    def finish(self, url: str, stage: Stage) -> None:
        self._db.execute("UPDATE urls SET state = ?, tries = 0 WHERE url = ?", (stage, url))
        self._db.execute(f"{_RANK_HOSTS} WHERE name = ?", (host_of(url),))
        self._state.counters["waiting"] -= 1

    def knows(self, url: str) -> bool:
        return self._db.execute("SELECT 1 FROM urls WHERE url = ?", (url,)).fetchone() is not None

    def reopen(self, url: str) -> None:
        query = "UPDATE urls SET state = ? WHERE url = ? AND state > ?"
        changed = self._db.execute(query, (Stage.WAITING, url, Stage.OUT_OF_SCOPE)).rowcount
        self._db.execute(f"{_RANK_HOSTS} WHERE name = ?", (host_of(url),))
        self._state.counters["waiting"] += changed

    def count_try(self, url: str) -> None:
        self._db.execute("UPDATE urls SET tries = tries + 1 WHERE url = ?", (url,))

    def requeue(self, condition: str, *values: object) -> None:
        """Let the URLs that meet an SQL condition wait again, if they are in scope."""
        changed = self._db.execute(
            f"UPDATE urls SET state = NOT admits(url, kind, depth) WHERE {condition}", values
        ).rowcount
        if changed:
            [(self._state.counters["waiting"],)] = self._db.execute(
                "SELECT count(*) FROM urls WHERE state = 0"
            )
            self._db.execute(_RANK_HOSTS)

    def rescope(self) -> bool:
        """Sort the unfetched URLs anew if the scope has changed, and say whether it had."""
        if self._state.facts.get("scope") == self._scope.fingerprint:
            return False
        self.requeue("state <= 1 AND kind != ? AND state = admits(url, kind, depth)", Kind.SEED)
        self._state.facts["scope"] = self._scope.fingerprint
        return True

    def spelling(self, url: str) -> str:
        """Of the URLs that differ only in the order of their parameters, the one seen first."""
        if "&" not in url:
            return url
        path, _, query = url.partition("?")
        key = f"{path}?{'&'.join(sorted(query.split('&'), key=lambda part: part.partition('=')[0]))}"
        if known := self._db.execute("SELECT url FROM spellings WHERE sorted = ?", (key,)).fetchone():
            return known[0]
        self._db.execute("INSERT INTO spellings VALUES (?, ?)", (key, url))
        return url

    def _merge(self, batch: list[Entry]) -> list[Entry]:
        """Write a batch. Return the links of fetched pages that proved nearer to a seed than was known."""
        merged: dict[str, Entry] = {}
        for entry in batch:
            other = merged.get(entry.url)
            merged[entry.url] = entry if other is None else _combined(other, entry)
        known = self._db.execute(
            "SELECT url, kind, depth, state FROM json_each(?) CROSS JOIN urls ON url = value",
            (orjson.dumps(sorted(merged)).decode(),),
        )
        updates = []
        nearer: list[Entry] = []
        for url, kind, depth, stage in known.fetchall():
            entry = merged.pop(url)
            if kind >= Kind.SITEMAP and entry.is_page and self._was_no_sitemap(url):
                depth, stage = entry.depth, Stage.OUT_OF_SCOPE
            if stage <= Stage.OUT_OF_SCOPE:
                kind, depth = min(kind, entry.kind), min(depth, entry.depth)
                if stage == Stage.OUT_OF_SCOPE and self._scope.admits(url, kind, depth):
                    stage = Stage.WAITING
                    self._state.counters["waiting"] += 1
                if stage == Stage.WAITING:
                    self._host_id(url)
                updates.append((kind, depth, entry.cash, stage, url))
            elif entry.depth < depth and self._depth_matters:
                updates.append((kind, entry.depth, 0.0, stage, url))
                for (links,) in self._db.execute("SELECT links FROM visits WHERE url = ?", (url,)):
                    nearer.extend(_payments(entry._replace(cash=0.0), links))
        self._db.executemany(
            "UPDATE urls SET kind = ?, depth = ?, cash = cash + ?, state = ? WHERE url = ?", updates
        )
        self._db.executemany("INSERT INTO urls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self._new_rows(merged))
        return nearer

    def _was_no_sitemap(self, url: str) -> bool:
        """A missing sitemap often redirects to a page, which has then not been stored."""
        query = "SELECT 1 FROM visits WHERE url = ? AND outcome IN ('error', 'redirect') AND status < 400"
        return self._db.execute(query, (url,)).fetchone() is not None

    def _new_rows(self, entries: dict[str, Entry]) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for url, kind, depth, cash, redirects, _ in sorted(entries.values()):
            admitted = self._scope.admits(url, kind, depth)
            self._state.counters["waiting"] += admitted
            rows.append((url, int(kind), depth, cash, redirects, 0, self._host_id(url), int(not admitted)))
        return rows

    def _host_id(self, url: str) -> int:
        """Also notes that the host's rank needs renewing."""
        authority = url.split("/", 3)[2]
        if authority not in self._changed_hosts:
            name = (host_of(url),)
            self._db.execute("INSERT OR IGNORE INTO hosts (name) VALUES (?)", name)
            [(self._changed_hosts[authority],)] = self._db.execute(
                "SELECT id FROM hosts WHERE name = ?", name
            )
        return self._changed_hosts[authority]

    def _waiting(self, host: int, taken: Container[str]) -> Iterator[Entry]:
        query = f"SELECT {_ENTRY} FROM urls WHERE host = ? AND state = 0 ORDER BY cash DESC"
        return (Entry(*row) for row in self._db.execute(query, (host,)) if row[0] not in taken)


def _payments(source: Entry, stored_links: bytes) -> Iterator[Entry]:
    """Share a page's cash among the links that are followed. A redirect hands on all that it has."""
    targets = {url: follow for url, _, follow in orjson.loads(stored_links) if follow}
    for url, follow in targets.items():
        if follow == Follow.REDIRECT:
            yield Entry(url, source.kind, source.depth, source.cash, source.redirects + 1)
        elif follow == Follow.SITEMAP:
            yield Entry(url, Kind.SITEMAP, source.depth, source.cash / len(targets), source.redirects + 1)
        else:
            yield Entry(url, Kind.PAGE, source.depth + 1, source.cash * LINKED_SHARE / len(targets))


def _combined(one: Entry, other: Entry) -> Entry:
    kind, depth = min(one.kind, other.kind), min(one.depth, other.depth)
    return Entry(one.url, kind, depth, one.cash + other.cash, min(one.redirects, other.redirects))
