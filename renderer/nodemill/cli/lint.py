import argparse

from nodemill.cli.arguments import Commands, add_command, add_release_arguments, resolve_and_warn, selection
from nodemill.cli.console import Status, report
from nodemill.common.errors import InputError, Problem
from nodemill.common.wording import counted, some
from nodemill.rendering.releases import warnings_of
from nodemill.reports.annotations import annotation


def register(commands: Commands) -> None:
    examples = [
        "nodemill lint prod -f base.yaml -f prod.yaml",
        "nodemill lint --all --strict",
        "nodemill lint --all --format github",
    ]
    parser = add_command(commands, "lint", run, "report every problem in the values at once", examples)
    add_release_arguments(parser)
    parser.add_argument("--strict", action="store_true", help="exit with 1 if a warning is not acknowledged")
    summary = "github also writes each problem as an annotation for GitHub Actions"
    parser.add_argument("--format", choices=["text", "github"], default="text", help=summary)


def run(options: argparse.Namespace) -> Status:
    if options.values and not options.all:
        options.release = options.release or "release-name"  # as helm lint needs no name
    try:
        fleets = resolve_and_warn(selection(options).releases())
    except InputError as error:
        for problem in error.problems if options.format == "github" else ():
            print(annotation("error", problem))
        raise
    found = [warning for fleet in fleets for warning in warnings_of(fleet)]
    for warning in dict.fromkeys(found) if options.format == "github" else ():
        print(annotation("notice" if warning.is_note else "warning", warning, warning.code))
    groups, warnings = sum(len(fleet.groups) for fleet in fleets), sum(not warning.is_note for warning in found)
    others = [release.name for release in selection(options).listed() if release.source]
    report("note", [Problem(f"other tools render {some(others)}, so lint has left that out")] if others else ())
    print(f"{counted(len(fleets), 'release')}, {counted(groups, 'node group')}, {counted(warnings, 'warning')}")
    return Status.CHECK_FAILED if options.strict and warnings else Status.OK
