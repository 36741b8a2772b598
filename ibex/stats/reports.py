"""The named reports."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from ibex.errors import UsageError
from ibex.stats import REPORTS
from ibex.stats.harvest import Harvest, open_harvest
from ibex.stats.table import DEFAULT_TOP, Scope, Table
from ibex.userfiles import FilePath

if TYPE_CHECKING:
    import pandas as pd


def report(
    folder: FilePath,
    name: str = "overview",
    *,
    type: str | None = None,
    top: int = DEFAULT_TOP,
    by: Literal["domain", "host"] = "domain",
) -> "pd.DataFrame":
    """One report on the harvest in `folder`. `top=0` keeps every row; remarks are in `.attrs["notes"]`."""
    import pandas as pd

    [table] = tables(folder, [name], type=type, top=top, by=by)
    frame = pd.DataFrame(table.rows, columns=list(table.columns)).astype(dict(table.columns))
    frame.attrs["notes"] = table.notes
    return frame


def tables(
    folder: FilePath,
    names: Sequence[str],
    *,
    type: str | None = None,
    top: int = DEFAULT_TOP,
    by: Literal["domain", "host"] = "domain",
) -> list[Table]:
    """Several reports as plain rows, which need no pandas."""
    for name in names:
        if name not in REPORTS:
            raise UsageError(f"there is no report called {name!r}; choose from {', '.join(REPORTS)}")
    scope = Scope(top, by)
    with open_harvest(folder, type) as harvest:
        return [build(name, harvest, scope) for name in dict.fromkeys(names)]


def build(name: str, harvest: Harvest, scope: Scope) -> Table:
    module = import_module(REPORTS[name], "ibex.stats")
    return getattr(module, name.replace("-", "_"))(harvest, scope)
