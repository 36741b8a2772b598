"""The facts that stand under a label, as in "Publisher: Harbour Press"."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from ibex.entities.facts.record import Facts, add_missing
from ibex.entities.facts.values import (
    MONTH,
    MOST_AUTHORS,
    ORGANISATION,
    YEAR,
    leading_people,
    people_in,
    proper_name,
    synonyms_in,
    year_in,
)
from ibex.entities.words import FILLER
from ibex.web import letters
from ibex.web.lexicon import word_list
from ibex.web.model import SEAM
from ibex.web.model.blocks import plain_text

_LABELS = {
    "authors": """author, authors, author(s), written by, by, creator, creators, autor, autorin, autoren,
        autor(en), autor/in, autor*in, verfasser, verfasser/in, von, auteur, auteurs, auteur(s), autora,
        autores, autor(es), autor(a), autore, autori, autorzy, autoři, författare, forfatter, tekijä,
        szerző, szerzők, schrijver, forfattere, kirjoittaja, autorius, penulis, tác giả, تأليف, المؤلف,
        ผู้เขียน, author name, personal author, main author, dc.contributor.author, dc.creator, yazar,
        автор, авторы, συγγραφέας, 作者, 著者, 저자, 지은이""",
    "year": """year, published, published on, date published, publication date, publication year, pub date,
        pub. date, publish date, date of publication, year of publication, year published, release date,
        release, released, date, datum, dépôt légal, dépot légal, first published, first publication,
        copyright year, veröffentlichungsdatum, auflage, on sale, on sale date, issue date, date of issue,
        published online, jahr, erschienen,
        erschienen am, erscheinungsjahr, erscheinungsdatum, erscheinungstermin, veröffentlicht, année,
        parution, date de parution, date de publication, año, año de edición, fecha de publicación,
        fecha de edición, ano, ano de edição, lançamento, data de publicação, data de lançamento, anno,
        anno edizione, anno di pubblicazione, data di pubblicazione, pubblicazione, jaar, verschenen,
        verschijningsdatum, publicatiedatum, releasedatum, oorspronkelijke releasedatum, rok wydania,
        data wydania, data premiery, rok vydání, datum vydání, utgivningsdatum, utgiven, udgivet, год,
        год издания, год выпуска, yayın tarihi, basım yılı, an apariție, megjelenés, ilmestymisvuosi,
        utgivelsesår, utgivningsår, udgivelsesdato, рік видання, paru le, date issued, dc.date.issued,
        出版年, 出版年月, 出版日期, 出版时间, 発売日, 発行日, 출간일, 발행일""",
    "journal": """journal, journal title, journal name, publication, source title,
        published in, dc.relation.ispartof, appears in, this paper appears in, zeitschrift,
        erschienen in, revue, revista, rivista, tijdschrift, czasopismo, журнал, 期刊""",
    "publisher": """publisher, publishers, published by, imprint, verlag, veröffentlichung, éditeur, editeur,
        editorial, editora, selo, editore, casa editrice, uitgever, uitgeverij, wydawnictwo, wydawca,
        nakladatel, nakladatelství, vydavatel, förlag, forlag, kustantaja, kiadó, yayınevi, издательство,
        editura, izdavač, leidėjas, vydavateľstvo, penerbit, nhà xuất bản, الناشر, הוצאה, สำนักพิมพ์,
        publisher name, publication details, dc.publisher, видавництво, εκδότης, 出版社, 出版者, 출판사""",
    "brand": """brand, brand name, make, manufacturer, marke, hersteller, marque, fabricant, marca,
        fabricante, produttore, merk, fabrikant, marka, producent, značka, výrobce, varumärke, mærke,
        márka, бренд, производитель, марка, 品牌, ブランド, メーカー, 브랜드""",
    "aliases": """synonym, synonyms, synonym(s), other names, alternate names, alternative names,
        also known as, synonyme, synonym(e), andere namen, synonymes, sinónimos, sinônimos, sinonimi,
        synoniemen, synonimy, синонимы, 别名, 中文别名, 英文别名, 別名""",
}
_FIELD_OF_LABEL = {label.strip(): field for field, labels in _LABELS.items() for label in labels.split(",")}
# Alone on a line, these are links to a site's legal notice or its leading article.
_NEED_A_COLON = frozenset({"imprint", "editorial", "von", "date", "datum", "publication"})
# These stand before a fact too, but are not sure signs of one.
_LEADS = frozenset(
    """in, from, de, di, par, por, av, af, door, dans, citation, cite this, edited by, authored by, licensee,
    published online by, publisher name, veröffentlicht von, aus der zeitschrift, article dans une revue,
    copyright, book, from the journal, source""".replace("\n    ", " ").split(", ")
)
_GAP = re.compile(r"[ :]+(?=\w)")
_LONGEST_LABEL, _LONGEST_LINE = 36, 1000
_MOST_LABEL_WORDS = 4
_AROUND_A_LABEL = f" \t\r\n\xa0\u200e\u200f,;•{SEAM}"
_NEXT_FIELD = re.compile(rf"[{SEAM}|]|[,;] (?=[^,;:]{{2,20}}:)")
_PUBLISHED = re.compile(rf"Published:? (?P<date>[\w ,.]{{0,24}}?{YEAR})?(?: ?by (?P<publisher>.+))?")
# An edition or a date may follow the name, and a place may lead it.
_AFTER_PUBLISHER = re.compile(rf" ?[;(].*|[,.]? [c©\[]?{YEAR}\b.*|,? ?ISBN.*")
_AFTER_JOURNAL = re.compile(rf"[ ,.(]+(?:(?i:vol)|\d+ ?[(:;]|{MONTH}\.? \d|{YEAR}(?:[,;)]|$)).*")
_BEFORE_NAME = re.compile(r"^(?:[Bb]y|[Vv]on|Shop all|More from|Mehr von) ")
_UNSPACED_NAME = re.compile(
    r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af][\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af•·―]+"
)
_MOST_VALUE_LINES = 8
_LONGEST_COMPANY = 8  # Words.


def labels_of(field: str) -> list[str]:
    return [label for label, each in _FIELD_OF_LABEL.items() if each == field]


def field_of(label: str) -> str | None:
    label = label.strip(_AROUND_A_LABEL).lower()
    if (field := _FIELD_OF_LABEL.get(label)) or label.count(" ") < 2:
        return field
    # A date's label may go on to say of which format it is.
    return "year" if _FIELD_OF_LABEL.get(" ".join(label.split()[:2])) == "year" else None


def label_end(text: str) -> int:
    """Where the value starts, if a text starts with a label, with or without a colon. Otherwise 0."""
    for gap in reversed([*islice(_GAP.finditer(text, 0, _LONGEST_LABEL), _MOST_LABEL_WORDS)]):
        if (label := text[: gap.start()].lower()) in _FIELD_OF_LABEL or label in _LEADS:
            return gap.end()
    return 0


def labelled(lines: Sequence[str], numbers: Iterable[int], fields: Collection[str]) -> Facts:
    """From some of the lines. For each fact, the first of them that gives it wins."""
    facts: Facts = {}
    for number in numbers:
        line = lines[number]
        if ":" in line or "：" in line:
            if len(line) > _LONGEST_LINE:
                continue
            for piece in _fields_on(line.replace("：", ":")):
                label, _, value = piece.partition(":")
                if len(label) < _LONGEST_LABEL and (field := field_of(label)) and field in fields:
                    value = plain_text(value).strip(_AROUND_A_LABEL) or _line_after(lines, number)
                    add_missing(facts, under_label(field, value), fields)
        elif len(line) < _LONGEST_LABEL and (field := _FIELD_OF_LABEL.get(lower := line.lower())):
            if field in fields and lower not in _NEED_A_COLON:
                repeats = _repeats(lines, number) if field == "authors" else [number]
                add_missing(
                    facts, under_label(field, "; ".join(_line_after(lines, each) for each in repeats)), fields
                )
        elif (
            SEAM in line[:_LONGEST_LABEL]
            and (field := field_of(line.partition(SEAM)[0]))
            and field != "authors"
        ):
            add_missing(
                facts, under_label(field, plain_text(line.partition(SEAM)[2][:_LONGEST_LINE])), fields
            )
        elif line.startswith("Published") and (found := _PUBLISHED.match(plain_text(line[:_LONGEST_LINE]))):
            add_missing(facts, {"year": year_in(found["date"] or "")}, fields)
            publisher = found["publisher"] or _line_after(lines, number).partition("by ")[2]
            add_missing(facts, under_label("publisher", publisher), fields)
        if len(facts) == len(fields):
            break
    return facts


def _repeats(lines: Sequence[str], number: int) -> list[int]:
    """A catalogue's full record has the label again for each author."""
    found = [number]
    for step in (-2, 2, -3, 3):
        at = number + step
        while 0 <= at < len(lines) and lines[at] == lines[number] and len(found) <= MOST_AUTHORS:
            found.append(at)
            at += step
    return sorted(found)


def without_colon(line: str) -> Facts:
    """As "Publisher Harbour Press", where only the style sets the label apart. Prose may start so too."""
    end = label_end(line) if line.count(" ") < _LONGEST_COMPANY else 0
    field = field_of(line[:end])
    return (
        under_label(field, line[end:])
        if field == "year" or (field == "publisher" and line[end].isupper())
        else {}
    )


def linked_brand(line: str, name: str) -> Facts:
    """A line of its own, as "Otter" or "Shop all Otter", with the words that a product's name starts with."""
    label, _, value = line.partition(":")
    if field_of(label.rpartition(" ")[2]) == "brand" and value.strip() in name:  # "More of the brand: Otter"
        return under_label("brand", value.strip())
    brand = _BEFORE_NAME.sub("", line)
    is_word = brand == line and brand.lower() in word_list("common")
    is_start = name.lower().startswith((f"{brand.lower()} ", f"{brand.lower()},")) and brand.count(" ") < 2
    return under_label("brand", brand) if is_start and not is_word else {}


def _fields_on(line: str) -> list[str]:
    if line.count(":") == 1:
        return [line]
    fields: list[str] = []
    for piece in _NEXT_FIELD.split(line):
        if ":" in piece or not fields:
            fields.append(piece)
        else:
            fields[-1] += f"{SEAM}{piece}"
    return fields


def _line_after(lines: Sequence[str], number: int) -> str:
    """Nothing if that is a label too, as in a menu or the header of a table."""
    line = plain_text(lines[number + 1][:_LONGEST_LINE]).lstrip(": ") if number + 1 < len(lines) else ""
    for more in lines[number + 2 : number + _MOST_VALUE_LINES]:
        if not line.endswith(","):
            break
        line += f" {plain_text(more[:_LONGEST_LINE])}"
    return "" if line.endswith(":") or field_of(line.partition(":")[0]) or letters(line) in FILLER else line


def under_label(field: str, value: str) -> Facts:
    if field == "authors":
        is_unspaced = len(value) < _LONGEST_LABEL and _UNSPACED_NAME.fullmatch(
            first := value.partition(" ")[0]
        )
        value = _BEFORE_NAME.sub("", value)
        people = people_in(value) or ([first] if is_unspaced else leading_people(value))
        is_body = not people and ORGANISATION.search(value) and value.count(" ") < _LONGEST_COMPANY
        return {field: [name] if is_body and (name := proper_name(value)) else people}
    if field == "aliases":
        return {field: synonyms_in([value])}
    if field == "year":
        return {field: year_in(value[:40])}
    if field == "journal":
        return {field: proper_name(_AFTER_JOURNAL.sub("", value))}
    name = _AFTER_PUBLISHER.sub("", value.rpartition(" : ")[2]) if field == "publisher" else value
    name = _BEFORE_NAME.sub("", name)
    if letters(name) in FILLER or field_of(name):
        return {}
    if name.count(" ") >= _LONGEST_COMPANY or ":" in name or name.endswith(("...", "…", "?", "!")):
        return {}
    return {field: proper_name(name), "year": year_in(value.partition(name)[2]) if name else None}
