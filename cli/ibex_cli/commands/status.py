import click


@click.command()
@click.argument("folder", metavar="DIR")
def status(folder: str) -> None:
    """Show the progress, counters and problems of the runs in DIR, while they go on or afterwards.

    \b
    Example:
      ibex status ids/
    """
    import ibex

    click.echo(str(ibex.status(folder)))
