"""JSON Lines. Documents are too many and too long for `ibex.userfiles`, and a bad one costs only itself."""

import gzip
import io
import json
from collections.abc import Iterator
from typing import Any

import orjson
from w3lib.encoding import read_bom

LONGEST_LINE = 64 << 20
_LITTER = "\ufeff\x1a\xa0 \t\n"


def json_lines(path: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """The number of each line with its object, or with what is wrong with it."""
    with open(path, "rb") as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        text = io.TextIOWrapper(stream, read_bom(stream.peek(4))[0] or "utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), start=1):
            if len(line) >= LONGEST_LINE:
                while line and not line.endswith("\n"):
                    line = text.readline(LONGEST_LINE)
                yield number, f"longer than the limit of {LONGEST_LINE >> 20} MB"
            elif (line := line.strip(_LITTER)) and not line.startswith(("#", "```")):
                yield number, json_object(line)


def json_object(line: str) -> dict[str, Any] | str:
    """The object, or what is wrong with the line."""
    try:
        value = orjson.loads(line)
    except ValueError:
        try:  # Python's own writer makes NaN, and halves of characters.
            lenient = json.dumps(json.loads(line.encode()), ensure_ascii=False)
            value = json.loads(lenient.encode(errors="replace"))
        except UnicodeError:
            return "not UTF-8 text; save the file as UTF-8"
        except (ValueError, RecursionError) as error:
            if line.startswith("["):
                return "a JSON array; write one object a line, as `jq -c '.[]'` does"
            return f"not a JSON object on one line ({getattr(error, 'msg', 'nested too deeply')})"
    return value if isinstance(value, dict) else "not a JSON object; write one object a line"


def id_of(record: dict[str, Any]) -> str:
    """The record's ID as text, or "" if it has none."""
    value = record.get("_id", record.get("id"))
    return value.strip() if isinstance(value, str) else str(value) if type(value) is int else ""
