import argparse

from nodemill.applying.one_machine import reaching
from nodemill.cli.arguments import Commands, add_cluster_arguments, add_command, add_machine_arguments, one_fleet
from nodemill.cli.changes import access
from nodemill.cli.console import Status


def register(commands: Commands) -> None:
    examples = ["nodemill logs lab lab-workers-1 -f values.yaml", "nodemill logs lab 192.0.2.11 --follow"]
    parser = add_command(commands, "logs", run, "print a machine's console", examples)
    add_machine_arguments(parser)
    add_cluster_arguments(parser)
    parser.add_argument("--follow", action="store_true", help="go on printing what it writes, until Ctrl-C")


def run(options: argparse.Namespace) -> Status:
    with reaching(one_fleet(options), access(options), options.via_cluster) as reach:
        for line in reach.console(options.machine, options.follow):
            print(line, flush=options.follow)
    return Status.OK
