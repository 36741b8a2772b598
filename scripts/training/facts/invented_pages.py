"""Pages of one book or paper, put together from the ways in which shops, publishers and catalogues print facts."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from html import escape
from random import Random

from babel.dates import format_date

from ibex.entities.facts.labels import labels_of
from ibex.entities.facts.ranking import FIELDS
from ibex.web import Page
from ibex.web.lexicon import word_list
from scripts.training.names import invented_ids
from scripts.training.names.phrases import FORMATS, listed_phrases, options

_DESIGNS = 60  # Each counts as one site.
# A locale, "by", and the labels of: authors, date, publisher, journal, helper, series, history, other things.
_LANGUAGES = [
    each.split("|")
    for each in (
        "en_US|by|Author(s)|Publication date|Publisher|Source|Translated by|Series|Received|You may also like",
        "en_GB|By|Written by|Published|Imprint|Published in|Illustrator|Category|Last updated|Related articles",
        "en_US|by|Contributors|Date issued|Published by|Journal|Reviewed by|Subjects|Accepted|References",
        "en_US|Edited by|Creator|Copyright|Publication information|In|Foreword by|Collection|Date added|Cited by",
        "de_DE|von|Verfasser|Erschienen|Verlag|Quelle|Übersetzt von|Reihe|Aktualisiert|Kunden kauften auch",
        "fr_FR|de|Auteur(s)|Paru le|Éditeur|Dans|Traduction|Collection|Reçu le|Vous aimerez aussi",
        "es_ES|por|Autor/a|Fecha de edición|Sello|Localización|Traductor|Colección|Recibido|También te puede gustar",
        "pt_BR|por|Autoria|Lançamento|Selo|Fonte|Tradução|Coleção|Recebido|Veja também",
        "it_IT|di|Autori|Data di uscita|Editore|Rivista|Traduzione di|Collana|Ricevuto|Potrebbe piacerti anche",
        "nl_NL|door|Schrijver|Verschenen|Uitgeverij|Bron|Vertaald door|Serie|Bijgewerkt|Anderen bekeken ook",
        "pl_PL|autor|Autorzy|Rok wydania|Wydawca|Źródło|Tłumaczenie|Seria|Dodano|Podobne produkty",
        "sv_SE|av|Upphov|Utgiven|Utgivare|Ingår i|Översättare|Ämne|Ändrad|Andra köpte också",
        "tr_TR|yazan|Eser sahibi|Basım yılı|Yayımcı|Kaynak|Çevirmen|Dizi|Eklenme|Benzer ürünler",
    )
]
_PUBLISHERS = options("""
    {} Press|{} Books|{} & Sons|{} University Press|{} Verlag|Éditions {}|Editora {}|{} Publishing|{}|{}|{}|{}|{}|{} House
    Wydawnictwo {}|{} Editore|Ediciones {}|{} Publishers Ltd|Uitgeverij {}|{} Förlag|{} Media, Inc|The {} Society|{} Classics
    {}Books|{}verlag|{} Paperbacks|Εκδόσεις {}|{} Yayınları|{}/Macmillan|{}, Stone and Company|{} Audio
""")
_JOURNALS = options(
    "Journal of {0}|{0} Magazine|{0} Letters|{0}, Journal of|{0}, Transactions on|Proceedings of the {0} Conference|{0} & Society|{0}, Health, and Policy"
)
_BOOK_SITES = options(
    "{}|{}|{}.com|{} Books|{} Bookshop|{} Library|Librairie {}|Buchhandlung {}|Livraria {}|{} Reviews|{} Store"
)
_PAPER_SITES = options(
    "{}|{}|{}Direct|{} Online Library|{} Research Portal|{} Repository|{} Data|{} Archive|{} Academic|{} Journals|{} Insight"
)
_PLACES = options(
    "New York|London|Berlin|Paris|Cambridge, Mass.|São Paulo|Milano|München|Oxford|Madrid|Boston, MA"
)
_FIELDS = (
    "<p>{}: {}",
    "<li><b>{}</b> {}",
    "<dl><dt>{}<dd>{}</dl>",
    "<div><span>{}</span><span>{}</span></div>",
    "<p>{}:<p>{}",
    "<p>{} : {}",
)
_IMPRINTS = options("""
    {place} : {publisher}, {year}.|{publisher}, {place} {year}|{publisher}, {date} - {pages} pages|{publisher} ({year})
    {format}, {pages} pages<br>Published {date} by {publisher}|{publisher} / {year} / {format}|{year}, {publisher}
    {publisher} · {format} · {date}|<a href=/p>{publisher}</a><br>{date}|{format} – {date}<br><a href=/p>{publisher}</a>
    {publisher}; 2nd edition ({date})|{pages} pp. {publisher}. $28.|© {year} {publisher}|{place}, {publisher}, c{year}
    ({publisher}, {year}, {pages} pp.)|{publisher}, {format}, £14.99, {date}|{year}. {pages} S. {format}<br>{publisher}
""")
_SOURCES = options("""
    {journal} {volume}, {pages}–{last} ({year})|{journal}. {year} Mar;{volume}(3):{pages}-{last}.|{journal}, {year}, {volume} (2), pp {pages}–{last}
    <a href=/j>{journal}</a><br>Volume {volume}, Issue 4, {date}, Pages {pages}-{last}|{journal} ({year}) {volume}:{pages}
    {journal} Vol. {volume}, No. 2 ({date}), pp. {pages}-{last}|Home » {journal} » Vol {volume} ({year})|{journal}<br>{date}
    <span>{journal}</span><span>{year}</span><span>{volume}:{pages}</span>|{journal}<br>{date}<br>Volume {volume}, Number 5
    {journal} {volume}({year})3, S. {pages}-{last}|{journal}, v. {volume}, n. 1, p. {pages}-{last}, {year}|{date} · {journal} {volume}(1)
    {journal}, vol. {volume}, núm. 1, pp. {pages}-{last}, {year}|{journal} {year};{volume}:{pages}|{journal}<br>Vol. {volume}, {year}
    {journal} (Volume: {volume}, Issue: 2, {date})|{year} / {volume} / {journal}|{journal}<br>{year}<br>{volume}<br>{pages}-{last}
""")
_CITATIONS = options("""
    {authors} ({year}). {title}. {source}|{authors}: {title}. {source}, {year}.|{authors}. “{title}.” {source} ({year}).
    {authors}, {year}, {title}, {source}|{title} / {authors}. - {source}, {year}
""")


@cache
def _pools() -> dict[str, list[str]]:
    words = {
        kind: sorted(each for each in word_list(kind) if each.isascii())
        for kind in ("given", "family", "common")
    }
    return words | {kind: sorted(phrases) for kind, phrases in listed_phrases().items()}


class _Work:
    def __init__(self, random: Random, is_book: bool) -> None:
        self.random, self.is_book = random, is_book
        self.locale, self.by, *self.labels = random.choice(
            _LANGUAGES[:4] if random.random() < 0.4 else _LANGUAGES
        )
        count = random.choice((1, 1, 1, 2)) if is_book else random.randint(1, 6)
        self.people = [(self.word("given"), self.word("family")) for _ in range(count)]
        self.year = random.randint(1975, 2025)
        self.title = self.phrase(random.randint(2, 5) if is_book else random.randint(6, 11))
        self.journal = random.choice(
            (
                *map(self.pick, ["source"] * 4),
                self.phrase(random.randint(1, 3)),
                random.choice(_JOURNALS).format(self.phrase(2)),
            )
        )
        self.publisher = random.choice(_PUBLISHERS).format(self.word(random.choice(("family", "common"))))
        self.shown: set[str] = set()

    def pick(self, kind: str) -> str:
        return self.random.choice(_pools()[kind])

    def word(self, kind: str) -> str:
        return self.pick(kind).title()

    def phrase(self, words: int) -> str:
        text = " ".join(self.pick("common") for _ in range(words))
        return text.title() if self.random.random() < 0.6 else text.capitalize()

    def person(self) -> str:
        return f"{self.word('given')} {self.word('family')}"

    def day(self, years_later: int = 0) -> str:
        day = date(self.year + years_later, self.random.randint(1, 12), self.random.randint(1, 28))
        return format_date(day, self.random.choice(("long", "medium", "MMMM y", "y", "y-MM-dd")), self.locale)

    def authors(self, is_cited: bool = False) -> str:
        cited = [("{1}, {0:.1}.", ", "), ("{1} {0:.1}", ", "), ("{0:.1}. {1}", ", "), ("{1}, {0}", "; ")]
        full = [
            ("{0} {1}", ", "),
            ("<a href=/a>{0} {1}</a>", ", "),
            ("{0} {1}", " & "),
            ("{0} {1}", "<br>"),
            ("{0} {1} <sup>a</sup>", "<br>,<br>"),
            ("{0} {1}<sup>1, 2</sup>", " , "),
            ("{0} {1}<sup>1</sup>", ", "),
        ]
        form, between = self.random.choice(cited if is_cited or self.random.random() < 0.25 else full)
        return between.join(form.format(*each) for each in self.people)

    def fill(self, form: str, **more: str) -> str:
        """Notes which facts the page now shows."""
        random, pages = self.random, self.random.randint(20, 900)
        self.shown |= {each for each in FIELDS if f"{{{each}}}" in form}
        self.shown |= {"year"} if "{date}" in form else set()
        values = {
            "place": random.choice(_PLACES),
            "format": random.choice(FORMATS),
            "volume": random.randint(1, 120),
        }
        values |= {"date": self.day(), "authors": self.authors(), "pages": pages, "last": pages + 9}
        return form.format_map(vars(self) | values | more)

    def citation(self) -> str:
        source = self.fill(
            "{place}: {publisher}" if self.is_book else "{journal}, {volume}(2), {pages}-{last}"
        )
        return self.fill(self.random.choice(_CITATIONS), authors=self.authors(True), source=source)


def invented_pages(count: int, menus: Sequence[list[str]]) -> Iterator[tuple[Page, dict[str, list[str]]]]:
    """`menus` are the short lines of real pages, which stand around the facts."""
    random = Random(0)
    for number in range(count):
        work = _Work(random, number % 2 == 0)
        html = _page(random, work, random.choice(menus))
        facts = {
            "authors": " ".join(work.people[0]),
            "year": str(work.year),
            "journal": work.journal,
            "publisher": work.publisher,
        }
        url = f"https://invented{number % _DESIGNS}.example/{number}"
        yield (
            Page.from_text(html, url),
            {field: [each if field in work.shown else "-"] for field, each in facts.items()},
        )


def _page(random: Random, work: _Work, menu: list[str]) -> str:
    def perhaps(chance: float, *forms: str) -> list[str]:
        return ["<p>" + work.fill(random.choice(forms))] if random.random() < chance else []

    def clutter(most: int) -> list[str]:
        if random.random() < 0.6:
            return [
                f"<p>{escape(line)}"
                for line in menu[random.randrange(len(menu)) :][: random.randint(0, 2 * most)]
            ]
        kinds = ("button", "button", "label", "place", "book")
        return [
            f"<p><a href=/x>{work.pick(random.choice(kinds))}</a>" for _ in range(random.randint(0, most))
        ]

    by, (authors, day, publisher, journal, helper, series, history, others) = work.by, work.labels
    if random.random() < 0.5:
        authors, day, publisher, journal = (random.choice(labels_of(each)).capitalize() for each in FIELDS)
    field, other = random.choice(_FIELDS).format, _Work(random, work.is_book)
    shop = random.choice(_BOOK_SITES if work.is_book else _PAPER_SITES).format(
        work.word(random.choice(("common", "family")))
    )
    shop = random.choice((shop, shop, work.pick("organisation")))
    site = random.choice((shop, shop, shop, "{publisher}" if work.is_book else "{journal}"))
    middle = random.choice(
        (
            "",
            "",
            "",
            " - {publisher}" if work.is_book else " - {journal}",
            f" ({random.choice(FORMATS)})" * work.is_book,
        )
    )
    site = shop if site == "{publisher}" and not work.publisher.count(" ") else site
    identifier = (
        field("ISBN", invented_ids.isbn(random))
        if work.is_book
        else field("DOI", f"10.{random.randint(1000, 9999)}/{work.pick('common')}.{random.randint(100, 999)}")
    )
    source = perhaps(0.7, *(_IMPRINTS if work.is_book else _SOURCES))
    details = [
        identifier,
        *perhaps(0.3, field(authors, "{authors}")),
        *perhaps(0.4, field(day, "{date}")),
        *perhaps(
            0.4 if work.is_book else 0.15,
            field(publisher, random.choice(("{publisher}", "{publisher}, {place}"))),
        ),
        *perhaps(0.3 * (not work.is_book), field(journal, random.choice(["{journal}", *_SOURCES[:3]]))),
        *perhaps(0.3, field(helper, work.person())),
        *perhaps(0.3, field(series, work.phrase(2))),
        *perhaps(0.3, field(history, work.day(random.choice((-1, 3, 7))))),
        *(
            field(work.pick("label").rstrip(":"), random.choice((work.phrase(1), random.randint(9, 900))))
            for _ in range(random.randint(0, 4))
        ),
    ]
    random.shuffle(details)
    if random.random() < 0.5:  # The imprint or the source stands beside the identifier, wherever that is.
        details.remove(identifier)
        source.append(identifier)
    if random.random() < 0.4:
        details, source = details + source, []
    byline = perhaps(
        0.75, "{authors}", "{authors}", by + " {authors}", by + "<p>{authors}", "{authors} (Author)"
    )
    byline += perhaps(
        0.3 * bool(byline) * (not work.is_book),
        f"Department of {work.phrase(1)}, University of {work.word('family')}, {{place}}",
    )
    above, below = (
        [],
        perhaps(0.3, work.phrase(3), "{format}", "A Novel", "Research Article")
        + clutter(random.choice((0, 0, 3))),
    )
    below += perhaps(
        0.15,
        f"Winner of the {work.word('family')} Prize {work.year + 1}",
        f"{work.phrase(2)}, {random.randint(1800, 1970)}",
        f"{work.word('family')} Award ({work.year + 2})",
    )
    (above if random.random() < 0.12 else below).extend(byline)
    (above if random.random() < (0.1 if work.is_book else 0.6) else below).extend(source)
    above[:0] = perhaps(0.1, f"{work.phrase(2)} {random.randint(2000, 2025)}")
    prose = f"<p>In {random.randint(1900, 2020)}, {work.person()} left {random.choice(_PLACES)} and {work.phrase(random.randint(6, 30)).lower()}."
    cited = (
        [f"<p>{random.choice(('Cite as:', 'How to cite<p>', ''))} {work.citation()}"]
        if random.random() < 0.2
        else []
    )
    other.people += work.people[-1:] * (random.random() < 0.4)
    random.shuffle(other.people)
    neighbour = random.choice(
        (
            f"<p>{other.citation()}",
            other.fill(
                "<p><a href=/o>{title}</a><p>{authors}<p>"
                + ("{format}, {year}" if work.is_book else _SOURCES[0])
            ),
        )
    )
    parts = [
        *clutter(8),
        *(f"<p>{escape(line)}" for line in menu[: random.choice((0, 8))]),
        *perhaps(0.3, site),
        *above,
        f"<h1>{work.title}</h1>",
        *below,
        *clutter(random.choice((1, 8))),
        *random.choice(([prose, *details], [*details, prose])),
        *cited,
        *([f"<h2>{others}</h2>{neighbour}"] if random.random() < 0.5 else []),
        *perhaps(0.2, f"{work.person()}<p>{work.day(4)}<p>Five stars"),
        *clutter(5),
        *perhaps(0.2 * ("authors" in work.shown), " ".join(work.people[0]) + "<p>Email the author"),
        *perhaps(
            0.2 * (not work.is_book),
            "© {year} {publisher}. All rights reserved.",
            "Copyright © {year} {publisher}",
        ),
        *perhaps(0.4, f"© {random.randint(work.year + 1, 2026)} {site}"),
    ]
    head = random.choice(
        ("{title}", "{title}", "{title}", "{title} - {authors}", "{title} " + by + " {authors}")[
            : 5 if work.is_book else 3
        ]
    )
    return f"<title>{work.fill(f'{head}{middle} | {site}', authors=' '.join(work.people[0]))}</title>{''.join(parts)}"
