import argparse

from nodemill.applying.model import Intent
from nodemill.cli.arguments import Commands, add_command, add_group_argument, add_machine_arguments
from nodemill.cli.changes import add_change_arguments, change
from nodemill.cli.console import Status


def register(commands: Commands) -> None:
    examples = ["nodemill replace lab lab-workers-2-5c6a684e -f values.yaml"]
    parser = add_command(commands, "replace", run, "rebuild one machine from the values", examples)
    add_machine_arguments(parser)
    add_change_arguments(parser)
    add_group_argument(parser)


def run(options: argparse.Namespace) -> Status:
    return change(options, Intent(tuple(options.group), rebuild=options.machine, ready_seconds=options.timeout))
