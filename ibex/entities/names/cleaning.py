"""From a run of words on a page to the thing's own name."""

import re

from ibex.entities.names.passages import BLANK, HERE, ID_LINK_STYLES, STYLES
from ibex.entities.words import FORMATS, GRADES, names_a_format
from ibex.web.model.blocks import plain_text

_MARKS = dict.fromkeys(map(ord, STYLES + ID_LINK_STYLES + HERE + BLANK))
_PAIRS = dict(zip('([{（«»“„‘"《「『', ')]}）»«”“’"》」』', strict=True))
_BELONGS_BEFORE, _BELONGS_AFTER = re.compile(r"[#¿¡$€£±]$|^[=+]$"), re.compile(r"\s?[%™®]|[?!？！+°″#]*")
# An email or web address, a picture's file name, a code, authors, or a tag.
_NO_NAME = re.compile(
    r"[@:.](?:(?<=\w@)[\w-]+\.[a-z]|(?<=[ps]:)//|(?<=www\.)|(?<=\w\.)(?:jpe?g|png|gif)$|(?<=10\.)\d{4,5}/)"
    r"|[0-9]{13}| et al$|<[a-z]+ [a-z-]+="
)
_ABOUT_A_BOOK = re.compile(
    r"(?i)^(?:book |buch|front )?(?:(?:cover|image|photo|picture)(?: image| art)?(?: of| for|:)"
    r"|(?:review|rezension|besprechung|tipp|reseña|recensione|recensie|recenzja|critique) ?:) "
)
BY_AUTHOR = re.compile(r" (?:by|von|par|door) [A-ZÀ-Þ]\S* [A-ZÀ-Þ].*")
_FOOTNOTE = re.compile(r"(?:\[(?:\d{1,3}|[A-Z](?:/OL)?)\])+$")  # Or the kind of work, in a Chinese citation.
_FORMAT = re.compile(
    r"[(\[,:|–—\s-](?:"  # One class first, so that the search can skip to it.
    rf"(?<=[(\[])[^()\[\]]{{0,20}}?\b(?:{FORMATS})\b[^()\[\]]{{0,30}}[)\]]|(?<=\[)[^\[\]]*\]$"
    rf"|(?<=[,:|–—-])\s(?:{FORMATS})\b|(?<=\s)(?:{FORMATS})\s[–—-]\s)"
)
_FORMAT_WORD = re.compile(FORMATS)
_FORMAT_AFTER_MARK = re.compile(rf"[(\[,:|–—-](?:[\w -]{{0,20}}? )?(?:{FORMATS})")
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
# An index name goes on after its commas, as in "Hexane, 2,2,5-trimethyl-" and "Oleic acid, zinc salt".
_INDEX_NAME = re.compile(
    r"[^;|%]*?, [^;|%]*(?:[a-z)\]]-(?=,|$| \()|\b(?:bis|tris)\([^\s,]*"
    r"|[0-9][a-z,'′]*-(?:[(\[]|[a-z]*?(?:yl|oxy|amino|oro|omo|iodo|nitro|oxo))[^\s,]*"
    r"|(?:salt|ester|ether|hydrate|chloride|sulfate|oxide|oxime|polymer|deriv)s?\b)",
    re.IGNORECASE,
)
_CHEMICAL_TAIL = re.compile(
    rf"(?:(?<!\b[NO\d]),\s|,\s(?!\w['′]?[,-])|;|\s[–—|-]\s|"
    # Brackets that the name goes on after hold a part of it.
    rf"(?<!poly)(?<!\bbis)(?<!\btris)(?<!\bdi)\s[(\[]"
    rf"(?![IVX]+\)|(?-i:\S+[)\]](?:-|[a-z]| [a-z]+(?:ate|ide|ne)\b)))|"
    rf"\s?[≥>~]|\s(?:min\.?|ca\.)\s?\d|\s\d[\d.,/ -]*+\s?"
    rf"(?:%|°|(?:[kmµμ]?[glmn]|lbs?|oz|gal\w*|be|lit\w+)\b)"
    rf"|\s\d+ ?x ?\d|（(?![IVXⅠ-Ⅷ]+）)[^（）]*）$"
    rf"|\s(?:{GRADES}|(?-i:AR|PA|LR|GR)|m?sds|(?:material )?safety data|suppliers?|manufacturers?)(?!\w)).*",
    re.IGNORECASE,
)
_GRADE_FIRST = re.compile(rf"(?i), (?:{GRADES})(?!\w)")
_CHEMICAL_HEAD = re.compile(
    rf"^(?:(?!reagent (?!grade))(?:{GRADES}|glacial|buy|[\d.,]+\s?%"
    r"|(?:high|top|best|good|low) (?:purity|quality|price)|hot s[ae]l\w+"
    r"|(?:factory|manufacturers?)(?: supply| price| direct)?|wholesale|bulk)\s+)+",
    re.IGNORECASE,
)


def name_between(before: str, words: str, after: str, thing: str) -> str:
    """The words, with what belongs to them of the punctuation on each side, and without what does not."""
    name = plain_text(words.translate(_MARKS))
    if _NO_NAME.search(name):
        return ""
    before, after = plain_text(before.translate(_MARKS)), after.translate(_MARKS)
    if before and (mark := _BELONGS_BEFORE.search(before)):
        name = mark[0] + name
    if thing == "chemical" and ", " in name and after[:2].rstrip(" ,") == "-":
        name += "-"  # It ends an index name.
    elif after:
        name += _BELONGS_AFTER.match(after)[0]  # type: ignore[index]
    if before or after:
        name = _with_partners(before, name, after)
    return _own_name(_FOOTNOTE.sub("", name) if name.endswith("]") else name, thing).strip(" ,;:|–—-")


def _with_partners(before: str, name: str, after: str) -> str:
    """Close the brackets and quotes that the name opens, and open those that it closes."""
    for opening, closing in _PAIRS.items():
        if opening not in name and closing not in name:
            continue
        opened = name.count(opening) % 2 if opening == closing else name.count(opening) - name.count(closing)
        if opened > 0 and closing in after[:4] and (opening != closing or not before.endswith(opening)):
            name += after[: after.index(closing) + 1].lstrip("?!%+™®") if after[0] != closing else closing
        elif opened and before.endswith(opening):
            name = opening + name
    return name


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
    return BY_AUTHOR.sub("", name[: tail.start()].rstrip())


def _chemical_name(name: str) -> str:
    name = _CHEMICAL_HEAD.sub("", name)
    tail = _CHEMICAL_TAIL.search(name)
    # Only a comma that follows the bare name can open an index name.
    may_go_on = tail and tail[0].startswith(",") and not _GRADE_FIRST.match(tail[0])
    if may_go_on and (whole := _INDEX_NAME.match(name)):
        tail = _CHEMICAL_TAIL.search(name, whole.end())
    return name[: tail.start() if tail else None].rstrip(".")


def _own_name(name: str, thing: str) -> str:
    if thing == "chemical":
        return _chemical_name(name)
    if thing == "product":
        return _SALES_TALK.sub("", name)
    if thing == "book":
        if about := _ABOUT_A_BOOK.match(name):
            name = BY_AUTHOR.sub("", name[about.end() :])
        if (" / " in name or " : " in name) and (statement := _CATALOGUE_TAIL.search(name)):
            name = name[: statement.start()]
        return _without_format(name)
    return name
