"""Files of right names: reading one as a spreadsheet saves it, and writing a sample to label."""

import csv
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

from ibex.entities.stored import Key, StoredHarvest, stored_harvest
from ibex.errors import UsageError
from ibex.ids import BUILT_IN, OPTIONAL
from ibex.support.display import csv_cell
from ibex.userfiles import FilePath, output_file, read_table, refuse_rounded

_COLUMNS = {
    "type": ("kind", "id type"),
    "id": ("identifier", "code"),
    "name": ("right name", "correct name", "gold name", "gold"),
    "harvested name": (),
    "is right": (),
}
# The last two are what a spreadsheet makes of TRUE and FALSE in German and French.
_YES = frozenset({"y", "yes", "x", "1", "true", "ok", "right", "wahr", "vrai"})
_NO = frozenset({"n", "no", "0", "false", "wrong", "falsch", "faux"})
_NUMBER = re.compile(r"([0-9]+|[0-9]{1,3}(?:[,.' \u202f][0-9]{3})+)(?:[.,]00?)?")
_LINES_NAMED = 5


@dataclass
class Gold:
    names: dict[Key, list[str]] = field(default_factory=dict)  # Empty where only a wrong name is known.
    lines: dict[Key, list[int]] = field(default_factory=dict)
    left_out: dict[str, list[int]] = field(default_factory=dict)  # Lines, by cause.

    def notes(self, path: FilePath) -> list[str]:
        return [f"{path}, {listed(lines)}: left out, {cause}" for cause, lines in self.left_out.items()]


def sample(folder: FilePath, path: FilePath, size: int = 200, *, seed: int | None = None) -> int:
    """Write `size` random entities of each type to a new file, for labelling. Returns how many it wrote.

    A row is labelled by y or n under "is right", or by the name under "right name". `evaluate` reads it back.
    """
    if size < 1:
        raise UsageError(f"the size of a sample must be at least 1, not {size}")
    chance = random.Random(seed)
    with stored_harvest(folder) as harvest:
        rows = [
            [kind, _as_text(row["id"]), csv_cell(row["name"] or ""), "", "", csv_cell(row["url"])]
            for kind in harvest.types
            for row in harvest.random_entities(kind, size, chance)
        ]
    if Path(path).expanduser().is_file():
        raise UsageError(f"{path} exists already, and may hold labels: choose another name")
    with output_file(path) as file:
        file.write("\ufeff")  # The byte order mark tells a spreadsheet that it is UTF-8.
        writer = csv.writer(file, delimiter="," if Path(path).suffix.lower() == ".csv" else "\t")
        writer.writerow(["type", "id", "harvested name", "is right", "right name", "url"])
        writer.writerows([csv_cell(kind), *rest] for kind, *rest in rows)
    return len(rows)


def _as_text(identifier: str) -> str:
    """Without the apostrophe, a spreadsheet rounds a long number and makes a date of a CAS number."""
    return f"'{identifier}" if re.fullmatch(r"[0-9][0-9Xx-]*", identifier) else csv_cell(identifier)


def read_gold(path: FilePath, harvest: StoredHarvest) -> Gold:
    table = read_table(path, _COLUMNS, required=["id", "name"])
    texts = [row["id"].removeprefix("'") for row in table.rows]
    as_stored = harvest.rows_of("entities", ((kind, text) for kind in harvest.types for text in texts))
    gold = Gold()
    for line, row, text in zip(table.lines, table.rows, texts, strict=True):
        refuse_rounded(text, f"{path}, line {line}")
        stated = row.get("type", "").lower()
        keys = [(kind, text) for kind in harvest.types if (kind, text) in as_stored]
        keys += _readings(text, stated, harvest)
        key = next((key for key in keys if key[0] == stated), keys[0] if keys else None)
        names = _right_names(row, f"{path}, line {line}")
        if key is None:
            cause = "as the ID is not valid (a wrong digit, or made into a date?)"
        elif key[0] not in harvest.types:
            cause = f"as the harvest did not look for {key[0]}"
        elif names is None:
            cause = "as it gives no name"
        else:
            gold.names.setdefault(key, []).extend(names)
            gold.lines.setdefault(key, []).append(line)
            continue
        gold.left_out.setdefault(cause, []).append(line)
    if not gold.names:
        raise UsageError("; ".join([f"{path} holds no labelled identifier", *gold.notes(path)]))
    return gold


def _readings(text: str, stated: str, harvest: StoredHarvest) -> list[Key]:
    if stated in harvest.types and stated not in harvest.installed:
        return [(stated, text)] if text else []  # A type from a file, whose spellings are unknown here.
    keys = harvest.readings(text)
    if not keys and (number := _NUMBER.fullmatch(text)):
        # A spreadsheet took it for a number, and dropped the zeros in front.
        digits = re.sub(r"\D", "", number[1])
        keys = [key for width in (10, 12) for key in harvest.readings(digits.zfill(width))]
    # A mistyped ID of one type may pass for one of another. Books have barcodes, though.
    is_known = stated in (*BUILT_IN, *OPTIONAL)
    kinds = {"gtin": ("gtin", "isbn")}.get(stated, (stated,)) if is_known else harvest.installed
    return [key for key in keys if key[0] in kinds]


def _right_names(row: dict[str, str], place: str) -> list[str] | None:
    """None if the row says nothing about a name."""
    answer, harvested = row.get("is right", "").lower(), row.get("harvested name", "")
    if answer and answer not in _YES | _NO:
        raise UsageError(f"{place}: 'is right' must be y or n, not {answer!r}")
    names = [_unguarded(name) for name in (row["name"], harvested if answer in _YES else "") if name]
    return names if names or answer in _NO else None


def _unguarded(name: str) -> str:
    """Without the apostrophe that `sample` and `export` put before a would-be formula."""
    return name[1:] if csv_cell(name[1:]) == name else name


def listed(lines: list[int]) -> str:
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:_LINES_NAMED]))}{more}"
