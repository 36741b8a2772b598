"""Real pages with identifiers planted in them, so that thousands of sites teach their layouts.

The name is known without a label: it is what the page's markup states, or what a link's address spells.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from ibex.entities.names.stated import names_of, words_of_path
from ibex.web import Page, letters
from ibex.web.model import Blocks, Document, Element
from scripts.training.names import invented_ids
from scripts.training.names.corpus import Label, fold_of, label_of, site_of, unparsed
from scripts.training.names.examples import Example, Reader, without_markup

_PAGES_A_SITE = 2
_LARGEST_PAGE = 1_500_000
_MOST_CARDS = 8
_LINES_AFTER_HEADLINE = 80
_LARGEST_CARD = 80  # Parts.
_SIZES = ("S", "M", "XL", "38", "42", "250 g", "1 kg", "500 ml", "Black", "Rot", "Blue / L", "6 x 400 g")
_LABELS = {"isbn": "ISBN", "gtin": "EAN", "cas": "CAS", "stand_in": "ISSN", "doi": "DOI"}
_OPENS, _CLOSES = "\uf8f0", "\uf8f1"  # lexbor inserts only text, so these stand for < and >.


def planted_examples(pages: Iterable[Page], reader: Reader) -> Iterator[Example]:
    planted: dict[tuple[str, object], int] = defaultdict(int)
    for page in pages:
        site, chance, document = site_of(page.url), Random(page.url), None
        is_product = b"Product" in page.body or b'"product"' in page.body
        for plant in [
            *(_as_field, _as_sku, _as_variants) * is_product,
            _in_cards_or_prose,
            _on_cards,
        ]:
            if planted[site, plant] >= _PAGES_A_SITE or len(page.body) > _LARGEST_PAGE:
                continue
            document, replaced = document or next(unparsed([page])).document, {_OPENS: "<", _CLOSES: ">"}
            if labels := plant(document, chance, replaced):
                planted[site, plant] += 1
                url, html = page.url, document.blocks.elements[0].node.html or ""
                document = None  # The next plant needs the page as it was.
                for old, new in replaced.items():
                    url, html = url.replace(old, new), html.replace(old, new)
                body = without_markup(html.encode()) if chance.random() < 0.7 else html.encode()
                yield from reader.example(
                    Page(url, body, "text/html; charset=utf-8"), labels, "planted", site, fold_of(site)
                )


def _drawn(kind: str, chance: Random) -> tuple[str, str]:
    """As printed, and canonical."""
    code = getattr(invented_ids, kind)(chance)
    return code, code.zfill(14) if kind == "gtin" else code


def _print_after(element: Element, kind: str, code: str) -> None:
    tag = element.tag if element.tag in ("li", "p", "dd") else "div"
    line = f"<{tag}>{_LABELS[kind]}: {code}</{tag}>"
    if element.tag in ("td", "th") and element.parent is not None:
        element, line = element.parent, f"<tr><td>{_LABELS[kind]}</td><td>{code}</td></tr>"
    element.node.insert_after(_inserted(line))


def _inserted(html: str) -> str:
    return html.replace("<", _OPENS).replace(">", _CLOSES)


def _line_around(blocks: Blocks, link: Element) -> Element:
    box = blocks.box(blocks.block_of(link.start))
    return box if box.end - box.start <= link.end - link.start + 3 else link


def _product(document: Document) -> tuple[Element | None, str, str]:
    """The heading of a page about one product, its name, and its SKU."""
    blocks, meta = document.blocks, document.first_meta
    items = [item for item in document.items if item.type == "Product" and not item.parent]
    names = {name for item in items for name in names_of(item)}
    names = names or {meta.get("og:title", "") if "product" in meta.get("og:type", "") else ""}
    name = names.pop()
    headings = (
        each
        for each in blocks.headings
        if name and not names and letters(blocks.text_of(each)) == letters(name)
    )
    return next(headings, None), name, items[0].text("sku") if items else ""


def _perhaps_without(heading: Element, document: Document, name: str, chance: Random) -> None:
    """Older sites have no heading, so that only their title names the thing."""
    if letters(name) in letters(document.title) and chance.random() < 0.35:
        heading.node.decompose()


def _as_sku(document: Document, chance: Random, replaced: dict[str, str]) -> dict[str, Label]:
    """Shops repeat a product's number in their address, buttons and scripts. Here an ISBN takes its place."""
    heading, name, sku = _product(document)
    folder = document.own_address.partition("?")[0].rstrip("/").rpartition("/")[2].removesuffix(".html")
    if heading is None or max(len(sku), len(folder)) < 6:
        return {}
    labels = _in_cards(document, chance, "isbn", "every link") if chance.random() < 0.5 else {}
    _perhaps_without(heading, document, name, chance)
    code = invented_ids.isbn(chance)
    if len(sku) > 5 and sku not in name:
        replaced[sku] = code
    if len(folder) > 5 and (len(replaced) == 2 or chance.random() < 0.5):
        replaced[f"/{folder}"] = chance.choice([f"/{code}", f"/{folder}/{code}"])
    labels = {each: label for each, label in labels.items() if letters(name) not in label.keys}
    return labels | {code: label_of(name)}


def _as_field(document: Document, chance: Random, _replaced: object) -> dict[str, Label]:
    """Among the fields below the headline."""
    blocks, (heading, name, _) = document.blocks, _product(document)
    if heading is None:
        return {}
    first = blocks.block_of(heading.end)
    lines = [
        n
        for n in range(first, min(len(blocks), first + _LINES_AFTER_HEADLINE))
        if not blocks.is_menu(blocks.box(n))
    ]
    fields = [n for n in lines if blocks.box(n).tag in ("td", "dd") or 2 < blocks.line(n).find(":") < 20]
    if not (lines := fields if len(fields) > 2 else lines[:12]):
        return {}
    kind = chance.choice(["gtin"] * 4 + ["isbn"] * 4 + ["cas", "stand_in"])
    code, canonical = _drawn(kind, chance)
    _print_after(blocks.box(chance.choice(lines)), kind, code)
    _perhaps_without(heading, document, name, chance)
    return {canonical: label_of(name)}


def _as_variants(document: Document, chance: Random, _replaced: object) -> dict[str, Label]:
    """A product's sizes have a code each, and often no name but the page's."""
    blocks, (heading, name, _) = document.blocks, _product(document)
    if heading is None or chance.random() < 0.4:
        return {}
    codes = {
        str(chance.randrange(99999)): invented_ids.gtin(chance) for _ in range(chance.choice([2, 4, 9, 24]))
    }
    key = chance.choice(["ean", "gtin", "barcode", "upc"])
    variants = [{"id": number, key: code, "price": chance.randrange(99)} for number, code in codes.items()]
    sizes = {code: chance.choice(_SIZES) for code in codes.values()}
    options = "".join(f'<option data-{key}="{code}">{size}</option>' for code, size in sizes.items())
    rows = "".join(f"<tr><td>{size}<td>{code}" for code, size in sizes.items())
    html = chance.choice(
        [
            f"<script>var product = {json.dumps({f'variant_{key}s': codes})};</script>",
            f"<script>var product = {json.dumps({'variants': variants})};</script>",
            f"<form data-variations='{json.dumps(variants)}'></form>",
            f"<select>{options}</select>",
            f"<table><tr><th>{chance.choice(['Size', 'Größe', 'Variant'])}<th>{key.upper()}{rows}</table>",
        ]
    )
    line = min(len(blocks) - 1, blocks.block_of(heading.end) + chance.randrange(12))
    _line_around(blocks, blocks.owners[blocks.first_part(line)]).node.insert_after(_inserted(html))
    return {code.zfill(14): label_of(name) for code in codes.values()}


def _cards(blocks: Blocks) -> Iterator[tuple[str, list[Element], list[Element]]]:
    """A name that an address spells, the links to that address that show the name, and those that do not."""
    by_address: dict[str, list[Element]] = defaultdict(list)
    for link in blocks.links:
        by_address[link.get("href")].append(link)
    for address, links in by_address.items():
        key = letters(words_of_path(address))
        showing = [link for link in links if len(key) > 8 and letters(blocks.text_of(link, 8)) == key]
        is_card = 1 < len(links) < 6 and links[-1].end - links[0].start < _LARGEST_CARD
        if is_card and 0 < len(showing) < len(links) and not any(map(blocks.is_menu, links)):
            yield blocks.text_of(showing[0]), showing, [link for link in links if link not in showing]


def _in_cards(document: Document, chance: Random, kind: str, how: str) -> dict[str, Label]:
    blocks, labels = document.blocks, {}
    cards = list(_cards(blocks))
    first = chance.randrange(max(1, len(cards) - _MOST_CARDS))
    host = chance.choice(["", "https://shop.example"])
    for name, showing, others in cards[first : first + chance.choice([1, 3, _MOST_CARDS, _MOST_CARDS])]:
        code, canonical = _drawn(kind, chance)
        labels[canonical] = label_of(name)
        if how == "printed":
            _print_after(_line_around(blocks, showing[0]), kind, code)
        for link in () if how == "printed" else others + showing * (how == "every link"):
            link.node.attrs["href"] = f"https://doi.org/{code}" if kind == "doi" else f"{host}/item/{code}"
    return labels


def _in_cards_or_prose(document: Document, chance: Random, _: object) -> dict[str, Label]:
    how = chance.choice(["every link", "other links", "other links", "printed"])
    kind = chance.choice(["isbn", "gtin"] if how == "printed" else ["isbn", "isbn", "doi"])
    blocks, labels = document.blocks, _in_cards(document, chance, kind, how)
    if not labels and chance.random() < 0.25:
        # Some words of a sentence are no title.
        phrases = [link for link in blocks.links if _is_phrase(blocks, link)]
        for link in chance.sample(phrases, min(len(phrases), 3)):
            code = invented_ids.doi(chance)
            link.node.attrs["href"], labels[code] = f"https://doi.org/{code}", label_of()
    return labels


def _on_cards(document: Document, chance: Random, _: object) -> dict[str, Label]:
    """Where no reader sees it: in an attribute of the card or its button, a meta tag or a picture's name."""
    blocks, labels = document.blocks, {}
    how, kind = chance.choice(["card", "meta", "button", "picture"]), chance.choice(["gtin", "gtin", "isbn"])
    kind, levels = "isbn" if how == "picture" else kind, chance.randrange(4)
    for name, showing, others in islice(_cards(blocks), _MOST_CARDS):
        first, end = min(each.start for each in showing + others), max(each.end for each in showing + others)
        around = [each for each in showing[0].lineage() if each.start <= first and each.end >= end]
        around = [each for each in around if each.end - each.start < min(_LARGEST_CARD, end - first + 25)]
        if not around or around[0] is showing[0]:
            continue
        card, (code, canonical) = around[: levels + 1][-1].node, _drawn(kind, chance)
        if how == "card":
            card.attrs[f"data-{kind}"] = code
        elif how == "meta" and card.first_child:
            card.first_child.insert_before(_inserted(f'<meta itemprop="{kind}" content="{code}">'))
        elif how == "button":
            text = chance.choice(["", "+", "Add to basket", "Kaufen"])
            card.insert_child(_inserted(f'<button data-{kind}="{code}">{text}</button>'))
        elif picture := card.css_first("img"):
            picture.attrs["src"] = f"/covers/{code}.jpg"
        labels[canonical] = label_of(name)
    return labels


def _is_phrase(blocks: Blocks, link: Element) -> bool:
    text = blocks.text_of(link, 4)
    return text[:1].islower() and "." not in text and len(blocks.line(blocks.block_of(link.start))) > 150
