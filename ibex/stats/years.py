"""The report on when books and papers were published."""

from ibex.stats.harvest import Harvest
from ibex.stats.table import Scope, Table


class _Year(int):
    """A number that a text table prints as 2019, and not as 2,019."""

    def __format__(self, _: str) -> str:
        return str(self)


def years(harvest: Harvest, scope: Scope) -> Table:
    """The years with the most entities, newest first."""
    columns = {"type": str, "year": int, "entities": int, "share": float}
    table = Table("years", "Years of publication", columns)
    for id_type in harvest.types:
        ranking = harvest.ranking(f"SELECT year AS key FROM {harvest.entities(id_type)}", scope)
        rows = sorted(((id_type, _Year(year), *rest) for year, *rest in ranking.rows()), reverse=True)
        table.add_ranking(rows, ranking.length, f"years for {id_type}", id_type)
    if not table.rows:
        table.notes.append("No years of publication were found. The first release of ibex stored none.")
    return table
