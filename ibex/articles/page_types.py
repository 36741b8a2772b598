"""What kind of page it is: a linear model of its words, class names, markup and shape."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.measures import DIGIT, STOP, TAG_KINDS
from ibex.articles.declared import declares_article
from ibex.articles.reading import Reading
from ibex.errors import UsageError
from ibex.learning.bags import Bags, WordWeights, bags_of
from ibex.learning.forest import Floats

LEARNT = ("article", "forum", "product", "collection", "listing", "documentation", "service", "other")
PAGE_TYPES = (*LEARNT, "error")  # Labelled sets have no error pages, so their words tell them.
KIND_OF_TYPE = {"article": "article", "collection": "listing", "listing": "listing", "error": "error"}

_ERROR = re.compile(
    r"^\W*(?:40[0-4]|410|429|50[0-4])\W*(?:$|[-|–])|^\W*404\b|(?:error|fehler|erreur|erro|errore|ошибка"
    r"|http)\W{0,3}[45]\d\d\b|\b[45]\d\d\W{1,3}(?:error|fehler|forbidden|not |page|seite|bad |service"
    r"|unauth)|^\W*(?:server |database )?error\W*$|internal server error|service unavailable"
    r"|bad gateway|(?:page|file|article|post|content|^)\s?(?:was )?not found\W*(?:$|[-|–])"
    r"|nothing found|access denied|page (?:you .{0,25})?(?:can.?t|cannot|could ?n.t|does ?n.t|is ?n.t"
    r"|no longer) (?:be found|exist|avail)|(?:can.?t|couldn.t|cannot) find (?:that|the|this) page"
    r"|something went wrong\W*$|just a moment\W*$|attention required|are you a robot|under maintenance"
    r"|seite (?:\w+ ){0,2}nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|nie znaleziono|страница не найдена|sayfa bulunamadı"
    r"|页面.{0,2}不存在|找不到[网網页頁]|页面未找到|見つかりません|찾을 수 없"
    r"|الصفحة غير موجودة|(?:पेज|पृष्ठ) नहीं मिला|ไม่พบหน้า|không tìm thấy trang|halaman tidak ditemukan",
    re.IGNORECASE,
)
_PRICE = re.compile("[$€£¥₹₽]")
_LABEL, _PARAGRAPH = 40, 150  # Sizes are in Latin characters or their like.
_SHORTEST_ARTICLE, _SHORTEST_PAGE, _LONGEST_ERROR = 50, 200, 500
_MOST_TEXTS, _OPENING = 2000, 12  # Blocks.


class Fields(NamedTuple):
    """The texts whose words the model reads."""

    folders: str  # Of the address.
    markup: str
    names: str  # Of classes and the like.
    title: str
    labels: str  # The short blocks: buttons, headings and captions.
    opening: str  # Those below the headline, where a byline or a price stands.


class Profile(NamedTuple):
    fields: Fields
    shape: Floats

    def words(self) -> Bags:
        return bags_of(self.fields).as_fields()


@dataclass(frozen=True)
class TypeModel:
    words: WordWeights
    shape: Floats  # [feature, type]

    def chances(self, profile: Profile) -> NDArray[np.float64]:
        """Of each of the LEARNT types."""
        if self.shape.shape != (len(profile.shape), len(LEARNT)):
            raise UsageError("the model is damaged: its page types have other features")
        words = profile.words()
        scores = words.shares() @ self.words.of(words) + profile.shape @ self.shape
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()


def profile_of(reading: Reading) -> Profile:
    declared, page = reading.declared, reading.measures
    host, _, path = declared.url.partition("//")[2].partition("/")
    folders = [*host.split(".")[:-2], *(each for each in re.split("[/?]", path) if each.count("-") < 2)]
    markup = [*declared.types, *declared.meta, *declared.in_meta("og:type", "generator")]
    is_label = (page.size < _LABEL) & ~reading.evidence.foreign
    places, top = is_label.nonzero()[0][:_MOST_TEXTS].tolist(), reading.headline or 0
    labels = " ".join([page.texts[place] for place in places])
    opening = " ".join([page.texts[place] for place in places if top < place <= top + _OPENING])
    names = " ".join({name for _, name in reading.layout.names})
    title = " ".join([declared.title, *declared.in_meta("description")])
    fields = Fields(" ".join(folders), " ".join(markup), names, title, labels, opening)
    return Profile(fields, _shape(reading, path.partition("?")[0].strip("/"), fields))


def _shape(reading: Reading, path: str, fields: Fields) -> Floats:
    page, evidence = reading.measures, reading.evidence
    own = ~evidence.foreign
    size, is_hinted, is_long = page.size * own, evidence.hints >= 0, (page.size > _PARAGRAPH) & own
    total = size.sum() + 1
    headline = 0 if reading.headline is None else page.size[reading.headline]
    linked = (page.linked > 0.8) & own
    below = slice((reading.headline or 0) + 1, (reading.headline or 0) + 1 + _OPENING)
    counts: list[Any] = [
        1,
        # What follows the headline: prose, or links and prices that repeat.
        *(size[below].sum(), is_long[below].sum(), linked[below].sum(), len(_PRICE.findall(fields.opening))),
        evidence.style_count[below][linked[below]].max(initial=0),
        (page.last_kind[below] == STOP).sum(),
        *(page.count, total, evidence.total_prose, page.size.max(), headline, len(reading.declared.title)),
        *(reading.layout.images, np.count_nonzero(page.linked), len(_PRICE.findall(fields.labels))),
        *(len(path), path.count("/"), path.rpartition("/")[2].count("-"), bool(reading.declared.url)),
        *map(np.count_nonzero, (is_long, linked & page.is_heading, linked & (page.size > _LABEL / 2))),
        np.count_nonzero(np.bincount(page.groups[0][is_long])),
        np.count_nonzero(np.bincount(evidence.style[is_long])),
        20 * (page.linked @ size) / total,
        100 * (page.kind_counts[DIGIT] @ own) / total,
        # An article's prose stands in one box, and that of a thread or a listing in many.
        *(10 * np.bincount(groups, evidence.prose).max() for groups in (evidence.style, *page.groups[:2])),
    ]
    by_tag = np.bincount(page.kind, size, TAG_KINDS) * (20 / total), np.bincount(page.kind, own, TAG_KINDS)
    by_hint = (
        is_hinted.astype(np.float32) @ np.array([page.size * (10 / page.size.sum()), np.ones(page.count)]).T
    )
    return np.log1p(np.concatenate([counts, *by_tag, by_hint], axis=None, dtype=np.float32))


def page_type_of(reading: Reading, chances: NDArray, body: list[int]) -> str:
    """The likeliest type, unless the page has too little content to be of any."""
    declared, page = reading.declared, reading.measures
    size = (page.size * (1 - page.linked))[body].sum()
    likeliest = LEARNT[chances.argmax()]
    # Many sites call all their pages articles in `og:type`, their error pages too.
    is_post = bool(declared.articles) or "article:published_time" in declared.meta
    # An error page may suggest other pages, but has no story of its own.
    if size < (_SHORTEST_PAGE if is_post else _LONGEST_ERROR) or likeliest == "listing":
        top = reading.headline or (body[0] if body else 0)
        # Under a headline such as "Oops!", the first lines say what happened.
        lines = page.texts[top : top + (3 if size < _LONGEST_ERROR and not is_post else 1)]
        worded = [line for line in lines[1:] if line == "404" or not line.isdecimal()]  # No count of likes.
        if any(_ERROR.search(text[:_LONGEST_ERROR]) for text in (declared.title, *lines[:1], *worded)):
            return "error"
    needs_prose = likeliest in ("article", "documentation", "service")
    shortest = _SHORTEST_ARTICLE if is_post or declares_article(reading.document) else _SHORTEST_PAGE
    return "other" if needs_prose and size < shortest else likeliest
