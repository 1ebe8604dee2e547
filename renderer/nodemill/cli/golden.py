import argparse
import sys
from pathlib import Path

from nodemill.cli.arguments import Commands, add_command, add_project_argument, resolve_and_warn
from nodemill.cli.console import Status, report, wants_colour
from nodemill.common.errors import InputError
from nodemill.common.wording import counted, printable
from nodemill.gitops.golden import GoldenFolder, golden_folders, plan_against
from nodemill.reports.text import to_text
from nodemill.values.releases import load_project


def register(commands: Commands) -> None:
    examples = ["nodemill golden check", "nodemill golden update && git diff golden/"]
    parser = add_command(
        commands, "golden", run, "compare golden/ with what nodemill.yaml renders, or rewrite it", examples
    )
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("--all", action="store_true", help="accepted, as this command always takes every release")
    add_project_argument(parser)


def run(options: argparse.Namespace) -> Status:
    listed = load_project(options.config)
    fleets = resolve_and_warn([release for release in listed if not release.source])
    others = {}
    if external := [release for release in listed if release.source]:
        from nodemill.gitops.external.plans import render_all

        others = dict(zip(external, render_all(external, options.config), strict=True))
    folders = list(golden_folders(Path(options.config).parent / "golden", fleets, others))
    return _check(folders) if options.action == "check" else _update(folders)


def _check(folders: list[GoldenFolder]) -> Status:
    outdated = {folder.path: folder.differences() for folder in folders}
    differences = [difference for found in outdated.values() for difference in found]
    if differences:
        try:
            print(to_text(plan_against(outdated, folders), wants_colour()))
        except InputError as error:  # a merge conflict, say: the diff still shows it
            report("warning", error.problems)
    for difference in differences:
        print(printable(f"{difference.state}: {difference.path}"))
        if difference.state == "changed":
            print(difference.diff())
    if differences:
        print(f"{counted(len(differences), 'golden file')} out of date; run nodemill golden update", file=sys.stderr)
        return Status.CHECK_FAILED
    print(f"{counted(sum(len(folder.files) for folder in folders), 'golden file')} up to date")
    return Status.OK


def _update(folders: list[GoldenFolder]) -> Status:
    for folder in folders:
        for difference in folder.update():
            print(printable(f"{'removed' if difference.rendered is None else 'wrote'} {difference.path}"))
    return Status.OK
