import argparse

from nodemill.applying.one_machine import hold
from nodemill.cli.arguments import Commands, add_cluster_arguments, add_command, add_machine_arguments, one_fleet
from nodemill.cli.changes import access
from nodemill.cli.console import Status


def register(commands: Commands) -> None:
    examples = ["nodemill unhold lab lab-workers-1 -f values.yaml"]
    parser = add_command(commands, "unhold", run, "let nodemill change a held machine again", examples)
    add_machine_arguments(parser)
    add_cluster_arguments(parser)


def run(options: argparse.Namespace) -> Status:
    print(hold(one_fleet(options), access(options), options.via_cluster, options.machine, None))
    return Status.OK
