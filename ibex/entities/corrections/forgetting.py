"""`forget`: take identifiers and their names out of a harvest, for good."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ibex.engine import status
from ibex.engine.edits.editing import Editor
from ibex.engine.edits.erasing import erase_work
from ibex.engine.reporting.progress import counted
from ibex.engine.resume.journal import Journal
from ibex.entities.corrections.forgotten import Forgotten
from ibex.entities.corrections.holding import holding
from ibex.entities.corrections.ledger import Ledger
from ibex.entities.corrections.phrases import words_of
from ibex.entities.corrections.traces import Traces
from ibex.entities.stored import Key, StoredHarvest, stored_harvest
from ibex.entities.summary import shown_id
from ibex.errors import UsageError
from ibex.support.display import printable
from ibex.userfiles import FilePath


@dataclass(frozen=True)
class ForgetSummary:
    identifiers: int
    rows: dict[str, int]  # Removed from each table.
    notes: list[str]
    cards: int | None = None  # Removed from the index, if one was given.
    exit_code: int = 0

    def warnings(self) -> list[str]:
        return self.notes

    def __str__(self) -> str:
        lines = [f"Forgot {counted(self.identifiers, 'identifier')}"]
        lines += [f"{table}: {counted(count, 'row')} removed" for table, count in self.rows.items()]
        return "\n".join(
            lines + ([] if self.cards is None else [f"index: {counted(self.cards, 'card')} removed"])
        )


def forget_in_harvest(
    folder: FilePath, ids: Iterable[str], names: Iterable[str]
) -> tuple[ForgetSummary, Forgotten]:
    texts = [printable(text).strip() for text in ids]
    if not texts:
        raise UsageError("give at least one identifier to forget")
    with holding(folder) as (editor, ledger, harvest):
        keys = _keys(texts, harvest)
        found, before = harvest.rows_of("entities", keys.values()), editor.record["rows"]
        traces = _traces(keys, names, harvest, ledger)
        notes = _on_absent([key for key in dict.fromkeys(keys.values()) if key not in found], ledger)
        if ledger.forgotten:  # A merge that was killed may have left older rows.
            erase_work(editor.folder, ledger.forgotten)
        forgotten = ledger.forgotten.extended(keys.values(), traces)
        others_nameless = harvest.count_nameless() - sum(rows[0]["name"] is None for rows in found.values())
        editor.apply(replace(ledger, forgotten=forgotten).without_forgotten())
        with stored_harvest(folder) as changed:
            namesakes = changed.count_nameless() - others_nameless
        if namesakes:
            notes.append(f"{counted(namesakes, 'other identifier')} had a forgotten name, and now no name")
        after = editor.record["rows"]
        rows = {table: sum(before[table].values()) - sum(after[table].values()) for table in after}
        notes += _what_is_left(editor, forgotten)
    return ForgetSummary(len(set(keys.values())), rows, notes), forgotten


def _keys(texts: list[str], harvest: StoredHarvest) -> dict[str, Key]:
    """As it is stored, or else the longest reading: a DOI may hold an ISBN."""
    stored = harvest.rows_of("entities", ((kind, text) for kind in harvest.types for text in texts))
    keys = {}
    for text in texts:
        read = [(kind, text) for kind in harvest.types if (kind, text) in stored]
        if not read:
            read = harvest.readings(text)
            if not read:
                raise UsageError(
                    f"{text!r} is no identifier, so nothing was forgotten: "
                    "check it, or find it by name with `ibex lookup`"
                )
            if len({each for each, _ in harvest.installed[read[0][0]].find(text)}) > 1:
                raise UsageError(f"{text!r} holds several identifiers: give each as an argument of its own")
        keys[text] = read[0]
    return keys


def _traces(keys: dict[str, Key], names: Iterable[str], harvest: StoredHarvest, ledger: Ledger) -> Traces:
    traces, candidates = Traces(), harvest.rows_of("candidates", keys.values())
    for text, key in keys.items():
        kind, rows = harvest.installed.get(key[0]), candidates.get(key, [])
        typed = [match[0] for each, match in kind.find(text) if each == key[1]] if kind else []
        traces.add_identifier([key[1], *typed])
        chosen = next((row["name"] for row in rows if row["verdict"] == "chosen"), None)
        name = ledger.names[key].name if key in ledger.names else chosen
        traces.add_names(kind, key[1], name, [row["name"] for row in rows])
    for name in names:
        traces.add_person(words_of(name))
    return traces


def _on_absent(keys: list[Key], ledger: Ledger) -> list[str]:
    """One may be mistyped, and then the person is still there."""
    new = [key for key in keys if not ledger.forgotten.are_forgotten(key[0], [key[1]])[0]]
    if not new:
        return []
    count = counted(len(new), "identifier")
    return [f"the harvest has not found {count} (first: {shown_id(new[0][1])}), and now never will"]


def _what_is_left(editor: Editor, forgotten: Forgotten) -> Iterator[str]:
    out = editor.folder.out
    if others := [job for job in status(str(out)).jobs if job != "harvest"]:
        yield f"{out} also holds the results of {' and '.join(others)}, whose text is left as it is"
    inputs = list(
        {name for entry in Journal(editor.folder).read_all() for name in (entry.uri, *entry.saved_pages)}
    )
    if named := [
        n for n in forgotten.phrases.found_in(inputs) if forgotten.erased_text(inputs[n]) != inputs[n]
    ]:
        yield (
            f"{out} keeps the names of its inputs, and what was forgotten is in {len(named):,} of them "
            f"(first: {forgotten.erased_text(inputs[named[0]])}): rename or remove those, and harvest again "
            "with --replace"
        )
