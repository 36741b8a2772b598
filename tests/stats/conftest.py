import pytest
from click.testing import CliRunner

import ibex
from ibex_cli.main import main
from tests.stats.known import ENTITIES, MENTIONS, save
from tests.stats.stating import pages
from tests.warcs import write_warc


@pytest.fixture(scope="session")
def harvest(tmp_path_factory):
    # The name means something to SQL, to a glob and to a hive path, and holds an address.
    folder = tmp_path_factory.mktemp("stats") / "type=x" / "it's [1]* me@mail.example"
    return save(folder, entities=ENTITIES, mentions=MENTIONS)


@pytest.fixture(scope="session")
def stated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stated")
    ibex.harvest(write_warc(folder / "a.warc.gz", list(pages())), out=folder / "ids", offers=True, workers=1)
    return folder / "ids"


@pytest.fixture
def cli():
    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)

    return run
