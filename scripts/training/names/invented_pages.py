"""Invented pages in many designs, which teach the layouts that the labelled pages have too few of.

`design` decides what a site keeps from page to page, and `things.chance` what changes.
"""

import html
import json
import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from scripts.training.names.invented_things import Thing, Things
from scripts.training.names.phrases import FORMATS, SHOPS, options

Answers = dict[str, str | None]


class Invented(NamedTuple):
    html: str
    answers: Answers
    is_whole_page: bool = False  # Else it is a part, to be put into any page.


_SECTIONS = options(
    "Product details|Specifications|Technische Daten|Description|Details|Tuotetiedot|About this item"
)
_RELATED = options(
    "Related items|Also bought|By the same author|You may also like|Ähnliche Artikel|More from us"
)
_FIELDS = (
    "<p>{label} {id}</p>",
    "<ul><li>{other}</li><li><b>{label}</b> {id}</li></ul>",
    "<table><tr><th>Brand</th><td>{word}</td></tr><tr><th>{label}</th><td>{id}</td></tr></table>",
    "<table><tr><td>{word}</td><td>2,4 kg</td></tr><tr><td>{label}</td><td>{id}</td></tr></table>",
    "<dl><dt>{word}</dt><dd>25</dd><dt>{label}</dt><dd>{id}</dd></dl>",
    "<div>{word}, 2019. 320 S., 24 Euro, {label} {id}</div>",
    "<div>{other}<br>{label} {id}</div>",
    '<script>var page = {{"codes": {{"{label}": "{id}"}}}};</script>',
    '<meta name="{label}" content="{id}">',
)
_CARDS = (
    "<div class=card><h3>{name}</h3><p>{price}</p><p>{label} {id}</p><button>Add to cart</button></div>",
    "<div><span class=badge>New</span><h3><a href=/p/1>{name}</a></h3><p class=price>{price}<p>{label} {id}</div>",
    "<h3>{name}</h3><p>{label} {id}</p>",
    "<article><h2>{name}</h2><p>{other}. {label} {id}</p></article>",
    "<div><h2>{name}</h2><p>{prose}</p><p>{label} {id}</p></div>",
    "<li><small>{label} {id}</small><h4>{name}</h4></li>",
    "<li><a href=/p/2>{name}</a> <small>{label} {id}</small></li>",
    "<b>{name}</b><br>{other}<br>{label} {id}<br><br>",
    "<li>{name} ({label} {id})</li>",
    "<li>{label} {id} - {name}</li>",
    "<pre>{name}    {label} {id}</pre>",
    "{name}<br>{label} {id}<br>",
    "<div><div class=title>{name}</div><div>{other}</div><div>{label} {id}</div></div>",
    "<p>Tip: <b>{name}</b> {label} {id}</p>",
    "<p>Title: {name}<br>{word}: {other}<br>{label} {id}</p>",
    "<dl><dt>{name}</dt><dd>{label} {id}, {word}: 200-001-8</dd></dl>",
)
_BOOK_CARDS = (
    "<li>{name} by {author} ({label} {id})</li>",
    "<li>{id} - {name}</li>",
    "<a href=/book/{id}><div>{name}</div><div>{author}</div></a>",
    "<a href=/book/{id}><span class=title>{name}</span><span>{price}</span></a>",
    '<a href=/book/{id}><img alt="Cover of {name}"></a>',
    '<a href=/book/{id}><img alt="{name}"></a>',
    "<p><a href=/book/{id}>{name}</a></p>",
    '<p><a href=/book/{id} title="{name}">{name:.8}...</a></p>',
    "<div><h3>{name}</h3><a href=/book/{id}>{format}</a></div>",
    "<div><div class=title>{name}</div><a href=/book/{id}>{format}</a></div>",
    "<li><div class=name>{name}</div><a href=/book/{id}>{format}</a></li>",
    "<p><a href=https://shop.example/{id}>{author}: {name}</a></p>",
    "<p>{name} by {author} ({word} 6th)<br>{shops}</p><p>{prose}</p>",
    "<h2>{name}</h2><p>by {author}<br>{format}, {price}<br>{label} {id}</p>",
    "<h2>{name}</h2><p>von {author}<br>{format}, {price}<br>{label} {id}",
    "<a href=/book/{id}>{name}</a>",
    "<a href=/book/{id}>{name}</a>, ",
    "<div><cite>{name}</cite><a href=/book/{id}>{format}</a></div>",
    "<div><h2>{name}</h2><p>{prose}</p><p>{shops}</p></div>",
    "<div><h3>{name} by {author}</h3><p>{prose}</p><ul><li>{shops}</li></ul></div>",
    '<div><img src=c.jpg alt="{name}"><p>{shops}</p></div>',
    "<p>{prose} My new book, <em>{name}</em>, is out now.</p><p>{shops}</p>",
    "<p>{prose} Get your copy of <strong>{name}</strong> at {shops}.</p>",
    "<p>{prose} I read <a href=https://shop.example/dp/{id}>{name}</a> by {author}. {prose}</p>",
    "<li>{family}, {given}. <cite>{name}</cite>. {word} Press, {year}. {label} {id}.</li>",
    "<li>{author}, <i>{name}</i>, Paris, {word}, {year}, 320 p. ({label} {id})</li>",
    "<li>^ {family}, {given} <i>{name}</i>, {word}-Verlag ({year}), {label} {id}</li>",
    "<li>{family}, {given:.1}. ({year}). <i>{name}</i>. <i>{journal}</i>. {word} Press. pp. 1–9. {label} {id}</li>",
    '<li>{family}, {given} ({year}). "{chapter}". In {author} (ed.). <i>{name}</i>. {word} Press. p. 4. {label} {id}</li>',
    "<li>{author} ({year}). “{chapter}”. In {family}, {given:.1}. (ed.), {name}. {word} Press. {label} {id}</li>",
    "<li><a href=/c.pdf>{chapter}</a><br>{author}<br>In <i>{name}</i>, {word} Press, {year}. {label} {id}</li>",
    "<p>{author}: {name}. {word} Verlag, Berlin {year}. 240 Seiten, {price}. {label} {id}</p>",
    "<p>{author}: „{name}“, {word}, 240 Seiten, {price}, {label} {id}</p>",
)
_CITATIONS = (
    "{apa} ({year}). {name}. <i>{journal}</i>, 10(9), 942–950. {pointer}",
    "{apa} ({year}). {name}. {journal}, 10(9), 942–950. {pointer}",
    "{vancouver}, et al. {name}. {abbreviation}. {year};8(3):311-9. {pointer}",
    "[3] {initials}, “{name},” in {abbreviation}., {year}, pp. 1–9, {pointer}",
    "{family}, {given}, and {author}. “{name}.” <i>{journal}</i> 10.9 ({year}): 942. {pointer}",
    "{apa}, {year}. {name}. {journal}, 10(9), pp.942-950. {pointer}",
    "{apa} {name}. <i>{abbreviation}.</i> <b>10</b>, 942–950 ({year}). {pointer}",
    "{initials}, {name}, {abbreviation}. B 396, 606 ({year}). {pointer}",
    "{given} {family}, and {author}. {year}. {name}. In Proceedings of {journal}. ACM. {pointer}",
    "{vancouver} ({year}) {name}. {abbreviation} 10:942–950. {pointer}",
    "{family}, {given}: {name}. In: {journal} 10 ({year}), S. 942–950. {pointer}",
    "{family}, {given} ({year}): {name}, in: {journal} 10, S. 942. {pointer}",
    "More information: {author} et al. {name}, <i>{journal}</i> ({year}). {pointer}",
    "Reference: “{name}” by {author} and {given} {family}, 4 May {year}, <i>{journal}</i>.<br>{pointer}",
    '{family}, {given:.1}. (May {year}). "{name}". {journal}. 10 (9): 942. {pointer}',
    "{name}. {initials}. {abbreviation}. {year}, 10, 942. {pointer}",
    "<div>{initials}</div><div>{name}</div><div>{abbreviation}., 10 ({year}), pp. 942-950</div> {pointer}",
    "<b>{name}</b><br>{author}, {given} {family}<br>{journal}, {year}<br>{pointer}",
    "[1] {author}, {given} {family}. {name}[J]. {journal}, {year}. {pointer}",
    "<pre>@article{{x,\n author = {{{author}}},\n title = {{{name}}},\n journal = {{{journal}}},\n doi = {{{id}}}\n}}</pre>",
    "<a href=https://doi.org/{id}>{name}</a>",
    "<a href=https://journal.example/doi/{id}/full>{name}</a>, {author}, {journal} ({year})",
    "{prose} We discussed “{name}” ({pointer}).",
    "{family}, {given}, ‘{name}’, in {author} (ed.), <i>{book}</i> ({word}, {year}), {pointer}",
    "{author}, ‘{name}’, <i>{journal}</i> 10 ({year}), 942–50. {pointer}",
    "{author}, “{name},” in <i>{book}</i>, ed. {given} {family} ({word} Press, {year}), 9–42, {pointer}.",
    "{apa} ({year}). {name}. In {initials} (Eds.), <i>{book}</i> (pp. 9–42). {word}. {pointer}",
    "{apa} ({year}). {name}. In: {apa} (eds) {book}. {journal}, vol 10. {word}, Cham. {pointer}",
    "{author}, « {name} », <i>{journal}</i>, no 10, {year}, p. 9-42. {pointer}",
    "{apa} ({year}). <i>{name}</i>. {word} University Press. {pointer}",
    "{apa} ({year}). <i>{name}</i> (Version 2) [Data set]. {word}. {pointer}",
    "{vancouver} ({year}). <em>{name}</em>. Version 1.4, {pointer}.",
)
_WITHOUT_TITLE = (
    "{initials}, <i>{abbreviation}.</i> <b>{year}</b>, 7, 204. {pointer}",
    "{initials}, {journal}, {year}, 414, 353 {pointer}",
    "{initials}, <i>{abbreviation}.</i>, {year}, <b>22</b>, 1877–1881, {pointer}.",
    "{prose} <a href=https://doi.org/{id}>{phrase}</a> {prose}",
    "{prose} A paper in <a href=https://doi.org/{id}>{journal}</a> says that {phrase}.",
    "{prose} (<a href=https://doi.org/{id}>{family} et al., {year}</a>)",
)
_IN_PROSE = {
    "cas": (
        *["{lower} ({label} {id})"] * 3,
        "{name} ({label} {id})",
        "{lower} (99%, {label} {id})",
        "{lower} [{id}]",
        "{lower}, {label} {id}",
    ),
    "gtin": ("{name} ({label} {id})", "{name}, 8 oz, {label} {id}", "“{name}” ({label} {id})"),
}
_POINTERS = ("doi:{id}", "<a href=https://doi.org/{id}>Crossref</a>", "https://doi.org/{id}", "DOI: {id}")
_PEOPLE = (
    "<div class=person><h3>{name}</h3><p>{job}</p><a href=mailto:{id}>Email</a></div>",
    "<h3>{name}</h3><p>{other}.</p><p>Email: {id}</p>",
    "<h3>{name}</h3><p>{id}</p>",
    "<p>{word}: {name} Tel: 123 E-Mail: {id}</p>",
    "<dt>{name}</dt><dd>{job}</dd><dd><a href=mailto:{id}>{id}</a></dd>",
    "<p>Prof. Dr. {name}<br>{job}<br>{id}</p>",
    "<p>{family}, {given}</p><p>{id}</p>",
    "<p>Write to <a href=mailto:{id}>{name}</a>.</p>",
    "<span>{name} ({id}) and </span>",
    "<table><tr><td>{name}<td>{job}<td>B11<td>{id}</table>",
    "<p>{prose} Contact {name} at {id}.</p>",
)
_NOBODY = (
    "<p><b>{business}</b><br><a href=mailto:{id}>{id}</a></p>",
    "<h2>{business}</h2><p>{id}</p>",
    "<p>{business}<br>12 {family} Street<br>{id}</p>",
    "<h3>{job}</h3><p>{id}</p>",
    "<p>{name}</p><p>{other}: {id}</p>",
    "<h1>{book}</h1><dl><dt>{word}</dt><dd>{id}</dd></dl>",
)


class _Blanks(dict[str, str]):
    """Fills each blank of a template when it is asked for."""

    def __init__(self, things: Things, **given: str) -> None:
        super().__init__(given)
        self._things = things

    def __missing__(self, blank: str) -> str:
        things, chance = self._things, self._things.chance
        people = [things.person() for _ in range(chance.randint(1, 4))]
        makers: dict[str, Callable[[], str]] = {
            "word": lambda: things.word().title(),
            "other": lambda: things.text("menu")[:30] if chance.random() < 0.5 else things.author(),
            "prose": lambda: things.text("lower_case")[: chance.randint(60, 300)].rpartition(" ")[0] + ".",
            "phrase": lambda: " ".join(things.text("lower_case").lower().split()[3 : chance.randint(5, 11)]),
            "price": lambda: chance.choice(["$7.99", "€ 12,00", "£3", "24 Euro"]),
            "year": lambda: str(chance.randint(1970, 2025)),
            "format": lambda: chance.choice(FORMATS),
            "author": things.author,
            "job": things.job,
            "business": things.business,
            "book": lambda: things.text("book"),
            "chapter": lambda: things.text("paper"),
            "heading": lambda: things.text("heading"),
            "given": lambda: people[0][0],
            "family": lambda: people[0][1],
            "journal": lambda: things.text("source"),
            "abbreviation": lambda: ". ".join(w[:5] for w in things.text("source").split() if w[0].isupper()),
            "apa": lambda: ", &amp; ".join(f"{family}, {given[0]}." for given, family in people),
            "vancouver": lambda: ", ".join(f"{family} {given[:2].upper()}" for given, family in people),
            "initials": lambda: chance.choice([", ", " and ", ", and "]).join(
                ", ".join(
                    f"{'. '.join(given[: chance.choice([1, 1, 2])].upper())}. {family}"
                    for given, family in some
                )
                for some in (people, [things.person()])
            ),
            "shops": lambda: " | ".join(
                f"<a href=https://shop{n}.example/{self['id']}>{shop}</a>"
                for n, shop in enumerate(chance.sample(SHOPS, chance.randint(1, 4)))
            ),
        }
        return makers[blank]()


def _filled(template: str, things: Things, thing: Thing, **more: str) -> str:
    return template.format_map(_Blanks(things, id=thing.id, label=thing.label, name=thing.printed, **more))


def _answers(found: list[Thing]) -> Answers:
    return {each.canonical: each.name for each in found}


def own_page(
    things: Things, design: Random, thing: Thing, slogan: str = "", has_name: bool = True
) -> Invented:
    """A page about one thing. With a `slogan`, that stands where the thing's name should."""
    shop, name = (
        f"{design.choice(options('Corner|Lantern|Northpass|Quayside|Alder|Bright'))} {design.choice(options('Store|Books|Outfitters|Supplies|Mart'))}",
        thing.printed,
    )
    titles = [
        name,
        name,
        f"{name} | {shop}",
        f"{shop}: {name}",
        f"{name} – {shop}",
        f"Buy {name} online",
        shop,
        "",
    ]
    heads = [f"<h1>{name}</h1>"] * 6 + [f"<h1><a href=/>{shop}</a></h1><h2>{name}</h2>", f"<h2>{name}</h2>"]
    heads += [f"<h1>{shop}</h1><table><tr><td>Title</td><td>{name}</td></tr></table>"]
    heads += [
        f"<table><tr><th colspan=2>{name}</th></tr>"
        + "<tr><th>Melting point<td>7.3</tr>" * design.randint(1, 30)
    ]
    if thing.kind == "isbn":
        titles += [f"{name} by {things.author()} (Paperback)"] if name == thing.name else []
        heads += [
            f"<h1>{name}</h1><p>by {things.author()}</p>",
            f"<h1>Book Review: {name} by {things.author()}</h1>",
        ]
    if thing.kind in ("cas", "gtin"):
        heads += [f"<h1>{name} {thing.label} {thing.id}</h1>", f"<h1>{thing.label} {thing.id} {name}</h1>"]
    title, head = design.choice(titles), design.choice(heads)
    if name in title and design.random() < 0.25:
        head = design.choice(["", f"<header><a href=/>{shop}</a></header>"])
    elif design.random() < 0.08:  # A catalogue's record.
        title, label = design.choice([shop, "Details"]), design.choice(["Title", "Titel", "Name"])
        record = design.choice(
            [f"<p>{label}: {name}", f"<table><tr><td>{label}<td>{name}<tr><td>Verlag<td>Tarn</table>"]
        )
        head = design.choice(["<h1>{}</h1>", "<h2>{}</h2>"]).format(things.text("menu")) + record
    if name in title and design.random() < 0.12:
        item = json.dumps(
            {"@type": "Product", "name": html.unescape(title), thing.label.strip(":"): thing.id}
        )
        head += f'<script type="application/ld+json">{item}</script>'
    if slogan:
        title, head = slogan, f"<h1>{slogan}</h1>" + f"<h2>{name}</h2>" * has_name
    extras = [
        f"<h2>{design.choice(_SECTIONS)}</h2>",
        "<p>{price}</p>",
        "<p>{prose}</p>",
        "<button>Add to cart</button>",
    ]
    extras += [
        "<p>{other}</p>",
        "<h3>{word} {word}</h3>",
        "<h3>{heading}</h3>",
        "<p>{word}: {word}</p>",
        "<p>{prose}</p><p>{prose}</p>",
    ]
    middle = "".join(design.sample(extras, design.choice([0, 0, 1, 1, 2, 3, 5])))
    field = "<tr><th>{label}<td>{id}</table>" if "colspan" in head else design.choice(_FIELDS)
    body = head + _filled(middle + field, things, thing)
    answers: Answers = {thing.canonical: thing.name if has_name else None}
    if thing.kind == "isbn" and not slogan and design.random() < 0.5:
        editions = [things.thing("isbn") for _ in range(design.randint(0, 4))]
        row = design.choice(
            ["<tr><td><a href=/p/{id}>{format}</a><td>{price}", "<tr><td>{format}<td>{label} {id}"]
        )
        row = design.choice([row, "<tr><td><a href=/book/{id}>{format}</a>"])
        body += design.choice(["<h2>Other formats</h2>", "", _filled("<p>{shops}</p>", things, thing)])
        body += f"<table>{''.join(_filled(row, things, each) for each in editions)}</table>"
        answers |= {each.canonical: thing.name for each in editions}
    if thing.kind == "gtin" and not slogan and design.random() < 0.1:
        colours = design.sample(options("Dark Blue|Light Grey|Moss Green|Black|Red|XL|Small|White|500 ml"), 3)
        variants = {things.thing("gtin").id: colour for colour in colours}
        body += "".join(f"<li>{colour} - EAN: {code}" for code, colour in variants.items())
        answers |= {code.zfill(14): thing.name for code in variants}
    if not slogan and design.random() < 0.25:
        related = listing(things, design, thing.kind, design.randint(1, 3))
        tag = design.choice(["aside", "div", "footer"])
        body += f"<{tag}><h2>{design.choice(_RELATED)}</h2>{related.html}</{tag}>"
        answers |= related.answers
    return Invented(f"<title>{title}</title>{body}", answers, True)


def listing(things: Things, design: Random, kind: str, count: int) -> Invented:
    card = design.choice(_BOOK_CARDS if kind == "isbn" and design.random() < 0.75 else _CARDS)
    found = [things.thing(kind) for _ in range(count)]
    return Invented(
        design.choice(["<div>{}</div>", "{}"]).format("".join(_filled(card, things, each) for each in found)),
        _answers(found),
    )


def table(things: Things, design: Random, kind: str, count: int) -> Invented:
    found = [things.thing(kind) for _ in range(count)]
    name = design.choice(options("Name|Product|Title|Description|Bezeichnung|Substance|Item|Tuote|Artikel"))
    others = {
        "Price": "{price}",
        "Year": "{year}",
        "Grade": "{word}",
        "Author": "{author}",
        "Item no.": "W-{year}",
    }
    columns = [
        (name, "{name}"),
        (found[0].label, "{id}"),
        *design.sample(sorted(others.items()), design.randint(0, 3)),
    ]
    design.shuffle(columns)
    whole, row, head, cell = design.choice([("table", "tr", "th", "td")] * 3 + [("div",) * 4])
    rows = ["".join(f"<{head}>{header}</{head}>" for header, _ in columns)]
    rows += [
        _filled("".join(f"<{cell}>{value}</{cell}>" for _, value in columns), things, each) for each in found
    ]
    return Invented(
        f"<{whole}>{''.join(f'<{row}>{each}</{row}>' for each in rows)}</{whole}>", _answers(found)
    )


def citations(things: Things, design: Random, count: int) -> Invented:
    pointer, tag = design.choice(_POINTERS), design.choice(["li", "p", "div"])
    styles = design.sample(_CITATIONS + _WITHOUT_TITLE, 1) + design.sample(
        _WITHOUT_TITLE, design.choice([0, 0, 1])
    )
    lines, answers = [], {}
    for thing in (things.thing("doi") for _ in range(count)):
        style = design.choice(styles)
        lines.append(f"<{tag}>{_filled(style, things, thing, pointer=pointer.format(id=thing.id))}</{tag}>")
        answers[thing.id] = thing.name if "{name}" in style else None
    return Invented(f"<ol>{''.join(lines)}</ol>", answers)


def in_prose(things: Things, design: Random, kind: str, count: int) -> Invented:
    found, form = [things.thing(kind) for _ in range(count)], design.choice(_IN_PROSE[kind])
    opening = _Blanks(things)[design.choice(["prose", "phrase"])] + design.choice(
        [" Contains:", " in", " with", " of"]
    )
    listed = design.choice([", ", " and "]).join(
        form.format(name=each.name, lower=each.name.lower(), label=each.label, id=each.id) for each in found
    )
    return Invented(f"<p>{opening} {listed} {_Blanks(things)['phrase']}.</p>", _answers(found))


def data(things: Things, design: Random, kind: str, count: int) -> Invented:
    """Scripts and markup, on a page whose headline may say something else."""
    found = [things.thing(kind) for _ in range(count)]
    first, key = found[0], {"gtin": "barcode", "stand_in": "issn"}.get(kind, kind)
    name_key, answers = design.choice(["name", "title", "productName"]), _answers(found)
    value: object = [{name_key: each.name, key: each.id} for each in found]
    if kind == "doi" and design.random() < 0.5:
        value = {
            name_key: things.text("paper"),
            design.choice(["reference", "citation"]): [{key: e.id} for e in found],
        }
        answers = dict.fromkeys(answers)
    elif kind != "gtin" and count > 2 and design.random() < 0.4:
        value, answers = (
            {"stock": {each.id: {"count": 3, key: each.id} for each in found}},
            dict.fromkeys(answers),
        )
    elif design.random() < 0.3:
        value = [
            {name_key: each.name, design.choice(["offers", "specs", "ids"]): {key: each.id}} for each in found
        ]
    elif kind == "gtin":
        sizes = design.sample(
            options("Red|Blue / XL|Small|500 ml|Moss|Rust|Black / 42|Pack of 6"), min(count, 8)
        )
        form = design.choice(["{size}", "{name} {size}"]) if count > 1 else "Default Title"
        variants = [
            {"title": form.format(name=first.name, size=s), key: e.id}
            for e, s in zip(found, sizes, strict=False)
        ]
        value = {"title": first.name, "variants": variants}
        answers = {e.canonical: f"{first.name} {s * (count > 1)}" for e, s in zip(found, sizes, strict=False)}
    code = json.dumps(value)
    if design.random() < 0.5:
        code = code.replace('{"title"', '{"@type": "Product", "name"').replace(
            '{"name"', '{"@type": "Product", "name"'
        )
    script = design.choice(['<script type="application/ld+json">{}</script>', "<script>var p = {};</script>"])
    heading = design.choice([first.printed if answers[first.canonical] else "", things.text("product"), ""])
    title = design.choice([heading, things.text("organisation"), ""])
    return Invented(f"<title>{title}</title><h1>{heading}</h1>{script.format(code)}", answers, True)


def people(things: Things, design: Random, count: int) -> Invented:
    host, style, is_nobody = f"{things.word()}.example", design.randrange(100), design.random() < 0.35
    card, cards, answers = design.choice(_NOBODY if is_nobody else _PEOPLE), [], {}
    for given, family in (things.person() for _ in range(1 if is_nobody else count)):
        business, mailbox = things.business(), things.mailbox(given, family, style)
        if is_nobody:
            mailbox = re.sub("[^a-z]", "", business.lower()) if "{business}" in card else things.word()
            mailbox += design.choice(["", "", "7"]) if mailbox else "u7"
        blanks = _Blanks(things, id=f"{mailbox}@{host}", given=given, family=family, business=business)
        blanks["name"] = f"{given} {family}"
        cards.append(card.format_map(blanks))
        answers[blanks["id"]] = None if is_nobody else blanks["name"]
    if (
        not is_nobody and style % 10 in (0, 1, 2, 4, 5, 9) and design.random() < 0.25
    ):  # The address spells a name that is far away.
        far = design.choice(
            [
                "<p>By {name}</p>",
                "<p>{prose} {name} {phrase}</p>",
                "<meta name=author content='{name}'>",
                '<script>[{{"k":"given","_":"{given}"}},{{"k":"family","_":"{family}"}},{{"_":"{id}"}}]</script>',
            ]
        )
        cards = [(far + "<p>{prose}</p>" * 12 + "<p>{word}: {id}</p>").format_map(blanks)]
    return Invented(f"<div>{''.join(cards)}</div>", answers)


def chapter(things: Things, design: Random) -> Invented:
    """A paper's page, with its references, or with the ISBN of the volume that it is in."""
    paper, book = things.thing("doi"), things.thing("isbn")
    head = f'<title>{paper.printed}</title><meta name="citation_title" content="{paper.printed}">'
    volume = design.choice(
        ["<p>In: <a href=/v>{name}</a></p>", "<p>Book title: {name}</p>", "<p><i>{name}</i>, pp. 1-9", ""]
    )
    fields = [_filled(design.choice(_FIELDS), things, each) for each in design.sample([paper, book], 2)]
    body = (
        f"<h1>{paper.printed}</h1>"
        + _filled("<p>{author}</p><p>{prose}</p>" + volume, things, book)
        + "".join(fields)
    )
    if design.random() < 0.6:
        cited = citations(things, design, design.randint(1, 3))
        head += f'<meta name="citation_doi" content="{paper.id}">'
        body = f"<h1>{paper.printed}</h1><p>{_Blanks(things)['prose']}</p><h2>References</h2>{cited.html}"
        body += design.choice(["", f"<footer>doi:{paper.id}</footer>"])
        return Invented(head + body, {paper.id: paper.name} | cited.answers, True)
    return Invented(head + body, {paper.id: paper.name, book.id: book.name if volume else None}, True)


def any_page(things: Things, design: Random) -> Invented:
    kind = design.choice(["isbn"] * 4 + ["gtin"] * 3 + ["cas"] * 2 + ["doi", "stand_in"])
    count = design.choice([1, 1, 2, 2, 3, 4, 8])
    makers: list[Callable[[], Invented]] = [
        lambda: own_page(things, design, things.thing(kind)),
        lambda: listing(things, design, kind, count),
        lambda: table(things, design, kind, count),
        lambda: citations(things, design, count),
        lambda: in_prose(things, design, design.choice(["cas", "cas", "gtin"]), min(count, 3)),
        lambda: data(things, design, kind, count),
        lambda: people(things, design, count),
        lambda: chapter(things, design),
    ]
    return design.choices(makers, [8, 8, 2, 6, 1.5, 2, 5, 1.5])[0]()
