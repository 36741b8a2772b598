"""People's names as pages print them."""

import re
from functools import lru_cache

from ibex.web.text import squeeze

_HONORIFIC = (
    r"prof(?:essor(?:in|a)?|esseure?|essa|esora?|a)?|dr(?:a|s|in|es)?|doctor|dott(?:ssa|oressa|ore)?|mrs?"
    r"|ms|mx|miss"
    r"|sir|dame|rev(?:erend|d)?|herrn?|frau|mme|mlle|monsieur|madame|sra?|srta|sig(?:ra)?|mag|ing|dipl|univ"
    r"|apl|cllr|pastor|rabbi|pfr(?:n|in)?|pfarrer(?:in)?"
    r"|priv|doz|assoc|asst|mgr|hab|inż|rndr|mudr|phdr|judr|pd|проф|д-р"
)
_FIELD = (
    r"med|dent|vet|rer|nat|pol|soc|oec|phil|jur|iur|habil|techn|theol|sc|ir|doc|em|h\.\s?c|inf(?:orm)?|kfm"
    r"|psych|ssa"
)
_BEFORE = re.compile(
    rf"^(?:(?:{_HONORIFIC})(?:\.[\s-]*|[\s-]+)|(?:{_FIELD})\.[\s-]*|(?:associate|assistant)\s+(?=prof))+",
    re.I,
)
_AFTER = re.compile(
    r"(?:[,\s]+\(?(?:Ph\.?\s?D|M\.?D|[MB]\.?\s?Sc|M\.?B\.?A|[MB]\.A|MPH|RN|Esq|LL\.?[MB]|CPA|DDS|[OMC]BE"
    r"|FRS|CSc|DPhil)\.?\)?"
    r"|,\s*[A-Z]{2,5}| (?:기자|특파원|교수|記者|记者|教授))+$"
)
_PARTICLES = frozenset(
    "van von vom der den de del della di da das do dos du la le el al bin ibn ten ter zu y e af of ap".split()  # noqa: SIM905
)
_WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f\u0900-\u0dff]*)+(?:(?:['’-]|\.-|\.(?![a-z]))[^\W\d_]+)*\.?")
_EAST_ASIAN = re.compile(
    r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]{1,3} ?[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]{1,3}"
)


@lru_cache(maxsize=128)  # Neighbouring addresses ask about the same lines.
def clean_person(text: str) -> str | None:
    """The name without titles or degrees, given name first. None if the text is not shaped like a name."""
    if len(text) > 100:
        return None
    name = _AFTER.sub("", _BEFORE.sub("", squeeze(text).strip(" ,;:*†|–-")))
    family, comma, given = name.partition(",")
    if comma:
        given = _BEFORE.sub("", given.strip())
        if re.fullmatch(r"(?:Jr|Sr)\.?|I{2,3}", given):
            name = f"{family} {given}"
        elif sum(word not in _PARTICLES for word in family.lower().split()) == 1 or " " not in given:
            name = f"{given} {family}"
    words = name.split()
    if _EAST_ASIAN.fullmatch(name):
        return name
    if (
        not 2 <= len(words) <= 6
        or words[0] in _PARTICLES
        or words[-1] in _PARTICLES
        or not all(map(_WORD.fullmatch, words))
    ):
        return None
    if any(word[0].islower() and word not in _PARTICLES and word[1:].islower() for word in words):
        return None
    return name.removesuffix(".") if len(words[-1]) > 3 else name
