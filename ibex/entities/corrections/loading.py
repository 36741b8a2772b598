"""The corrections that a run or a merge must keep."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ibex.engine.folder import JobFolder, Record
from ibex.engine.masking import PERSONAL_TYPES
from ibex.engine.store import Location, Store, storage_errors
from ibex.entities.corrections import FILE
from ibex.errors import IbexError

if TYPE_CHECKING:
    from ibex.entities.corrections.ledger import Ledger


@dataclass
class LedgerLoader:
    """The harvest's `Job.edits`."""

    types: Collection[str]
    merged_folders: Sequence[Location] = ()
    conflicts: list[str] = field(default_factory=list)

    def __call__(self, folder: JobFolder, record: Record | None) -> Ledger | None:
        sources = [JobFolder(Store.at(place), folder.job_name) for place in self.merged_folders]
        sources = [source for source in sources if has_corrections(source, source.read_record())]
        if not (has_corrections(folder, record) or sources):
            return None
        # Here, so that a harvest without corrections loads none of their code.
        from ibex.entities.corrections.ledger import Ledger, merged

        ledger, self.conflicts = merged(Ledger.of(folder), map(Ledger.of, sources))
        # A harvest without such a type promises to hold no address, or no ORCID.
        for personal in PERSONAL_TYPES.difference(self.types):
            ledger = ledger.without_type(personal)
        return ledger


def has_corrections(folder: JobFolder, record: Record | None) -> bool:
    with storage_errors(folder.out, "read"):
        exists = (folder.out / FILE).exists()
    if not exists and record and record.get("edits"):
        raise IbexError(
            f"{folder.out / FILE} is missing, and without it corrections would be lost and forgotten "
            "identifiers come back: restore it, or use another folder"
        )
    return exists
