"""A document from a crawl. Each view of it is made on first use, since most jobs need few."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from w3lib.encoding import html_encoding, html_to_unicode

from ibex.web.domains import registrable_domain
from ibex.web.model import Document
from ibex.web.model.other_kinds import text_as_html, xml_as_json
from ibex.web.model.parsing import check_size
from ibex.web.model.scripts import read_script
from ibex.web.pdf import pdf_as_html
from ibex.web.tree import Element, parse_html

Kind = Literal["html", "json", "xml", "text", "pdf"]


@dataclass
class Page:
    url: str
    body: bytes  # With transfer and content codings undone.
    content_type: str | None = None  # The header as it was sent; its charset counts.
    kind: Kind = "html"
    date: str | None = None  # Of the capture: YYYY-MM-DDTHH:MM:SSZ.
    shard: str = ""
    offset: int = 0  # Where the record starts in the shard.

    @classmethod
    def from_text(cls, text: str, url: str = "", kind: Kind = "html") -> "Page":
        return cls(url, text.encode(errors="replace"), "text/html; charset=utf-8", kind)

    @cached_property
    def text(self) -> str:
        """The source, decoded as a browser decodes it. That of a PDF is its text layer, as HTML."""
        if self.kind == "pdf":
            return pdf_as_html(self.body)
        return html_to_unicode(f"text/html; charset={self.encoding}", self.body)[1]

    @cached_property
    def encoding(self) -> str:
        return html_encoding(self.content_type, self.body, url=self.url)

    @cached_property
    def utf8(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def source(self) -> bytes:
        """UTF-8 to scan. Most pages are that already, and are not copied, so invalid bytes may remain."""
        return self.body if self.kind != "pdf" and self.encoding == "utf-8" else self.utf8

    @cached_property
    def document(self) -> Document:
        """The page model: its text blocks and items."""
        if self.kind in ("json", "xml"):
            check_size(self.source)
        if self.kind == "json":
            return Document(b"", read_script(self.text))
        if self.kind == "xml":
            return Document(b"", xml_as_json(self.utf8))
        return Document(text_as_html(self.text) if self.kind == "text" else self.source)

    @cached_property
    def tree(self) -> Element:
        return parse_html(self.source)  # libxml2 replaces invalid bytes and reads on.

    @cached_property
    def domain(self) -> str:
        return registrable_domain(self.url)
