"""What a response holds for the crawl: links, wishes of the site, and signs of a trap."""

import re
from dataclasses import dataclass, field

from ibex.crawl.fetching.client import MAX_REDIRECTS, Response
from ibex.crawl.frontier.queue import Follow
from ibex.crawl.frontier.urls import Entry
from ibex.crawl.reading import sitemaps, traps
from ibex.crawl.settings import Settings
from ibex.errors import PageRefused
from ibex.web import Page
from ibex.web.links import links_of, normalize_url
from ibex.web.model import Document

StoredLink = tuple[str, str, int]  # URL, anchor text, Follow
_VALUED_DIRECTIVES = ("max-", "unavailable_after")


@dataclass
class Reading:
    outcome: str  # "page", "noindex", "unchanged", "redirect", "sitemap" or "error"
    links: list[StoredLink] = field(default_factory=list)
    groups: list[traps.Group] = field(default_factory=list)
    refusal: str | None = None  # Why its links, or some of them, were not taken.


def read(entry: Entry, response: Response, settings: Settings) -> Reading:
    if response.status == 304:
        return Reading("unchanged")
    if response.location:
        target = normalize_url(response.location)
        if target is None or entry.redirects >= MAX_REDIRECTS:
            return Reading("redirect", refusal=f"more than {MAX_REDIRECTS} redirects")
        return Reading("redirect", [(target, "", Follow.REDIRECT)])
    if not response.ok:
        return Reading("error")
    is_sitemap = sitemaps.looks_like_sitemap(response.body)
    if is_sitemap or not entry.is_page:
        # Many sites answer any unknown address with a page.
        return _read_sitemap(entry, response) if is_sitemap or not response.is_html else Reading("error")
    return _read_page(entry, response, settings)


def _read_page(entry: Entry, response: Response, settings: Settings) -> Reading:
    reading, document, links = Reading("page"), None, []
    if response.is_html:
        try:
            page = Page(response.url, response.body, response.ascii_header("Content-Type"))
            _ = page.document.blocks  # A page with too much text has no meta tags to read either.
            document = page.document
            links = links_of(document, page.url, page.encoding)
        except PageRefused as error:
            reading.refusal = f"its links were not read: {error}"
    directives = _directives(response, document, settings.product)
    if "noindex" in directives:
        reading.outcome = "noindex"
    if document is not None:
        follows = "nofollow" not in directives
        reading.links = [(url, text, int(follows and not no)) for url, text, no in links]
        targets = (link[0] for link in reading.links)
        reading.groups = list(traps.groups_of(entry.url, document, targets, settings.max_pages or 0))
    return reading


def _directives(response: Response, document: Document | None, product: str) -> set[str]:
    """The words, such as noindex and nofollow, of the X-Robots-Tag headers and meta tags meant for us."""
    values = []
    for header in response.headers.getall("X-Robots-Tag", ()):
        addressee = product
        for part in header.lower().split(","):
            named = re.match(r"\s*([a-z_][\w-]*)\s*:(.*)", part)
            if named and not named[1].startswith(_VALUED_DIRECTIVES):
                addressee, part = named[1], named[2]
            if addressee == product:
                values.append(part)
    if document is not None:
        values += [content.lower() for name, content in document.meta if name in ("robots", product)]
    # The "none" of max-image-preview:none is no directive.
    words = set(re.findall(r"[\w-]+(?:\s*:\s*[\w-]+)?", ",".join(values)))
    return words | {"noindex", "nofollow"} if "none" in words else words


def _read_sitemap(entry: Entry, response: Response) -> Reading:
    reading = Reading("sitemap")
    try:
        for address, is_sitemap in sitemaps.addresses_in(response.body):
            if is_sitemap and entry.redirects >= MAX_REDIRECTS:
                raise PageRefused(f"sitemaps are nested more than {MAX_REDIRECTS} deep")
            if url := normalize_url(address, response.url):
                reading.links.append((url, "", Follow.SITEMAP if is_sitemap else Follow.LINK))
    except PageRefused as error:
        reading.refusal = str(error)
    return reading
