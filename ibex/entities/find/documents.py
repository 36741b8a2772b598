"""XML and plain text, recast as the JSON and HTML that the finder reads."""

import html
from collections.abc import Iterator

import orjson
from lxml import etree

from ibex.errors import PageRefused
from ibex.web import Element, Page, squeeze
from ibex.web.titles import TITLE_SEPARATOR
from ibex.web.tree import MAX_DEPTH


def text_as_html(page: Page) -> bytes:
    """Lines that belong together stay together, and tab-separated lines become the rows of a table."""
    lines = html.escape(page.text, quote=False).splitlines()
    if lines and "\t" in lines[0]:
        return ("<table>" + "".join("<tr><td>" + line.replace("\t", "<td>") for line in lines)).encode()
    marked = [f"{line}<br>" if line.strip() else "</p><p>" for line in lines]
    # The text of a web page starts with its title, and its heading repeats the longest part of that.
    heading = max(TITLE_SEPARATOR.split(lines[0]), key=len).strip() if lines else ""
    if heading and heading in lines[1:]:
        marked[0], marked[lines.index(heading, 1)] = f"<title>{lines[0]}</title><p>", f"<h1>{heading}</h1><p>"
    return "".join(marked).encode()


def xml_as_json(page: Page) -> bytes:
    """An element with children or attributes becomes an object, and any other a field."""
    parser = etree.XMLParser(
        encoding="utf-8",
        recover=True,
        huge_tree=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    root = etree.fromstring(page.utf8, parser) if page.utf8.strip() else None
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise PageRefused(f"elements are nested more than {MAX_DEPTH} deep")
    return b"" if root is None else b"".join(_fields(root))


def _fields(root: Element) -> Iterator[bytes]:
    for event, element in etree.iterwalk(root, events=("start", "end"), tag=etree.Element):
        # As in <param name="EAN">, an attribute may say what a generic element holds.
        name = element.get("name") if element.text and not len(element) else None
        name = name or str(element.tag).rpartition("}")[2].rpartition(":")[2]
        text = squeeze(element.text or "")
        if event == "end":
            yield b"}," if len(element) or (element.attrib and not text) else b""
            if element.tail and element.tail.strip():
                yield _field("text", element.tail)
        elif len(element) or (element.attrib and not text):
            yield orjson.dumps(name) + b":{"
            yield from (_field(str(key).rpartition("}")[2], str(value)) for key, value in element.items())
            yield _field("text", text) if text else b""
        else:
            yield _field(name, text)


def _field(name: str, value: str) -> bytes:
    return orjson.dumps({name: value})[1:-1] + b","
