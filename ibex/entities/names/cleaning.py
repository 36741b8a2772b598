"""From the text on a page to the thing's own name, and what its wording says about it."""

import re
import string

from ibex.entities.find.lines import BLANK
from ibex.entities.names.citations import citation_traits
from ibex.entities.words import FILLER, FORMATS, GRADES, names_a_format
from ibex.web import letters
from ibex.web.lexicon import plain, word_list

LONGEST = 400
Cleaned = tuple[str, str, tuple[str, ...]]  # Name, key and traits.

_EDGES = " ,;:|/•·›»«–—-*†" + BLANK
_DIGIT = re.compile("[0-9]")
_LONG_NUMBER = re.compile(r"\d[\d.-]{5}")  # Every identifier of digits has this, and few names do.
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_QUOTED = re.compile(r"[\"“„‘'«《『]([^\"“”„«《『]+?)[,.]?[\"”“’'»》』]\.?")
_NUMBER_AFTER = re.compile(
    r"[\s,:|(\[–-]+(?:(?:ISBN|EAN|UPC|GTIN|CAS)\D{0,12})?(?:(?:\d-?){9,}[\dX]|\d{8}|\d+-\d\d-\d)\b.*"
)
_NUMBER_BEFORE = re.compile(
    r"(?:(?:ISBN|EAN|UPC|GTIN|CAS)\D{0,8})?(?:(?:\d-?){9,}[\dX]|\d+-\d\d-\d)(?: ?[:|–—-])? (?=[^\W\d][^:]*$)"
)
_EXTENT = re.compile(r"\d+ ?(?:S\.|pp?\.|pages|Seiten|págs?\b|páginas|pagine|blz|с\.)(?:[,;.]|$| [^A-Za-z])")
_HAS_NUMBER = re.compile(r"\d{9}|10\.\d{4,5}/|\d-\d\d-\d\b")
_HAS_ADDRESS = re.compile(r"@[\w-]+\.[a-z]")
_CAPITALS_AS_A = bytes.maketrans(string.ascii_uppercase.encode(), b"A" * 26)
_FOOTNOTE = re.compile(r"(?:\[\d{1,3}\])+$")
_PRICE = re.compile(r"\d(?:(?<=[$€£¥].)|(?<=[$€£¥]\s.)|\s?(?:[€£]|zł|kr\b|EUR|USD|CHF))")
_FORMAT = re.compile(
    r"[(\[,:|–—\s-](?:"  # One class first, so that the search can skip to it.
    rf"(?<=[(\[])[^()\[\]]{{0,20}}?\b(?:{FORMATS})\b[^()\[\]]{{0,30}}[)\]]|(?<=\[)[^\[\]]*\]$"
    rf"|(?<=[,:|–—-])\s(?:{FORMATS})\b|(?<=\s)(?:{FORMATS})\s[–—-]\s)"
)
_FORMAT_WORD = re.compile(FORMATS)
_FORMAT_AFTER_MARK = re.compile(rf"[(\[,:|–—-](?:[\w -]{{0,20}}? )?(?:{FORMATS})")
_BY_AUTHORS = re.compile(r"(.*)\s(?:by|von|par|door)\s([A-ZÀ-Þ]\S*)\s\S.*")
# Libraries put the genre and the authors after the title.
_CATALOGUE_TAIL = re.compile(
    r" / (?=[^/]+$)(?:\[?(?:by|von|par|ed|hrsg)|\w+\.? )| : "
    r"(?:[Rr]oman|Kriminalroman|Thriller|novela|romanzo)\b(?! \w)"
)
_SALES_TALK = re.compile(
    r"^(?:buy|(?:shop|order)(?=.* online)|comprar?|acheter|koop|kup|купить)\s+|\s+"
    r"(?:(?:jetzt |günstig |online )*(?:kaufen|bestellen|kopen)|online)\b(?: bei .*| at .*)?$",
    re.IGNORECASE,
)
_COLOUR = re.compile(
    r"(?i)(?:(?:light|dark|pale|bright|matte?|navy|royal|sky|moss|olive|hell|dunkel) ?)?"
    r"(?:black|white|gr[ae]y|red|green|blue|yellow|brown|pink|purple|beige|navy|schwarz|weiß|grau|rot"
    r"|grün|blau|noir|blanc|rouge|bleu|negro|blanco)(?:[ /,-]+(?:X{0,3}[SL]|M|\d\d))?"
)
_REVIEW = re.compile(
    r"(?i:(?:book |buch)?(?:review|rezension|besprechung|tipp)|reseña|recensione|recensie"
    r"|recenzja|critique) ?: "
    r"[\"“„«]?(.+?)[\"”“»]?(?:,? (?:by|von|par|door|de|di) [A-ZÀ-Þ]\S* [A-ZÀ-Þ].*)?"
)
_CHEMICAL_TAIL = re.compile(
    rf"(?:(?<!\b[NO\d]),\s|,\s(?!\w['′]?[,-])|;|\s[–—|-]\s|(?<!poly)(?<!\bbis)(?<!\btris)(?<!\bdi)\s[(\[](?![IVX]+\))|"
    rf"\s?[≥>~]|\s(?:min\.?|ca\.)\s?\d|\s\d[\d.,/ -]*+\s?"
    rf"(?:%|°|(?:[kmµμ]?[glmn]|lbs?|oz|gal\w*|be|lit\w+)\b)"
    rf"|\s\d+ ?x ?\d|（(?![IVXⅠ-Ⅷ]+）)[^（）]*）$"
    rf"|\s(?:{GRADES}|(?-i:AR|PA|LR|GR)|m?sds|(?:material )?safety data|suppliers?|manufacturers?)(?!\w)).*",
    re.IGNORECASE,
)
_CHEMICAL_HEAD = re.compile(
    rf"^(?:(?:{GRADES}|glacial|buy|[\d.,]+\s?%"
    r"|(?:high|top|best|good|low) (?:purity|quality|price)|hot s[ae]l\w+"
    r"|(?:factory|manufacturers?)(?: supply| price| direct)?|wholesale|bulk)\s+)+",
    re.IGNORECASE,
)
_CHEMICAL_WORD = re.compile(
    r"(?i)(?:acid|säure|kwas|zuur|[aiy]te|ide?|[aeiy]ne?|ol|one?|[iu]um|yl|ose|[ai]t|[aiu][tdr]o|ure|al|酸"
    r"|钠|醇|酯|胺)\b"
)
_FORMULA = re.compile(r"(?:[A-Z][a-z]?[\d₀-₉]*|[()·.*\s]|\d)+")


def _trimmed(text: str) -> str:
    """Without separators at its ends. A guillemet is one, unless its partner is within the name."""
    name = text.strip(_EDGES)
    if not name.isascii() and name.count("»") != name.count("«"):
        missing = "»" if name.count("»") < name.count("«") else "«"
        before, _, after = text.partition(name)
        if after.lstrip().startswith(missing):
            return name + after[: after.index(missing) + 1]
        if before.rstrip().endswith(missing):
            return before[before.rindex(missing) :] + name
    return name


def cleaned(text: str, thing: str) -> Cleaned | None:
    """None for text that can name nothing."""
    if "<" in text:
        text = _TAG.sub("", text)
    name = trimmed = _trimmed(" ".join(text.replace(BLANK, "").split()))
    if not 1 < len(name) <= LONGEST:
        return None
    if name[0] in "\"“„‘'«《『" and (quoted := _QUOTED.fullmatch(name)):
        name = quoted[1].strip()
    traits: list[str] = []
    has_digits = bool(_DIGIT.search(name))
    if has_digits:
        has_number = bool(_LONG_NUMBER.search(name))
        if has_number and (number := _NUMBER_BEFORE.match(name)):
            name = name[number.end() :]
            traits.append("id_precedes")
        if _EXTENT.match(name):
            return None
        if has_number and (number := _NUMBER_AFTER.search(name)):
            name = name[: number.start()]
            traits.append("id_follows")
            by = _BY_AUTHORS.fullmatch(name) if thing == "book" else None
            name = by[1] if by and plain(by[2]) in word_list("given") else name
        if name.endswith("]"):
            name = _FOOTNOTE.sub("", name)
        if has_number and _HAS_NUMBER.search(name):
            return None
        if _PRICE.search(name):
            traits.append("has_price")
    if (has_digits or ":" in name) and "ISBN" in name:
        return None
    if "http:" in name or "https:" in name or "www." in name or ("@" in name and _HAS_ADDRESS.search(name)):
        return None
    if name.endswith(("...", "…")):
        traits.append("cut_short")
    elif name.endswith("."):
        traits.append("ends_sentence")
    own = _own_name(name, thing)
    name = own if own == trimmed else _trimmed(own)
    key = letters(name)
    if len(key) < 2 or key in FILLER:
        return None
    words = name.count(" ") + 1 if name[-1] < "\u2e80" else len(name) // 2
    traits.append(
        "one_word"
        if words == 1
        else "few_words"
        if words < 4
        else "some_words"
        if words < 26
        else "many_words"
    )
    if has_digits and not key[: (len(key) + 1) // 2].isalpha() and sum(map(str.isdigit, key)) * 2 > len(key):
        traits.append("mostly_digits")
    if name[0].islower():
        traits.append("like_a_host" if words == 1 and "." in name else "starts_small")
    elif words > 1 and thing in ("book", "paper") and _later_capitals(name) * 2 >= words:
        traits.append("title_case")
    if thing == "chemical":
        if _DIGIT.search(name) and _FORMULA.fullmatch(name):
            traits.append("formula")
        elif _CHEMICAL_WORD.search(name):
            traits.append("chemical_word")
    elif thing == "paper" or (thing != "product" and ("," in name or "." in name)):
        traits += citation_traits(name)
    return name, key, tuple(traits)


def _later_capitals(name: str) -> int:
    return name.encode("ascii", "replace").translate(_CAPITALS_AS_A).count(b" A")


def _without_format(name: str) -> str:
    """A format comes first, or after punctuation. Looking only there is several times faster."""
    lower = name.replace("İ", "i").lower()  # The one letter that would become two.
    marked = _FORMAT_AFTER_MARK.search(lower)
    is_first = _FORMAT_WORD.match(lower)
    if not (marked or is_first or name.endswith("]") or (" – " in name and _FORMAT_WORD.search(lower))):
        return name
    if is_first and names_a_format(name):
        return ""
    tail = _FORMAT.search(lower)
    if not tail:
        return name
    name = name[: tail.start()].rstrip()
    by = _BY_AUTHORS.fullmatch(name)
    return by[1] if by else name


def _own_name(name: str, thing: str) -> str:
    if thing == "chemical":
        return _CHEMICAL_TAIL.sub("", _CHEMICAL_HEAD.sub("", name)).rstrip(".")
    if thing == "product":
        return "" if len(name) < 24 and _COLOUR.fullmatch(name) else _SALES_TALK.sub("", name)
    if thing == "book":
        if ":" in name and (review := _REVIEW.fullmatch(name)):
            name = review[1]
        if (" / " in name or " : " in name) and (statement := _CATALOGUE_TAIL.search(name)):
            name = name[: statement.start()]
        name = _without_format(name)
    return name[:-1] if name.endswith(".") and not name.endswith("..") else name
