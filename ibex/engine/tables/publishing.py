"""Puts finished tables in place, and never touches a file that ibex did not write."""

import os
import shutil
from collections.abc import Collection, Iterable

import orjson

from ibex.engine.folder import JobFolder, Record, tables_of
from ibex.engine.masking import masked_fields
from ibex.engine.resume.journal import PROBLEMS, Done, files_of
from ibex.engine.signals import uninterrupted
from ibex.engine.store import Store
from ibex.errors import UsageError


def standing_files(folder: JobFolder, tables: Iterable[str]) -> dict[str, int]:
    """The sizes of all files in the places that the job writes to, by their path in the output folder."""
    found: dict[str, int] = {}
    for name in (*tables, folder.problems):
        place = folder.out / name
        found |= {f"{name}/{path}".rstrip("/"): size for path, size in place.files().items()}
    return found


def is_hidden(path: str) -> bool:
    """Such as .DS_Store, which a file browser leaves behind and Parquet readers pass over."""
    return "/." in path


def refuse_foreign_files(folder: JobFolder, tables: Collection[str], record: Record | None) -> None:
    ours = record["files"] if record else {}
    foreign = [path for path in standing_files(folder, tables) if path not in ours and not is_hidden(path)]
    if folder.out.fs.isfile((folder.out / "problems").root):
        foreign.append("problems")
    if folder.out.is_local:
        foreign += [name for name in tables if os.path.islink((folder.out / name).root)]
    if foreign:
        more = f" (and {len(foreign) - 1:,} more)" if len(foreign) > 1 else ""
        raise UsageError(
            f"{folder.out / min(foreign)}{more} is in the way, and ibex did not write it: "
            "move it, or use another --out"
        )


def stage_problems(
    folder: JobFolder, staging: Store, entries: list[Done], failures: list[Record], masks_addresses: int
) -> None:
    from ibex.engine.mapping.mapper import PROBLEM_SCHEMA
    from ibex.engine.resume.spans import partitions_of, read_spans

    if not failures and not any(entry.problem_count for entry in entries):
        return

    def lines(problems: list[Record]) -> bytes:
        shown = (masked_fields(each, masks_addresses) for each in problems)
        return b"".join(orjson.dumps(problem) + b"\n" for problem in shown)

    with (staging / folder.problems).open("wb") as file:
        for spans in partitions_of(entries, PROBLEMS):
            for batch in read_spans(folder.parts, spans, PROBLEM_SCHEMA).to_batches(10_000):
                file.write(lines(batch.to_pylist()))
        file.write(lines(failures))


def publish(folder: JobFolder, staging: Store, earlier: Record | None, record: Record) -> Record:
    """Swap the staged files in. Until that is done the record says so, and owns old and new files alike."""
    tables = list(
        dict.fromkeys([*record["rows"], *tables_of(earlier or {})])
    )  # One that is dropped goes too.
    refuse_foreign_files(folder, tables, earlier)
    staged, standing = staging.files(), standing_files(folder, tables)
    old = {path: size for path, size in standing.items() if not is_hidden(path)}
    if folder.out.is_local:  # Whole folders are swapped, so hidden files have to come along.
        for path in standing.keys() - old.keys():
            (staging / path).make_parent()
            shutil.copy2((folder.out / path).root, (staging / path).root, follow_symlinks=False)
    with uninterrupted():
        # Written first, so that a full disk shows while the earlier result is still whole.
        folder.write_record({**record, "complete": False, "files": old | staged})
        if folder.out.is_local:
            for name in (*tables, folder.problems):
                _swap(staging / name, folder.out / name, folder.scratch / "replaced" / name)
        else:
            for path in staged:
                (staging / path).move_to(folder.out / path)
            folder.out.remove(old.keys() - staged.keys())
        return folder.write_record({**record, "complete": True, "files": staged})


def _swap(new: Store, place: Store, trash: Store) -> None:
    has_new = new.exists()
    if place.exists():
        place.move_to(trash)
    if has_new:
        new.move_to(place)


def tidy(folder: JobFolder, entries: list[Done], journal_files: Iterable[str]) -> None:
    """Remove the work that the result does not rest on."""
    folder.journal.remove(folder.journal.files().keys() - set(journal_files))
    folder.parts.remove(folder.parts.files().keys() - files_of(entries))
    folder.scratch.remove_all()
