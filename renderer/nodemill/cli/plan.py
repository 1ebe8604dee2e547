import argparse
import os.path
import sys

from nodemill.cli.arguments import (
    Commands,
    add_cluster_arguments,
    add_command,
    add_gate_argument,
    add_group_argument,
    add_release_arguments,
    not_empty,
    resolve_and_warn,
    selection,
)
from nodemill.cli.console import Status, wants_colour
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.git import Revision
from nodemill.gitops.history import base_at, without_deleted_files
from nodemill.gitops.stored import stored_base
from nodemill.plan.compare import with_gate
from nodemill.plan.model import Plan
from nodemill.reports.data import to_json
from nodemill.reports.markdown import to_markdown
from nodemill.reports.text import to_text
from nodemill.trace.plans import traced_plan


def register(commands: Commands) -> None:
    examples = [
        "nodemill plan --all --base-ref origin/main --max-disrupted 10",
        "nodemill plan --all --base-ref origin/main --format markdown > comment.md",
        "helm get manifest prod | nodemill plan prod -f values.yaml --base -",
    ]
    parser = add_command(commands, "plan", run, "say which machines a change replaces, and why", examples)
    add_release_arguments(parser)
    against = parser.add_argument_group("what to compare with").add_mutually_exclusive_group(required=True)
    against.add_argument(
        "--base", type=not_empty, metavar="MANIFESTS", help="a file or folder of rendered manifests, or -"
    )
    against.add_argument("--base-ref", type=not_empty, metavar="GITREF", help="the same values files at this git ref")
    against.add_argument("--live", action="store_true", help="the objects and machines that exist now")
    parser.add_argument("--format", choices=["text", "markdown", "json"], default="text")
    add_gate_argument(parser)
    add_group_argument(parser)
    add_cluster_arguments(parser)


def run(options: argparse.Namespace) -> Status:
    plan = with_gate(_live_plan(options) if options.live else _offline_plan(options), options.max_disrupted)
    if options.format == "text":
        sys.stdout.write(to_text(plan, wants_colour()))
    else:
        sys.stdout.write(to_json(plan) if options.format == "json" else to_markdown(plan))
    if plan.errors and not (options.format == "text" and sys.stdout.isatty()):
        print(*(f"error: {error}" for error in plan.errors), sep="\n", file=sys.stderr)
    return Status.CHECK_FAILED if plan.errors else Status.OK


def _live_plan(options: argparse.Namespace) -> Plan:
    from nodemill.applying.model import Intent
    from nodemill.cli.changes import opened

    with opened(options, Intent(tuple(options.group))) as releases:
        return releases.propose()


def _offline_plan(options: argparse.Namespace) -> Plan:
    if options.group:
        raise InputError(Problem("this goes with --live; other plans cover the whole release", "--group"))
    chosen = selection(options)
    if options.base is not None:
        if options.base == "-" and "-" in options.values:
            raise InputError(Problem("standard input can hold the values or the base, not both"))
        fleets = resolve_and_warn(chosen.releases())
        return traced_plan(stored_base(options.base, is_complete=options.all and not options.namespace), fleets)
    with Revision(options.base_ref, os.path.dirname(options.config) or ".") as revision:
        # A file that nodemill.yaml lists has to exist.
        releases = chosen.releases() if chosen.uses_project() else without_deleted_files(revision, chosen.releases())
        fleets = resolve_and_warn(releases)
        base, base_fleets = base_at(revision, chosen)
    return traced_plan(base, fleets, base_fleets)
