"""Every example in the manual and in the help is run, and prints what is shown."""

import pytest

from scripts.maintenance.make_commands_page import commands
from tests.manual.examples import PAGES, Example, in_help, in_page

HELP = dict(commands())


@pytest.mark.parametrize("page", [page for page in PAGES if in_page(page)], ids=lambda page: page.name)
def test_a_page_can_be_followed(page, follow):
    follow(in_page(page))


@pytest.mark.parametrize("command", HELP)
def test_help_has_an_example_that_works(command, follow):
    examples = in_help(HELP[command])
    assert any(example.text.startswith(command) for example in examples)
    follow(examples)


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(Example("sh", "ibex status ids/ --colour"), id="no-such-flag"),
        pytest.param(Example("sh", "ibex status ids/", ["harvest: stopped"]), id="other-output"),
        pytest.param(Example("sh", "pip install '.[nothing]'"), id="no-such-extra"),
        pytest.param(Example("python", "import ibex; ibex.reap()"), id="no-such-function"),
    ],
)
def test_a_wrong_example_is_noticed(example, follow):
    with pytest.raises(AssertionError):
        follow([example])
