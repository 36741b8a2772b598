"""The names in a byline, without its labels, dates and job titles."""

import re

from ibex.articles.fields.people import looks_of
from ibex.web.dates import days_in
from ibex.web.people import clean_person


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = _words(
    """written posted published words story text texte texto article reported reporting created
    submitted authored geschrieben verfasst veröffentlicht erstellt artikel beitrag ecrit écrit publié
    rédigé posté escrito publicado postado scritto pubblicato geschreven skrevet skriven"""
)
_BY = _words("by von par por door przez oleh โดย מאת كتب كتبت بقلم")
_BY_AT_START = _words("di de av af da του της")  # Too common to count anywhere else.
_NOUNS = _words(
    """author authors author(s) contributor contributors autor autorin autoren autorinnen autora autores
    autore autorka auteur auteur(s) autor(en) auteure auteurs autrice
    writer text texte texto tekst words interview автор
    текст yazar penulis लेखक লেখক نویسنده الكاتب szerző írta kirjoittaja forfatter författare
    автори συντάκτης ผู้เขียน"""
)
_LABELS = _BY | _NOUNS
_OPENERS = _VERBS | _LABELS | _words("about eingestellt gepostet vom more from posts view all with mit")
_UNSPACED_LABEL = re.compile(
    r"(?:作者|记者|記者|撰文|著者|執筆者?|筆者|작성자|[Tt]ác giả)\s*[:：/／]?|[文글]\s*[:：/／|]"
)
_KOREAN_BYLINE = re.compile(
    r"(?<![가-힣])[가-힣]{2,4} (?:기자|특파원)(?![가-힣])"
)  # The label follows the name.
_OTHER_ROLE = re.compile(
    "review|edit|check|photo|foto|image|illustr|power|design|sponsor|translat|übersetz|bild|theme|present|verif"
    "|approv|host|develop|picture"
)
_JOBS = _words(
    """senior chief contributing associate managing executive freelance guest special lead head deputy
    former certified registered editor editors writer writers reporter reporters correspondent columnist
    contributor journalist producer director manager founder cofounder co-founder president officer
    analyst specialist expert engineer consultant strategist scientist researcher marketer coordinator
    ceo cto cmo vp redakteur redakteurin chefredakteur chefredakteurin korrespondent korrespondentin
    journaliste rédacteur rédactrice periodista corresponsal repórter jornalista giornalista
    корреспондент 기자 특파원 记者 記者 editor-in-chief"""
)
# Part of a job title, when one follows.
_BEATS = _words(
    """staff science political politics sports sport business health news technology tech economics education
    foreign features content marketing digital travel food opinion environment climate national product"""
)
# Words of buttons, menus and headings, which are as often capitalised as names are.
_NOT_IN_NAMES = _words(
    """subscribe share print email e-mail twitter facebook linkedin instagram pinterest whatsapp website
    profile bio read reading related home log login sign search menu skip contents table privacy policy
    terms get started now free save follow comments comment reply next previous back top best how what
    why your our my us this categories category tags tag updated min minutes view views contact download
    learn click here no edited release join current show close menü links teilen drucken startseite
    anmelden abonnieren zurück kommentare weiterlesen partager accueil compartir inicio"""
)
_ALSO_SURNAMES = _words("best read min back free how no top close")
_NO_NAME = re.compile(
    r"(?:\w*admin|\w+[-. ]admin|admin[-_ ]\w+|administra[dt]\w+|webmaster|root|user|authors?|autor|auteur"
    r"|anonym\w*|unknown|super user|none|null|undefined|default|staff|team|name|by|the|in|n/?a|админ\w*"
    r"|管理员|管理者|佚名|inc|llc|ltd)[-_ ]?\d*"
)
# What follows one of these is no longer a name.
_END = re.compile(
    r"[|•·●(\[»›—｜（【]|: | [-–@#\d]|/ | (?:on|in|at|for|am|um|em|il|op|für|pour|para|is|ist|est|has|was"
    r"|from)\b(?!['’-])| (?:le|el) (?![A-Z])|\.(?<=[a-z]{3}\.)(?<!Prof\.) | (?i:last updated|updated"
    r"|published|posted|(?:medically )?reviewed|edited|fact.checked|follow|share|aktualisiert"
    r"|veröffentlicht|publié|mis à jour|actualizado|photos?|fotos?|comments?|(?:mon|tues|wednes|thurs"
    r"|fri|satur|sun)day,)(?!\w)"
)
_DATELINE = re.compile(
    r" in(?: [A-Z][\w.-]+){1,3}(?=(?:,| and) \S+ \S+ in [A-Z])"
)  # "A in Paris and B in Rome"
_AND = re.compile(r"[;、，&/]| (?i:and|und|et|with|mit|и|och|og) | (?:y|e|en|i) (?=\S+ \S)")
_ADDRESS = re.compile(r"\S+@\S+|https?://\S+|www\.\S+")
_FOOTNOTE_MARKS = re.compile("[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ†‡]")
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|I{2,3}")
_MAX_WORDS = 6
MAX_BYLINE = 300


def labelled(text: str) -> list[tuple[str, str]]:
    """What follows each "By" or "Author:" in a line, and the sort of label: "label" if it opens the line."""
    if not text.isascii():
        if unspaced := _UNSPACED_LABEL.search(text):
            return [(text[unspaced.end() :].strip(), "late label" if unspaced.start() else "label")]
        if ("기자" in text or "특파원" in text) and (korean := _KOREAN_BYLINE.findall(text)):
            return [(" & ".join(korean), "label")]
    lower = text.lower().replace(":", " : ").split()
    if _LABELS.isdisjoint(lower) and _BY_AT_START.isdisjoint(lower[:2]):
        return []
    found, words = [], text.replace(":", " : ").split()
    for place, word in enumerate(lower):
        before, end = lower[max(place - 1, 0)] if place else "", place + 1
        if (
            word in _NOUNS
            and lower[end : end + 1] in (["&"], ["und"], ["and"])
            and ":" in lower[end : end + 3]
        ):
            end += 2  # "Text and photos:"
        colon = lower[end : end + 1] == [":"]
        if word in _BY or (word in _BY_AT_START and (not place or before in _VERBS)):
            sort = "label" if not place or before in _VERBS else "late label"
        elif word in _NOUNS and (
            colon or (not place and len(words) < 5) or lower[:place] == ["about", "the"]
        ):
            sort = "late label" if place > 2 else "label"
        else:
            continue
        rest = " ".join(words[end + colon :]).replace(" :", ":")
        found.append((rest, "other role" if _OTHER_ROLE.search(before) else sort))
    return found[:3]


def names_in(byline: str) -> list[str]:
    """People, teams and pen names. "By Ann Lee and Bo Ek, Staff Writers | 3 May" gives the two people."""
    text = byline[:MAX_BYLINE].replace("\xad", "")
    text = text if text.isascii() else _FOOTNOTE_MARKS.sub("", text)
    if "@" in text or "/" in text or "www." in text:
        text = _ADDRESS.sub("|", text)
    if not text.isascii() and (unspaced := _UNSPACED_LABEL.match(text)):
        text = text[unspaced.end() :]
    words = text.replace(":", ": ").split()
    while words and (words[0].lower().strip(":|•·-–—/") in _OPENERS or not any(map(str.isalnum, words[0]))):
        del words[0]
    text = " ".join(words).lstrip("@")
    for day in days_in(text):
        text = text[: day.start]
    if " in " in text:
        text = _DATELINE.sub("", text)
    if end := _END.search(text):
        text = text[: end.start()]
    names: list[str] = []
    groups = _AND.split(text)
    for number, group in enumerate(groups, start=1):
        parts = [part for part in map(str.strip, group.split(",")) if part]
        if len(parts) == 2 and _is_inverted(*parts):
            parts = [f"{parts[1]} {parts[0]}"]
        for place, part in enumerate(parts):
            if place and names and _SUFFIX.fullmatch(part):
                names[-1] += f" {part}"
            elif place and not _goes_on(part, in_series=number < len(groups) or len(parts) > 2):
                continue  # A job, a degree or a town.
            elif name := _clean(part):
                names.append(name)
    return names


def _goes_on(part: str, in_series: bool) -> bool:
    """Whether what follows a comma is one more author."""
    name = clean_person(part) if _JOBS.isdisjoint(part.lower().split()) else None
    if not name or (looks_of(name).not_name and not looks_of(name).given_first):
        return False
    return in_series or looks_of(name).given_first or looks_of(name).given_last or not name.isascii()


def _is_inverted(family: str, given: str) -> bool:
    short = " " not in family and (" " not in given or given.endswith("."))
    return short and given[0].isupper() and not given.isupper() and given.lower() not in _JOBS


def _clean(text: str) -> str | None:
    words, lower = text.split(), text.lower().split()
    if not _JOBS.isdisjoint(lower):
        jobs = [place for place, word in enumerate(lower) if word in _JOBS or word in _BEATS]
        before, after = " ".join(words[: jobs[0]]), " ".join(words[jobs[-1] + 1 :])
        # One word beside a job is its subject, as in "Science Editor".
        return clean_person(before) or (None if after.startswith("of ") else clean_person(after))
    is_surname = len(words) == 2 and lower[1] in _ALSO_SURNAMES and looks_of(words[0]).given_first
    if len(words) > _MAX_WORDS or not (is_surname or _NOT_IN_NAMES.isdisjoint(lower)):
        return None
    # A digit after a full name points to a footnote.
    name = clean_person(text.rstrip("0123456789")) or text.strip(" .,:;*\"'“”-–")
    if not 2 <= len(name) <= 60 or _NO_NAME.fullmatch(name.lower()) or not set(name).isdisjoint("{}<>?!=%"):
        return None
    return name if any(map(str.isalpha, name[:2])) else None
