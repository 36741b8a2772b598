"""A page's type and its main content."""

from numpy.typing import NDArray

from ibex.articles.body.choice import article_blocks, other_blocks
from ibex.articles.body.markdown import as_markdown
from ibex.articles.body.measures import CELL, Measures
from ibex.articles.body.passages import passages_of
from ibex.articles.body.text import as_text
from ibex.articles.layout import lay_out
from ibex.articles.models import Models
from ibex.articles.page_types import KIND_OF_TYPE, LEARNT, page_type_of, profile_of
from ibex.articles.reading import Located, Reading
from ibex.web.links import absolute_url
from ibex.web.model import Document
from ibex.web.model.embedded import embedded_html

# The model for other pages reads articles nearly as well, and the reverse is far from true.
_SURE_ARTICLE = 0.9
_STUB, _MENU_ENTRY = 600, 20  # Characters.


class Content:
    def __init__(self, reading: Reading, models: Models) -> None:
        types = models.page_types.chances(profile_of(reading))
        self.article_chance = float(types[0])
        self.located, blocks = _locate(reading, models, types)
        self.page_type = page_type_of(reading, types, blocks)
        if models.other_pages is None and KIND_OF_TYPE.get(self.page_type) != "listing":
            self.article_chance = 1  # Such models were fitted to read any page as an article.
        self._measures = reading.measures
        if (size := reading.measures.size[blocks].sum()) < _STUB and (
            html := embedded_html(reading.document)
        ):
            embedded = Measures(lay_out(Document(html.encode(errors="replace"))))
            if embedded.size.sum() > max(3 * size, _STUB / 2):
                self._measures, blocks = embedded, list(range(embedded.count))
                if self.page_type in ("other", "error") or reading.declared.articles:
                    self.page_type, self.article_chance = "article", 1
        self._passages = passages_of(self._measures, blocks)

    def text(self) -> str:
        return as_text(self._measures, self._passages)

    def markdown(self) -> str:
        reading = self.located.reading
        url = reading.declared.url
        return as_markdown(
            self._measures, self._passages, absolute_url(reading.document.base_address, url) or url
        )


def _locate(reading: Reading, models: Models, types: NDArray) -> tuple[Located, list[int]]:
    other = models.other_pages
    if other is None or types[0] >= _SURE_ARTICLE:
        located = Located(reading, models.body.chances(reading.evidence.table))
        return located, article_blocks(located)
    located = Located(reading, other.chances(reading, types))
    likeliest, page = LEARNT[types.argmax()], reading.measures
    # A reference says the same of many functions.
    blocks = other_blocks(located, may_repeat=likeliest == "documentation")
    if likeliest == "article":  # Its headline and stray menu entries are no content.
        is_cell = (page.kind == CELL) & (page.span[page.box] == 1)
        is_entry = (page.linked > 0.9) & (page.size < _MENU_ENTRY) & ~is_cell
        blocks = [block for block in blocks if block != reading.headline and not is_entry[block]]
    return located, blocks
