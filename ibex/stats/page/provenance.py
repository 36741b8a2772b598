"""When a harvest was made, from what, and what it leaves out."""

import posixpath
from collections import defaultdict
from datetime import datetime
from typing import Any

from ibex.engine.reporting.progress import counted
from ibex.stats.harvest import Harvest
from ibex.stats.page.privacy import masked

# A longer list ends in "and N more".
_LISTED = 5
_SELECTIONS = {
    "domains": "only the domains",
    "include": "only URLs that match",
    "exclude": "no URLs that match",
    "languages": "only the languages",
}
_FAULTS = {"damaged": "damaged and read only in part", "failed": "not read"}


def provenance(harvest: Harvest) -> dict[str, Any]:
    record = harvest.result.record
    finished = record.get("finished")
    return {
        "finished": finished and f"{datetime.fromisoformat(finished):%Y-%m-%d %H:%M} UTC",
        "inputs": _inputs([shard["uri"] for shard in record["shards"]]),
        "faults": _faults(record),
        "filters": _filters(harvest),
    }


def _inputs(uris: list[str]) -> str:
    folders = defaultdict(list)
    for uri in uris:
        folders[posixpath.dirname(uri)].append(uri)
    largest = sorted(folders.items(), key=lambda folder: -len(folder[1]))
    return _some(
        [files[0] if len(files) == 1 else f"{name}/ ({len(files):,} inputs)" for name, files in largest]
    )


def _faults(record: dict[str, Any]) -> list[str]:
    lines, shards = [], record["shards"]
    for status, fault in _FAULTS.items():
        if names := [posixpath.basename(s["uri"]) or s["uri"] for s in shards if s["status"] == status]:
            verb = "was" if len(names) == 1 else "were"
            lines.append(f"{len(names):,} of {counted(len(shards), 'input')} {verb} {fault}: {_some(names)}.")
    if count := record["problem_count"]:
        lines.append(
            f"See problems/harvest.jsonl in the harvest's folder, which lists {counted(count, 'problem')}."
        )
    return lines


def _filters(harvest: Harvest) -> list[str]:
    lines = []
    if others := [name for name in harvest.result.settings["types"] if name not in harvest.types]:
        lines.append(f"It counts only {', '.join(harvest.types)}, and leaves out {', '.join(others)}.")
    selection = harvest.result.record.get("selection", {})
    return lines + [
        f"The harvest read {words} {_some(selection[name])}."
        for name, words in _SELECTIONS.items()
        if name in selection
    ]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(map(masked, names[:_LISTED])) + more
