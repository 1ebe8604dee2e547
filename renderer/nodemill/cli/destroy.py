import argparse

from nodemill.applying.model import Intent
from nodemill.cli.arguments import Commands, add_command, add_group_argument, add_release_arguments
from nodemill.cli.changes import add_change_arguments, change
from nodemill.cli.console import Status


def register(commands: Commands) -> None:
    examples = [
        "nodemill destroy lab -f values.yaml",
        "nodemill destroy lab --group batch --delete-retained",
        "nodemill destroy edge --confirm edge",
    ]
    parser = add_command(commands, "destroy", run, "delete a release's machines and objects", examples)
    add_release_arguments(parser)
    add_change_arguments(parser)
    add_group_argument(parser)
    parser.add_argument("--delete-retained", action="store_true", help="delete retained disks too")
    summary = "the name of a whole cluster that is to go, in place of typing it"
    parser.add_argument("--confirm", action="append", default=[], metavar="NAME", help=summary)


def run(options: argparse.Namespace) -> Status:
    intent = Intent(
        tuple(options.group), destroy=True, delete_retained=options.delete_retained, ready_seconds=options.timeout
    )
    return change(options, intent)
