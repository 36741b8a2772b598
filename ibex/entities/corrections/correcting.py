"""`correct`: give identifiers the user's names, for good, or withdraw them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ibex.engine.reporting.progress import counted
from ibex.entities.corrections.holding import holding
from ibex.entities.corrections.ledger import Correction
from ibex.entities.gold import listed, read_gold
from ibex.entities.summary import shown_id
from ibex.errors import UsageError
from ibex.support.display import printable
from ibex.userfiles import FilePath
from ibex.web.text import squeeze


@dataclass(frozen=True)
class CorrectionSummary:
    changed: int
    confirmed: int  # They had the name already.
    removed: int  # Marked as wrong, with no other name given.
    waiting: int  # Not in the harvest. They get their names if a rerun or a merge finds them.
    notes: list[str]  # On the rows that were left out.
    exit_code: int = 0

    def warnings(self) -> list[str]:
        return self.notes

    def __str__(self) -> str:
        lines = [
            f"{counted(self.changed, 'name')} changed, {self.confirmed:,} confirmed, {self.removed:,} removed"
        ]
        if self.waiting:
            lines.append(f"{self.waiting:,} kept for identifiers that the harvest has not found yet")
        return "\n".join(lines)


def correct(folder: FilePath, file: FilePath) -> CorrectionSummary:
    """Set the names that a table gives (columns id and name, and perhaps type), or a labelled `sample`.

    They hold through every rerun and merge. A later correction replaces an earlier one.
    """
    with holding(folder) as (editor, ledger, harvest):
        gold, time = read_gold(file, harvest), _now()
        given = {
            key: Correction(squeeze(names[0]) if names else None, time) for key, names in gold.names.items()
        }
        allowed = replace(ledger, entries=given).without_forgotten().names
        notes = gold.notes(file)
        if refused := [key for key in given if allowed.get(key) != given[key]]:
            lines = sorted(line for key in refused for line in gold.lines[key])
            notes.append(f"{file}, {listed(lines)}: left out, as the identifier or the name was forgotten")
        for key in refused:
            del given[key]
        notes += [
            f"{file}, {listed(gold.lines[key])}: several names for one identifier, so the first holds"
            for key in given
            if len(gold.lines[key]) > 1 and len(set(gold.names[key])) > 1
        ]
        before = {key: rows[0]["name"] for key, rows in harvest.rows_of("entities", given).items()}
        if given:
            editor.apply(replace(ledger, entries={**ledger.entries, **given}))
    pairs = [(old, given[key].name) for key, old in before.items()]
    return CorrectionSummary(
        changed=sum(new is not None and new != old for old, new in pairs),
        confirmed=sum(new == old for old, new in pairs),
        removed=sum(new is None and old is not None for old, new in pairs),
        waiting=len(given) - len(before),
        notes=notes,
    )


def withdraw(folder: FilePath, ids: str | Iterable[str]) -> int:
    """Give identifiers the harvest's own names again. Returns how many corrections were withdrawn."""
    texts = [printable(text).strip() for text in ([ids] if isinstance(ids, str) else ids)]
    with holding(folder) as (editor, ledger, harvest):
        keys = set()
        for text in texts:
            readings = [*((kind, text) for kind in harvest.types), *harvest.readings(text)]
            if not (key := next(filter(ledger.entries.__contains__, readings), None)):
                raise UsageError(f"{shown_id(text)!r} has no correction in {folder}, so none was withdrawn")
            keys.add(key)
        chosen = {
            key: (row["name"], row["confidence"])
            for key, rows in harvest.rows_of("candidates", keys).items()
            for row in rows
            if row["verdict"] == "chosen"
        }
        entries = {**ledger.entries, **dict.fromkeys(keys, Correction(None, _now(), is_withdrawn=True))}
        editor.apply(replace(ledger, entries=entries, restored=dict.fromkeys(keys, (None, None)) | chosen))
    return len(keys & ledger.names.keys())


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
