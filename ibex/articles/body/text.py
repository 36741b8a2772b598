"""Content as plain text."""

from ibex.articles.body.measures import Measures
from ibex.articles.body.passages import Passage, cell_joint

_ITEMS = ("li", "dt", "dd")
_MOST_WRAPPERS = 3


def as_text(page: Measures, passages: list[Passage]) -> str:
    """Blank lines between paragraphs, line breaks between items, rows and lines, and tabs between cells."""
    pieces, texts, previous_item = list[str](), page.texts, 0
    for box, lines, cells in passages:
        item = box if cells else _item_of(page, box)
        pieces.append("\n" if item and previous_item and item != previous_item else "\n\n")
        if cells:
            row = [""] * (max(cells) + 1)
            for column, blocks in cells.items():
                joint = cell_joint(page, blocks) if len(blocks) > 1 else ""
                row[column] = joint.join(map(texts.__getitem__, blocks))
            pieces.append("\t".join(row))
        else:
            pieces.append("\n".join(map(texts.__getitem__, lines)))
        previous_item = item
    return "".join(pieces[1:]).rstrip()


def _item_of(page: Measures, box: int) -> int:
    """The list item that the box is, or that wraps it closely; or else 0."""
    for _ in range(_MOST_WRAPPERS):
        parent, tag, _, _ = page.layout.boxes[box]
        if tag in _ITEMS:
            return box
        box = parent
    return 0
