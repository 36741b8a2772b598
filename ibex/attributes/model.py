"""What is learnt from labelled sites, and its file: plain JSON."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_args, get_origin

import orjson

from ibex.attributes.templates.kinds import KINDS
from ibex.attributes.templates.locators import Locator
from ibex.attributes.templates.values import Cut
from ibex.errors import IbexError, UsageError
from ibex.support.format_numbers import require_format
from ibex.userfiles import FilePath, output_file

FORMAT = 1
MAX_BYTES = 64 * 2**20
MAX_ATTRIBUTES = 60
LAYOUT_MEASURES = (
    "in_title",
    "leads_title",
    "copies",
    "variety",
    "h1",
    "heading",
    "link",
    "headline",
    "from_headline",
    "joined",
)


@dataclass
class Rule:
    locator: Locator
    cut: Cut
    confidence: float
    several: bool = False  # The value may go on in the next nodes, as a list of authors does.
    split: bool = False  # One node may list several values.


@dataclass
class Template:
    """Pages that are built alike, and the rules that read each attribute from them, best first."""

    landmarks: list[str]  # Neighbourhoods whose text differs between such pages.
    rules: dict[str, list[Rule]]


@dataclass
class Profile:
    """How one site shows one attribute."""

    values: list[str]
    labels: list[str]
    hints: list[str]  # Class names and the like.
    layout: dict[str, float]
    distances: dict[str, float]  # To each other attribute.
    twins: list[str]  # Attributes that have the same value.
    several: bool


@dataclass
class Seed:
    site: str
    profiles: dict[str, Profile]
    other_labels: list[str]  # Of fields that are none of the attributes.
    other_values: list[list[str]]
    templates: list[Template] = field(default_factory=list)


@dataclass
class Model:
    seeds: list[Seed]

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(name for seed in self.seeds for name in seed.profiles))

    def to_bytes(self) -> bytes:
        data = {"tool": "ibex attributes", "format": FORMAT, **asdict(self)}
        return orjson.dumps(data, default=lambda named: named._asdict(), option=orjson.OPT_INDENT_2)

    def save(self, path: FilePath) -> None:
        refuse_to_overwrite(path)
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            with output_file(path, our_start="") as file:  # It is a model: that was checked above.
                file.write(self.to_bytes().decode())
        except OSError as error:
            raise IbexError(f"{path}: cannot write the model: {error.strerror}") from error

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        data = _read(path)
        if data is None:
            raise UsageError(f"{path}: not a model; make one with `ibex attributes learn`")
        require_format(path, data.get("format"), FORMAT, "learn it again, or upgrade ibex")
        try:
            model = _build(cls, data, "model")
            _check(model)
        except ValueError as error:
            raise UsageError(f"{path}: the model is damaged: {error}") from error
        return model


def refuse_to_overwrite(path: FilePath) -> None:
    if os.path.exists(path) and os.path.getsize(path) and _read(path) is None:
        raise UsageError(f"{path}: exists and is not a model, so it is left alone; choose another name")


def _read(path: FilePath) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path}: larger than a model may be ({MAX_BYTES // 2**20} MB)")
    try:
        data = orjson.loads(content.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        return None
    return data if isinstance(data, dict) and data.get("tool") == "ibex attributes" else None


def _build(kind: Any, data: Any, name: str) -> Any:
    """JSON data as the annotated type `kind`, so that a damaged file fails here and not on a worker."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is list and isinstance(data, list):
        return [_build(inner[0], item, name) for item in data]
    if origin is dict and isinstance(data, dict):
        return {key: _build(inner[1], item, key) for key, item in data.items()}
    if hasattr(kind, "__annotations__") and isinstance(data, dict):
        return kind(**{key: _build(part, data.get(key), key) for key, part in kind.__annotations__.items()})
    if origin not in (list, dict) and isinstance(data, int | float if kind is float else kind):
        return data
    raise ValueError(f"'{name}' is missing or of the wrong type")


def _are_values(values: list[str]) -> bool:
    return bool(values) and all(value and "\n" not in value for value in values)


def _check(model: Model) -> None:
    if not model.seeds or not all(seed.profiles for seed in model.seeds):
        raise ValueError("a seed or its attributes are missing")
    for seed in model.seeds:
        for name, profile in seed.profiles.items():
            if not _are_values(profile.values) or set(profile.layout) != set(LAYOUT_MEASURES):
                raise ValueError(f"the description of '{name}' is incomplete")
        if not all(map(_are_values, seed.other_values)):
            raise ValueError("a list of values is empty")
        if not all(rules for template in seed.templates for rules in template.rules.values()):
            raise ValueError("an attribute has no rule")
        rules = (rule for template in seed.templates for rules in template.rules.values() for rule in rules)
        if any(rule.cut.kind not in ("", *KINDS) or rule.locator.nth < 0 for rule in rules):
            raise ValueError("a rule cannot be applied")
