import argparse

from nodemill.cli.arguments import Commands, add_command, add_release_arguments, resolve_and_warn, selection
from nodemill.cli.console import Status
from nodemill.common.wording import counted


def register(commands: Commands) -> None:
    examples = ["nodemill lint prod -f base.yaml -f prod.yaml", "nodemill lint --all --strict"]
    parser = add_command(commands, "lint", run, "report every problem in the values at once", examples)
    add_release_arguments(parser)
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there are warnings")


def run(options: argparse.Namespace) -> Status:
    if options.values and not options.all:
        options.release = options.release or "release-name"  # as helm lint needs no name
    fleets = resolve_and_warn(selection(options).releases())
    groups = sum(len(fleet.groups) for fleet in fleets)
    warnings = sum(len(fleet.warnings) for fleet in fleets)
    print(f"{counted(len(fleets), 'release')}, {counted(groups, 'node group')}, {counted(warnings, 'warning')}")
    return Status.CHECK_FAILED if options.strict and warnings else Status.OK
