"""JSON Lines, as users' documents and queries come."""

import gzip
import io
from collections.abc import Iterator
from typing import Any

import orjson

LONGEST_LINE = 64 << 20


def json_lines(path: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """The number of each line with its object, or with what is wrong with it."""
    with open(path, "rb") as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        encoding = "utf-16" if stream.peek(2).startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), start=1):
            if len(line) < LONGEST_LINE:
                try:
                    value = orjson.loads(line)
                except ValueError:
                    if (value := _second_try(line)) is None:
                        continue
                    if isinstance(value, str):
                        yield number, value
                        continue
                yield number, value if isinstance(value, dict) else "not a JSON object"
            else:
                while line and not line.endswith("\n"):
                    line = text.readline(LONGEST_LINE)
                yield number, f"longer than the limit of {LONGEST_LINE >> 20} MB"


def _second_try(line: str) -> Any:
    """Lines with byte order marks, and those that only Python's own writer makes: NaN, half a character."""
    import json

    line = line.strip("\ufeff\x1a\xa0 \t\n")
    if not line or line.startswith(("#", "```")):
        return None
    try:
        return json.loads(json.dumps(json.loads(line.encode()), ensure_ascii=False).encode(errors="replace"))
    except UnicodeError:
        return "not UTF-8 text; save the file as UTF-8"
    except (ValueError, RecursionError) as error:
        return f"not a JSON object on one line ({getattr(error, 'msg', 'nested too deeply')})"


def id_of(record: dict[str, Any]) -> str:
    """The record's ID as text, or "" if it has none."""
    value = record.get("_id", record.get("id"))
    return value.strip() if isinstance(value, str) else str(value) if type(value) is int else ""
