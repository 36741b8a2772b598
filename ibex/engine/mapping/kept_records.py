"""`--keep-records`: the records that an index chose, as one WARC file for each piece of work."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from xxhash import xxh3_128_digest

from ibex.archive import Unreadable, gzip_members
from ibex.engine.resume.fingerprint import digest
from ibex.engine.resume.journal import Done
from ibex.engine.store import Store, storage_errors

_KEPT_NAME = re.compile(r"(?P<stem>[\w-]*)-[0-9a-f]{12}-\d{4,}\.warc\.gz")


@dataclass(frozen=True)
class KeptRecords:
    folder: Store

    def write(self, entry: Done, members: list[bytes]) -> None:
        """A piece that is read twice writes the same file twice, so no record is there twice."""
        with storage_errors(self.folder, "write to"):
            self._write(_name(entry), members)

    def _write(self, name: str, members: list[bytes]) -> None:
        with (self.folder / name).replacing() as file:
            file.writelines(members)

    def held(self, entries: Iterable[Done]) -> list[Done]:
        """Those whose records are here."""
        with storage_errors(self.folder, "read"):
            files = self.folder.files()
        return [entry for entry in entries if _name(entry) in files]

    def drop_older_copies(self, entries: Iterable[Done]) -> None:
        """Takes their records out of the files that other runs kept of the same archives."""
        current = set(map(_name, entries))
        by_archive: dict[str, set[str]] = defaultdict(set)
        with storage_errors(self.folder, "write to"):
            for name in self.folder.files():
                if kept := _KEPT_NAME.fullmatch(name):
                    by_archive[kept["stem"]].add(name)
            for names in by_archive.values():
                if names & current and names - current:
                    held = {xxh3_128_digest(each) for name in names & current for each in self._members(name)}
                    for name in names - current:
                        self._drop(held, name)

    def _drop(self, held: set[bytes], name: str) -> None:
        members = self._members(name)
        rest = [member for member in members if xxh3_128_digest(member) not in held]
        if members and not rest:
            self.folder.remove([name])
        elif len(rest) < len(members):
            self._write(name, rest)

    def _members(self, name: str) -> list[bytes]:
        """A damaged file is left as it is, for the job that reads it to report."""
        with (self.folder / name).open() as file, suppress(Unreadable):
            return gzip_members(file.read())
        return []


def _name(entry: Done) -> str:
    stem = re.sub(r"[^\w-]", "_", entry.uri.rpartition("/")[2].partition(".")[0], flags=re.ASCII)[:100]
    return f"{stem}-{digest([entry.uri, entry.chosen])[:12]}-{entry.index:04}.warc.gz"
