"""A link's text, tooltip or picture often names what it leads to."""

import html
import re
from collections.abc import Callable

from ibex.entities.find.sighting import Sighting, Stated
from ibex.entities.memory import remembered
from ibex.entities.words import FILLER, names_a_format
from ibex.web import letters

_CONTENT = re.compile(
    rb"([^<]*+(?:<(?!/?[aA][\s>])[^<]*+){0,40}+)(?P<sentence_goes_on></a> (?!by |von |par )[a-z])?"
)
_ALT = re.compile(r"""alt=(?<=\salt=)(?:"([^"]++)"|'([^']++)')""")
_TAG_IN_A_WORD = re.compile(r"</?(?:su[bp]|wbr|[ib]|em|mark)\b[^<>]*+>")
_OTHER_TAG = re.compile(r"<[^<>]++>")
# Up to the link's own angle bracket.
_MID_SENTENCE = re.compile(rb" <(?<=[a-z,] <)(?:(?:i|em|b|strong|u|span)\b[^<>]*><)*\Z")
_BLOCK_END = re.compile(r"</(?:div|h[1-6]|p)>")
_TITLE_WITHIN = re.compile(r"""<span class=["']?[\w -]*?(?<!sub)title["']?>([^<]++)</span>""")
_ABOUT_THE_LINK = re.compile(
    r"(?i)(?:(?:book |front |buch)?cover(?: image| art)?(?: of| for| von| zu|:| -)"
    r"|(?:image|picture) (?:of|for)"
    r"|(?:view |see |more )?(?:details|info(?:rmation)?) (?:for|of|about|on|zu)|read more about|couverture de"
    r"|portada de|copertina di) "
)
_COVER = re.compile(r"(?i) (?:(?:book|front|-) cover|cover (?:image|art))$")
# A title just before a link, with no identifier in between: the link is to that book.
_OF_A_CARD = re.compile(
    rb"(?:</(?:h[2-6]|b|strong|cite|em|i)>|[tT]itle[\"' ]|[-_\"']name[\"'])(?:\D|\d{1,8}+(?!\d))*+\Z"
)
_SMALL_WORD = re.compile(r" [a-z]{2}")

_Name = tuple[str, tuple[str, ...], tuple[str, ...]]  # The text, its origin, and more evidence.


def name_from_link(
    sighting: Sighting, tag: re.Match[bytes], address: str, tooltip: str, is_of_site: Callable[[str], bool]
) -> None:
    """Fill in what the link says about the one identifier in its address."""
    thing, source, (start, end) = sighting.kind.thing, tag.string, tag.span()
    content, goes_on = _CONTENT.match(source, end, end + 4000).groups()  # type: ignore[union-attr]
    text, picture, is_card, edition = _inside(content)
    path = address.partition("?")[0]
    leads_to_it = sighting.spelling in path or "%" in path
    evidence: tuple[str, ...] = ("link_to_it",) if leads_to_it else ("link_about_it",)
    is_trusted = leads_to_it and thing != "person"
    sighting.wraps_card = is_card and is_trusted
    # A link to a shop or a library is as often called after that as after the book.
    if "//" in path[:8] and thing not in ("paper", "person") and not is_of_site(path[:80]):
        evidence, is_trusted = (*evidence, "outbound_link"), False
    if goes_on or _MID_SENTENCE.search(source, start - 39, start + 1):
        evidence += ("mid_sentence",)
    if edition and is_trusted and thing == "book" and not _OF_A_CARD.search(source, start - 400, start):
        sighting.edition = edition
    sighting.stated = stated = []
    for name in text, tooltip and _tooltip(tooltip), picture:
        if name and sighting.spelling not in name[0]:
            words, origin, more = name
            stated.append(Stated(words, origin + evidence + more))
            if (
                is_trusted
                and not words.endswith(("...", "…"))
                and (thing != "paper" or len(_SMALL_WORD.findall(words)) > 3)
            ):
                sighting.link_text = words
                return


@remembered
def _inside(markup: bytes) -> tuple[_Name | None, _Name | None, bool, str]:
    """A link's text and its picture's, whether it wraps several blocks, and the format that it names."""
    content, picture, is_card = markup.decode("utf-8", "replace"), None, False
    if "<" in content:
        if alt := _ALT.search(content):
            picture = _described(alt[1] or alt[2], "link_picture")
        if "</" in content:
            is_card = bool(_BLOCK_END.search(content))
            if not is_card and (title := _TITLE_WITHIN.search(content)):
                content = title[1]
        marked, content = content, "" if is_card else _OTHER_TAG.sub(" ", content).strip()
        if content and _TAG_IN_A_WORD.search(marked):
            content = _OTHER_TAG.sub(" ", _TAG_IN_A_WORD.sub("", marked))
    text = html.unescape(content.strip())
    if not text:
        return None, picture, is_card, ""
    name = (text, ("link_name", "link_text"), ()) if _says_something(text) else None
    return name, picture, is_card, text if names_a_format(text) else ""


@remembered
def _tooltip(text: str) -> _Name | None:
    return _described(text, "link_tooltip")


def _described(text: str, origin: str) -> _Name | None:
    """Without "Cover of" and the like."""
    text = html.unescape(text)
    head, tail = _ABOUT_THE_LINK.match(text), _COVER.search(text, len(text) - 12)
    if head or tail:
        text = text[head.end() if head else 0 : tail.start() if tail else None]
    more = ("link_described",) if head or tail else ()
    return (text, ("link_name", origin), more) if _says_something(text) else None


def _says_something(text: str) -> bool:
    return len(text) > 28 or (len(text) > 2 and letters(text) not in FILLER)
