"""The examples in a page of the manual, or in a command's help."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass
class Example:
    language: str
    text: str
    shown: list[str] = field(default_factory=list)  # Lines of output. "…" stands for any text.
    file: str | None = None  # The name under which the reader is told to save it.


def in_page(page):
    examples = []
    for language, block in _BLOCK.findall(page.read_text(encoding="utf-8")):
        lines = block.replace("\\\n", "").splitlines()
        if language == "python":
            named = re.match(r"# (\S+\.py)\n", block)
            examples.append(Example("python", block, file=named and named[1]))
        elif language == "sh":
            examples += [Example("sh", _without_comment(line)) for line in lines if line.strip()]
        elif language == "console":
            for line in filter(str.strip, lines):
                if line.startswith("$ "):
                    examples.append(Example("sh", _without_comment(line[2:])))
                else:
                    examples[-1].shown.append(line)
    return examples


def in_help(text):
    found = re.search(r"^ *Examples?:\n(.*?)(?:\n\n|\Z)", text, re.MULTILINE | re.DOTALL)
    return [Example("sh", line.strip()) for line in found[1].splitlines()] if found else []


def lines_not_in(output, shown):
    printed = [" ".join(line.split()) for line in output.splitlines()]
    patterns = {line: ".*".join(map(re.escape, " ".join(line.split()).split("…"))) for line in shown}
    return [line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, p) for p in printed)]


def _without_comment(line):
    return re.sub(r"\s+# .*", "", line)
