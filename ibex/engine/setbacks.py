"""Failures in a reduction that cost one subject, such as a site, and not the run."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import orjson

from ibex.archive import Problem
from ibex.engine.mapping import LONGEST_CAUSE, cause_of
from ibex.engine.store import Store


@dataclass(frozen=True)
class Setbacks:
    """Picklable. Workers note failures in a folder, and the run lists them with its other problems."""

    folder: Store

    @contextmanager
    def costing_only(self, subject: str, url: str) -> Iterator[None]:
        try:
            yield
        except MemoryError:  # No fault of the subject's: a rerun with more memory must not pass it over.
            raise
        except Exception as error:
            cause = cause_of(error)[:LONGEST_CAUSE].encode(errors="replace").decode()
            line = orjson.dumps(asdict(Problem(subject, None, url, "raised", cause)))
            # Named by content, so that a task which runs twice reports once.
            with (self.folder / hashlib.sha256(line).hexdigest()).open("wb") as file:
                file.write(line)

    def problems(self) -> list[dict[str, Any]]:
        found = [(self.folder / name).read_json() for name in self.folder.files()]
        return sorted(found, key=lambda problem: (problem["uri"], problem["url"], problem["cause"]))
