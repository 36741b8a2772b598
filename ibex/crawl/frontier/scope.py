"""Which URLs belong to the crawl."""

import json
import re
import sqlite3
import zlib
from functools import lru_cache

from ibex.crawl.frontier.urls import Kind, origin_of, site_of
from ibex.crawl.settings import Settings
from ibex.web import registrable_domain

_NOT_A_DOCUMENT = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|wmv|og[gv]|wav|flac"
    r"|css|woff2?|[ot]tf|eot|zip|(?<!xml\.)t?gz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|iso|apk|deb|rpm|jar|whl)$",
    re.I,
)
_domain_of = lru_cache(maxsize=4096)(registrable_domain)


class Scope:
    def __init__(self, db: sqlite3.Connection, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        [(self._site_count,)] = db.execute("SELECT count(*) FROM sites")
        self._is_home = lru_cache(maxsize=4096)(self._look_up_home)

    @property
    def fingerprint(self) -> str:
        """Changes whenever `admits` may answer differently."""
        chosen = ("depth", "scope", "include", "exclude", "part", "sitemaps")
        return json.dumps([self._site_count, *(getattr(self._settings, name) for name in chosen)])

    def add_site(self, url: str) -> None:
        """Take in the site of a seed, or the one to which a seed redirects."""
        row = (site_of(url), _domain_of(origin_of(url)))
        if self._db.execute("INSERT OR IGNORE INTO sites VALUES (?, ?)", row).rowcount:
            self._site_count += 1
            self._is_home.cache_clear()

    def is_ours(self, url: str) -> bool:
        """Whether the URL falls to this part of a divided crawl. A domain is never divided."""
        number, parts = self._settings.part
        return parts == 1 or zlib.crc32(_domain_of(origin_of(url)).encode()) % parts == number - 1

    def admits(self, url: str, kind: int, depth: int) -> bool:
        settings = self._settings
        if kind == Kind.SEED:
            return True
        if any(pattern.search(url) for pattern in self._exclude):
            return False
        if kind != Kind.PAGE:
            # A sitemap may lie on another host, such as the site's CDN.
            return settings.sitemaps and settings.depth != 0
        if settings.depth is not None and depth > settings.depth:
            return False
        if not (self.is_home(url) or (settings.scope == "any" and self.is_ours(url))):
            return False
        if self._include:
            return any(pattern.search(url) for pattern in self._include)
        # Wikis name their pages about files File:Map.png.
        name = url.rpartition("/")[2]
        return "?" in url or ":" in name or not _NOT_A_DOCUMENT.search(name)

    def is_home(self, url: str) -> bool:
        """Whether the URL is on a seed's site or, if the scope is that wide, in its domain."""
        return self._is_home(origin_of(url))

    def _look_up_home(self, origin: str) -> bool:
        column, value = (
            ("site", site_of(origin)) if self._settings.scope == "site" else ("domain", _domain_of(origin))
        )
        return self._db.execute(f"SELECT 1 FROM sites WHERE {column} = ?", (value,)).fetchone() is not None
