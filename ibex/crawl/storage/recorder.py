"""Records the outcome of each request, in the archives and the state, as one step."""

import orjson

from ibex.crawl.fetching.client import MAX_REDIRECTS, Response
from ibex.crawl.frontier.queue import Follow, Frontier, Stage
from ibex.crawl.frontier.scope import Scope
from ibex.crawl.frontier.urls import Entry, Kind
from ibex.crawl.reading import traps
from ibex.crawl.reading.responses import Reading, StoredLink
from ibex.crawl.storage.state import State
from ibex.crawl.storage.warc import Archives, Original, Place, digest_of
from ibex.web import registrable_domain

WITH_BODY = ("stored", "duplicate", "unchanged")  # The outcomes whose body is in an archive.


class Recorder:
    """Every method that writes must be called within a transaction."""

    def __init__(self, state: State, scope: Scope, frontier: Frontier, archives: Archives) -> None:
        self._state = state
        self._db = state.db
        self._scope = scope
        self._frontier = frontier
        self._archives = archives

    def conditions(self, url: str) -> dict[str, str]:
        """The headers that spare the body of a page that has not changed."""
        values = self._validators(url) or ("", "")
        headers = zip(("If-None-Match", "If-Modified-Since"), values, strict=True)
        return {name: value for name, value in headers if value}

    def keep(self, response: Response) -> None:
        """Archive an answer that is no page: robots.txt, or a redirect that is followed on the spot."""
        if not (response.ok and response.is_html):
            self._archives.write(response, digest_of(response.body), None, is_page=False)

    def give_up(self, entry: Entry, stage: Stage, kind: str, cause: str) -> None:
        self._frontier.finish(entry.url, stage)
        if entry.kind != Kind.GUESSED_SITEMAP:
            self._state.report(entry.url, kind, cause, entry.kind == Kind.SEED)

    def record(self, entry: Entry, response: Response, reading: Reading) -> None:
        self._db.execute("DELETE FROM problems WHERE url = ?", (entry.url,))
        if self._validators(entry.url) and not self._replaces_copy(entry, response, reading):
            self._keep_copy(entry, response, reading)
            return
        earlier = self._db.execute(
            "SELECT digest, media_type, etag, modified, links FROM visits WHERE url = ?", (entry.url,)
        ).fetchone()
        outcome = reading.outcome
        if outcome == "unchanged" and not self.conditions(entry.url):
            outcome = "error"  # A 304 that was not asked for.
        if outcome == "unchanged":
            digest, media_type, etag, modified, links = earlier
        else:
            digest, media_type = digest_of(response.body), response.media_type
            etag, modified = response.ascii_header("ETag"), response.ascii_header("Last-Modified")
            links = orjson.dumps(self._vetted_links(entry, reading, is_new=earlier is None))

        original = self._original(digest) if outcome in ("page", "unchanged") else None
        if original:
            outcome = "unchanged" if earlier and earlier[0] == digest else "duplicate"
        elif outcome == "page":
            outcome = "stored"
        place = self._archive(response, outcome, digest, original)
        answer = (entry.url, response.status, outcome, response.date, media_type, digest, etag, modified)
        self._db.execute(
            "REPLACE INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*answer, *(place[:2] if place else (None, None)), links),
        )
        self._count(outcome, 1)
        self._state.counters["bytes"] += len(response.body)

        if outcome == "error":
            cause = "not a sitemap" if response.ok else f"HTTP {response.status}"
            self.give_up(entry, Stage.FETCHED, "http", cause)
        elif reading.refusal:
            self.give_up(entry, Stage.FETCHED, "limit", reading.refusal)
        elif outcome == "noindex":
            self.give_up(entry, Stage.FETCHED, "noindex", "not stored, as the page says noindex")
        elif outcome == "redirect" and reading.links and self._leads_to(entry.url, reading.links[0][0]):
            self.give_up(entry, Stage.FETCHED, "limit", "redirects in a loop")
        else:
            self._frontier.finish(entry.url, Stage.FETCHED)
            if outcome == "redirect" and entry.kind == Kind.SEED:
                self._move_seed(entry.url, reading.links[0][0], response.is_permanent_redirect)

    def redirects_for_now(self, url: str) -> bool:
        query = "SELECT 1 FROM visits WHERE url = ? AND outcome = 'redirect' AND status NOT IN (301, 308)"
        return self._db.execute(query, (url,)).fetchone() is not None

    def ask_again(self, url: str) -> None:
        """Take back a redirect, which another try may not get."""
        self._db.execute("DELETE FROM visits WHERE url = ? AND outcome = 'redirect'", (url,))
        self._db.execute("DELETE FROM problems WHERE url = ?", (url,))
        self._frontier.reopen(url)

    def forget(self, urls: list[str]) -> None:
        """Undo the visits whose records were lost."""
        for url in urls:
            [(outcome,)] = self._db.execute("SELECT outcome FROM visits WHERE url = ?", (url,))
            self._db.execute("DELETE FROM visits WHERE url = ?", (url,))
            self._count(outcome, -1)
        self._frontier.requeue("url IN (SELECT value FROM json_each(?))", orjson.dumps(urls).decode())

    def _validators(self, url: str) -> tuple[str, str] | None:
        """None unless a copy of the page is stored."""
        query = f"SELECT etag, modified FROM visits WHERE url = ? AND outcome IN {WITH_BODY}"
        return self._db.execute(query, (url,)).fetchone()

    def _replaces_copy(self, entry: Entry, response: Response, reading: Reading) -> bool:
        """Whether the answer gives the page, or says that it is gone. Any other may be a passing fault."""
        if response.is_permanent_redirect:
            return bool(reading.links) and not self._leads_to(entry.url, reading.links[0][0])
        if response.ok:  # Bot checks answer 202, and broken scripts with nothing.
            return response.status in (200, 203) and bool(response.body.strip())
        return response.status in (404, 410) or (response.status == 304 and bool(self.conditions(entry.url)))

    def _keep_copy(self, entry: Entry, response: Response, reading: Reading) -> None:
        if not response.ok:
            self.keep(response)
        if reading.outcome == "redirect" and reading.links:
            target = Entry(reading.links[0][0], Kind.PAGE, entry.depth, entry.cash, entry.redirects + 1)
            self._frontier.add([target])
        answer = f"HTTP {response.status}{' without the page' if response.ok else ''}"
        self.give_up(entry, Stage.FAILED, "unreachable", f"{answer}; its earlier copy is kept")

    def _count(self, outcome: str, change: int) -> None:
        if outcome in WITH_BODY or outcome == "noindex":
            self._state.counters.update({outcome: change, "pages": change})

    def _move_seed(self, seed: str, target: str, is_permanent: bool) -> None:
        # A passing redirect to another domain often ends at a login service, which nobody means to crawl.
        if is_permanent or registrable_domain(seed) == registrable_domain(target):
            self._scope.add_site(target)
        elif not self._scope.is_home(target):
            cause = f"redirects for now to {target}; to crawl that site, give it as a seed"
            self._state.report(seed, "scope", cause, is_seed=True)

    def _leads_to(self, goal: str, url: str) -> bool:
        """Whether the known redirects lead from `url` to `goal`."""
        query = "SELECT links FROM visits WHERE url = ? AND outcome = 'redirect'"
        for _ in range(MAX_REDIRECTS):
            if url == goal:
                return True
            row = self._db.execute(query, (url,)).fetchone()
            if not row or not (links := orjson.loads(row[0])):
                return False
            url = links[0][0]
        return False

    def _original(self, digest: str) -> Original | None:
        query = "SELECT digest, url, date, record_id FROM contents WHERE digest = ?"
        row = self._db.execute(query, (digest,)).fetchone()
        return Original(*row) if row else None

    def _archive(
        self, response: Response, outcome: str, digest: str, original: Original | None
    ) -> Place | None:
        if outcome == "noindex" or (outcome == "error" and response.ok):
            return None
        place = self._archives.write(response, digest, original, is_page=outcome == "stored")
        if outcome == "stored":
            row = (digest, response.url, response.date, place.record_id, place.archive, place.offset)
            self._db.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?)", row)
        elif original:
            self._db.execute("INSERT INTO revisits VALUES (?, ?, ?, ?)", (response.url, digest, *place[:2]))
        return place

    def _vetted_links(self, entry: Entry, reading: Reading, is_new: bool) -> list[StoredLink]:
        """The links in the frontier's spelling, with those into a trap marked as not to be followed."""
        full = [group for group in reading.groups if traps.join(self._db, group, entry.depth, is_new)]
        spellings, trapped = {}, {}
        for url in dict.fromkeys(link[0] for link in reading.links):
            # A server that redirects to another order of parameters insists on it.
            spellings[url] = url if reading.outcome == "redirect" else self._frontier.spelling(url)
            if traps.repeats_itself(url):
                trapped[url] = "addresses that repeat themselves"
            for group in full:
                if traps.prolongs(group, url):
                    trapped[url] = group.cause
        for url, _, follow in reading.links:
            if follow and url in trapped:
                self._state.report(entry.url, "trap", f"some links were not followed: {trapped[url]}")
                break
        return [
            (spellings[url], text, Follow.NO if url in trapped else follow)
            for url, text, follow in reading.links
        ]
