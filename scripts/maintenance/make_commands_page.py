"""Write docs/commands.md from each command's --help:  python -m scripts.maintenance.make_commands_page"""

from collections.abc import Iterator
from pathlib import Path

import click

from ibex_cli.main import main

PAGE = Path(__file__).parents[2] / "docs/commands.md"
START = "<!-- The rest is written by scripts/maintenance/make_commands_page.py -->"
CLUSTER_OPTIONS = "\n\nCluster options:\n"


def commands(
    command: click.Command = main, name: str = "ibex", parent: click.Context | None = None
) -> Iterator[tuple[str, str]]:
    """Each command's full name and help."""
    context = click.Context(command, parent, name.split()[-1], terminal_width=100, **command.context_settings)
    yield name, command.get_help(context)
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from commands(command.get_command(context, each), f"{name} {each}", context)


def page() -> str:
    sections, cluster_options = [], ""
    for name, text in commands():
        own, has_cluster, options = text.partition(CLUSTER_OPTIONS)
        cluster_options = options or cluster_options
        more = "\n\nIt takes the [cluster options](#cluster-options) too." if has_cluster else ""
        sections.append(f"## {name}\n\n```text\n{own}\n```{more}")
    sections.append(f"## Cluster options\n\n```text\n{cluster_options}\n```")
    introduction = PAGE.read_text(encoding="utf-8").partition(START)[0]
    return f"{introduction}{START}\n\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
