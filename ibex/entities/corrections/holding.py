"""Opens a harvest for a change."""

from collections.abc import Iterator
from contextlib import contextmanager

from ibex.engine.edits.editing import Editor, editing
from ibex.entities.corrections.ledger import Ledger
from ibex.entities.corrections.loading import has_corrections
from ibex.entities.stored import StoredHarvest, stored_harvest
from ibex.userfiles import FilePath


@contextmanager
def holding(folder: FilePath) -> Iterator[tuple[Editor, Ledger, StoredHarvest]]:
    with editing(folder, "harvest") as editor:
        ledger = Ledger.of(editor.folder)
        if has_corrections(editor.folder, editor.record) and editor.record.get("edits") != ledger.digest:
            editor.apply(ledger)  # What a kill has left undone.
        with stored_harvest(folder) as harvest:
            yield editor, ledger, harvest
