"""Users' queries, and their judgements of which pages answer them."""

import os
import re
import zlib
from collections import defaultdict

from ibex.errors import UsageError
from ibex.search.jsonlines import id_of, json_lines
from ibex.userfiles import FilePath, read_lines, read_table

HIGHEST_GRADE = 30
_GRADE = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")
_COLUMNS = {
    "query-id": ("qid", "query", "topic"),
    "corpus-id": ("doc-id", "document-id", "document", "docno", "url"),
    "score": ("relevance", "rel", "grade", "label"),
}


def read_queries(path: FilePath) -> dict[str, str]:
    """The text of each query, by its ID."""
    queries: dict[str, str] = {}
    try:
        for line, record in json_lines(os.fspath(path)):
            if isinstance(record, str):
                raise UsageError(f"{path}, line {line}: {record}")
            name, text = id_of(record), record.get("text")
            if not name or not isinstance(text, str):
                raise UsageError(f"{path}, line {line}: a query needs `_id` and `text`")
            if queries.setdefault(name, text) != text:
                raise UsageError(f"{path}, line {line}: another query has the ID {name!r}")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if not queries:
        raise UsageError(f"{path}: it holds no query")
    return queries


def read_judgements(path: FilePath) -> dict[str, dict[str, int]]:
    """The grades of the relevant documents of each query: from a table with a header, or TREC's qrels."""
    cells = [_cells(line) for line in read_lines(path)]
    if cells and all(len(row) in (3, 4) and _GRADE.fullmatch(row[-1]) for row in cells):
        rows = [(row[0], row[-2], row[-1], f"entry {n}") for n, row in enumerate(cells, start=1)]
    else:
        table = read_table(path, _COLUMNS, ["query-id", "corpus-id"])
        rows = [
            (row["query-id"], row["corpus-id"], row.get("score", "1"), f"line {line}")
            for row, line in zip(table.rows, table.lines, strict=True)
        ]
    judgements: dict[str, dict[str, int]] = defaultdict(dict)
    for query, document, score, where in rows:
        if not (query and document):
            raise UsageError(f"{path}, {where}: a judgement needs both a query and a document")
        if not _GRADE.fullmatch(number := score.replace(",", ".")):
            raise UsageError(f"{path}, {where}: the score {score!r} is not a number")
        if (grade := float(number)) > 0:
            judgements[query][document] = max(1, round(min(grade, HIGHEST_GRADE)))
    return dict(judgements)


def _cells(line: str) -> list[str]:
    """Where tabs make the columns, an ID may hold spaces."""
    return [cell.strip() for cell in line.split("\t")] if line.count("\t") > 1 else line.split()
