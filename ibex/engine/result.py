"""Opens a finished result for reading."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fsspec import AbstractFileSystem

from ibex.engine.folder import JobFolder, Record
from ibex.engine.store import Location, Store, storage_errors
from ibex.errors import IbexError, UsageError

if TYPE_CHECKING:
    import pyarrow.dataset as ds


@dataclass(frozen=True)
class Result:
    store: Store
    record: Record

    @property
    def settings(self) -> dict[str, Any]:
        return self.record["settings"]

    @property
    def filesystem(self) -> AbstractFileSystem:
        return self.store.fs

    def path(self, table: str) -> str:
        """The table's folder, as `filesystem` spells it."""
        return (self.store / table).root

    def has(self, table: str) -> bool:
        return table in self.record["rows"] and (self.store / table).exists()

    def files(self, table: str) -> list[str]:
        """The table's files in their order. Refuses if one is missing or cut, as after a broken copy."""
        with storage_errors(self.store, "read"):
            found = {f"{table}/{path}": size for path, size in (self.store / table).files().items()}
        written = {path: size for path, size in self.record["files"].items() if path.startswith(f"{table}/")}
        if not written:
            raise UsageError(f"{self.store} has no table {table!r}")
        for path, size in written.items():
            if found.get(path) != size:
                fault = "was changed or cut short" if path in found else "is missing"
                raise IbexError(f"{self.store / path} {fault}: run `ibex {self.record['job']}` again")
        return [(self.store / path).root for path in sorted(written)]

    def dataset(self, table: str) -> ds.Dataset:
        import pyarrow.dataset as ds

        return ds.dataset(
            self.files(table),
            format="parquet",
            partitioning="hive",
            partition_base_dir=self.path(table),
            filesystem=None if self.store.is_local else self.filesystem,
        )


def open_result(folder: Location, job_name: str) -> Result:
    store = Store.at(folder)
    with storage_errors(store, "read"):
        record = JobFolder(store, job_name).read_record()
        if record is None:
            fault = f"holds no result of `ibex {job_name}`" if store.exists() else "does not exist"
            raise UsageError(f"{store} {fault}")
    if not record["complete"]:
        raise IbexError(
            f"the {job_name} in {store} is not complete: wait for it, or run the same command again "
            "(`ibex status` shows how far it is)"
        )
    return Result(store, record)
