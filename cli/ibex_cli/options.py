from ibex_cli.output import finish
from ibex_cli.parameters import Command
from ibex_cli.run_options import out_option, page_job_options

__all__ = ["finish", "run_options"]


def run_options(command: Command) -> Command:
    return out_option()(page_job_options(command))
