import json
import shutil

import pytest

from tests.stats.known import ENTITIES, MENTIONS, TOWERS, save


def change_record(folder, **changes):
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | changes))


def books(folder):
    return next(folder.glob("entities/type=isbn/*.parquet"))


FAULTS = {
    "does not exist": shutil.rmtree,
    "is not complete": lambda folder: change_record(folder, complete=False),
    "format 99": lambda folder: change_record(folder, format=99),
    "is empty": lambda folder: save(folder, entities=ENTITIES[:0], mentions=MENTIONS[:0]),
    "is missing": lambda folder: books(folder).unlink(),
    "cannot read": lambda folder: books(folder).write_bytes(
        b"PAR1" + bytes(300) + books(folder).read_bytes()[304:]
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_one_clear_line(cli, harvest, tmp_path, message):
    folder = shutil.copytree(harvest, tmp_path / "ids")
    FAULTS[message](folder)
    for command in (
        ["stats", "--html", tmp_path / "a"],
        ["lookup", TOWERS],
        ["export", "--out", tmp_path / "b"],
    ):
        result = cli(command[0], folder, *command[1:])
        [line] = result.stderr.splitlines()
        assert message in line and str(folder) in line
        assert result.exit_code in (1, 2)
    assert {path.name for path in tmp_path.iterdir()} <= {"ids"}


def test_an_unknown_type_lists_the_known_ones(cli, harvest):
    result = cli("export", harvest, "--type", "ean")
    assert result.exit_code == 2
    assert "isbn, gtin, cas, doi, email" in result.stderr
