import argparse

from nodemill.applying.model import Intent
from nodemill.cli.arguments import Commands, add_command, add_gate_argument, add_group_argument, add_release_arguments
from nodemill.cli.changes import add_change_arguments, change
from nodemill.cli.console import Status


def register(commands: Commands) -> None:
    examples = [
        "nodemill apply lab -f values.yaml",
        "nodemill apply --all --context management --yes --prune --wait --max-disrupted 10",
    ]
    parser = add_command(commands, "apply", run, "make objects and machines match the values", examples)
    add_release_arguments(parser)
    add_change_arguments(parser)
    add_group_argument(parser)
    add_gate_argument(parser)
    parser.add_argument(
        "--prune", action="store_true", help="delete groups that are gone, and templates that nothing needs"
    )
    parser.add_argument("--delete-retained", action="store_true", help="delete retained disks that no slot wants")
    parser.add_argument("--wait", action="store_true", help="follow the cluster's rollouts to their end")
    parser.add_argument("--now", action="store_true", help="replace machines without waiting for a window")
    parser.add_argument("--force-conflicts", action="store_true", help="take fields that others manage")


def run(options: argparse.Namespace) -> Status:
    intent = Intent(
        tuple(options.group),
        prune=options.prune,
        delete_retained=options.delete_retained,
        ready_seconds=options.timeout,
        wait=options.wait,
        force_conflicts=options.force_conflicts,
        now=options.now,
    )
    return change(options, intent)
