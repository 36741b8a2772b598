"""What all commands have in common."""

import json
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from ibex_cli import commands
from ibex_cli.main import main
from tests.entities.example import EXAMPLE, cli, example_pages

BIN = Path(sys.executable).parent
READERS = [
    ["status"],
    ["stats"],
    ["export"],
    ["lookup", "salt"],
    ["explain", "1-9999304-1-X"],
    ["evaluate", EXAMPLE / "names.tsv"],
]


@pytest.fixture(scope="module")
def harvest(tmp_path_factory):
    out = tmp_path_factory.mktemp("cli") / "Données [été] 100%"
    assert cli("harvest", EXAMPLE / "sites", "--out", out).exit_code == 0
    return out


def completions(line):
    """What bash offers at the end of the line, and the options that it is told to set."""
    script = f"""
        compopt() {{ echo compopt "$@"; }}
        eval "$(_IBEX_COMPLETE=bash_source ibex)"
        IFS=' ' read -ra COMP_WORDS <<<"{line}."; COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        COMP_WORDS[-1]=${{COMP_WORDS[-1]%.}}
        _ibex_completion ibex; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=True)
    return list(filter(None, done.stdout.splitlines()))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ibex sta", ["status", "stats"]),
        ("ibex attributes e", ["evaluate", "extract"]),
        ("ibex harvest crawl --work", ["--workers", "--worker-memory"]),
        ("ibex harvest crawl --types isbn,d", ["isbn,doi"]),
        ("ibex stats ids co", ["countries", "companies"]),
        ("ibex search index --format t", ["table", "trec"]),
        ("ibex harvest cr", ["compopt -o default"]),
        ("ibex harvest crawl --out ", ["compopt -o dirnames"]),
    ],
)
def test_completion_in_bash(line, offered):
    assert completions(line) == offered


def test_every_command_file_is_listed():
    files = {module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)}
    assert files == set(main.list_commands(click.Context(main)))


def test_a_misspelt_command_gets_a_hint():
    result = cli("harvst")
    assert result.exit_code == 2
    assert "No such command 'harvst'" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        *([command, "{}", *rest] for command, *rest in READERS),
        *(
            [*command.split(), "{}", "--out", "{}.out"]
            for command in ("harvest", "merge", "articles", "index")
        ),
        ["attributes", "extract", "{}", "--out", "{}.out"],
        ["attributes", "learn", "{}", "--labels", EXAMPLE / "books.tsv", "--model", "{}.out"],
        ["attributes", "evaluate", "{}", EXAMPLE / "books.tsv"],
        ["crawl", "--seeds", "{}", "--out", "{}.out"],
        ["search", "{}", "salt"],
        ["serve", "{}"],
        ["train-ranker", "{}", "--queries", "{}", "--qrels", "{}"],
    ],
    ids=lambda words: " ".join(words[:2]),
)
def test_a_missing_input_is_named_in_one_line(words, tmp_path):
    missing = tmp_path / "pas là"
    result = cli(*(str(word).format(missing) for word in words))
    assert (result.exit_code, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: ") and str(missing) in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", READERS, ids=lambda words: words[0])
def test_results_are_utf8_in_any_locale_and_a_closed_pipe_is_no_error(words, harvest):
    command = [BIN / "ibex", words[0], harvest, *words[1:]]
    usual = cli(*command[1:]).stdout
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert usual
    assert subprocess.run(command, env=ascii_only, capture_output=True, check=True).stdout.decode() == usual
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        done = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0
    assert "rror" not in done.stderr


def test_status_as_json(harvest):
    [(name, job)] = json.loads(cli("status", harvest, "--format", "JSON").stdout)["jobs"].items()
    assert (name, job["state"], job["record"]["pages"]) == ("harvest", "complete", len(example_pages()))


def test_attribute_scores_as_json(tmp_path):
    labels, model = EXAMPLE / "books.tsv", tmp_path / "model.json"
    cli("attributes", "learn", EXAMPLE / "sites", "--labels", labels, "--model", model)
    cli("attributes", "extract", EXAMPLE / "sites", "--model", model, "--out", tmp_path)
    (tmp_path / "other.tsv").write_bytes(labels.read_bytes().replace(b"22.00", b"75.31"))
    found = json.loads(
        cli("attributes", "evaluate", tmp_path, tmp_path / "other.tsv", "--format", "json").stdout
    )
    assert (found["scores"]["price"]["f1"], found["scores"]["author"]["f1"]) == (0.75, 1)
    assert [(miss["given"], miss["labelled"]) for miss in found["misses"]] == [("£22.00", "£75.31")]
