import argparse
import os.path
import sys
import time
from dataclasses import replace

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
    whole_number,
)
from nodemill.cli.console import Status, wants_colour
from nodemill.common.errors import InputError, Problem
from nodemill.common.wording import printable, some
from nodemill.gitops.git import Revision
from nodemill.gitops.history import without_deleted_files
from nodemill.gitops.plans import gates_of, plan_against_ref
from nodemill.gitops.stored import stored_base, stored_objects, usual_namespace
from nodemill.groups.model import Fleet
from nodemill.objects.normalize import in_namespace
from nodemill.plan.compare import Base, Head
from nodemill.plan.gates import ReleaseGate, with_gate
from nodemill.plan.model import Plan, combined, unseen
from nodemill.reports.data import to_json
from nodemill.reports.markdown import to_markdown
from nodemill.reports.text import to_text
from nodemill.trace.findings import with_findings
from nodemill.trace.plans import distrusting, manifests_plan, traced_plan
from nodemill.values.releases import DEFAULT_NAMESPACE


def register(commands: Commands) -> None:
    examples = [
        "nodemill plan --all --base-ref origin/main --max-disrupted 10",
        "nodemill plan --all --base-ref origin/main --format markdown > comment.md",
        "helm get manifest prod | nodemill plan prod -f values.yaml --base -",
        "nodemill plan --base old.yaml --head new.yaml",
        "helm template prod ./any-chart -n clusters | nodemill plan --live --head - -n clusters",
    ]
    parser = add_command(commands, "plan", run, "say which machines a change replaces, and why", examples)
    add_release_arguments(parser)
    against = parser.add_argument_group("what to compare with").add_mutually_exclusive_group(required=True)
    against.add_argument(
        "--base", type=not_empty, metavar="MANIFESTS", help="a file or folder of rendered manifests, or -"
    )
    against.add_argument("--base-ref", type=not_empty, metavar="GITREF", help="the same releases at this git ref")
    against.add_argument("--live", action="store_true", help="the objects and machines that exist now")
    summary = "in place of values, the manifests of any tool: a file, a folder or -"
    parser.add_argument("--head", type=not_empty, metavar="MANIFESTS", help=summary)
    parser.add_argument("--format", choices=["text", "markdown", "json"], default="text")
    add_gate_argument(parser)
    summary = "lift every limit, if the plan replaces or deletes no more machines than this"
    parser.add_argument("--approve", type=whole_number, metavar="N", help=summary)
    add_group_argument(parser)
    add_cluster_arguments(parser)


def run(options: argparse.Namespace) -> Status:
    if options.group and (options.head or not options.live):
        raise InputError(Problem("this goes with --live and values; other plans cover the whole release", "--group"))
    if [options.base, options.head, *options.values].count("-") > 1:
        raise InputError(Problem("standard input can hold only one of the values, the base and the head"))
    plan, gates = (_plan_manifests(options), []) if options.head else _plan_releases(options)
    plan = with_gate(plan, options.max_disrupted, gates, options.approve)
    if plan.schedules:
        from nodemill.rollout.windows import with_next_windows

        plan = with_next_windows(plan, time.time())
    if options.format == "text":
        sys.stdout.write(to_text(plan, wants_colour()))
    else:
        sys.stdout.write(to_json(plan) if options.format == "json" else to_markdown(plan))
    if plan.errors and not (options.format == "text" and sys.stdout.isatty()):
        print(*(f"error: {printable(error)}" for error in plan.errors), sep="\n", file=sys.stderr)
    return Status.CHECK_FAILED if plan.errors else Status.OK


def _plan_manifests(options: argparse.Namespace) -> Plan:
    if options.base_ref or options.all or options.values or options.flags:
        raise InputError(Problem("this goes with --base or --live, and takes no values", "--head"))
    if not (rendered := stored_objects(options.head)):
        raise InputError(Problem("this holds no objects; did the command that renders them fail?", "--head"))
    if options.live:
        from nodemill.applying.cluster.manifests import live_base
        from nodemill.cli.changes import access
        from nodemill.kube.client import Client

        client = Client(access(options))
        rendered = in_namespace(rendered, options.namespace or DEFAULT_NAMESPACE)
        with distrusting():
            base = live_base(client, rendered)
    else:
        base = _stored_base(options, options.max_disrupted is not None)
        namespace = options.namespace or usual_namespace([*base.objects, *rendered]) or DEFAULT_NAMESPACE
        base, rendered = replace(base, objects=in_namespace(base.objects, namespace)), in_namespace(rendered, namespace)
    return manifests_plan(base, Head(rendered, [], owner=options.release or ""))


def _plan_releases(options: argparse.Namespace) -> tuple[Plan, list[ReleaseGate]]:
    chosen = selection(options)
    if options.base_ref:
        with Revision(options.base_ref, os.path.dirname(options.config) or ".") as revision:
            ours = [release for release in chosen.listed() if not release.source]
            # A file that nodemill.yaml lists has to exist.
            fleets = resolve_and_warn(ours if chosen.uses_project() else without_deleted_files(revision, ours))
            return plan_against_ref(revision, chosen, fleets)
    listed = chosen.listed()
    gates = gates_of(listed)
    fleets = resolve_and_warn(chosen.releases())
    if options.live:
        plan = _live_plan(options, fleets)
    else:
        plan = traced_plan(_stored_base(options, bool(gates) or options.max_disrupted is not None), fleets)
    others = some([release.name for release in listed if release.source])
    left_out = [f"Other tools render {others}, which only --base-ref plans."] if others else []
    return combined([with_findings(plan, fleets), unseen(left_out)]), gates


def _live_plan(options: argparse.Namespace, fleets: list[Fleet]) -> Plan:
    from nodemill.applying.model import Intent
    from nodemill.applying.releases import open_releases
    from nodemill.cli.changes import access

    with open_releases(fleets, Intent(tuple(options.group)), access(options), options.via_cluster) as releases:
        return releases.propose()


def _stored_base(options: argparse.Namespace, has_gate: bool) -> Base:
    base = stored_base(options.base, is_complete=options.all and not options.namespace)
    if has_gate and not base.objects:
        message = "this holds no objects, so no gate could fail; did the command that gives them fail?"
        raise InputError(Problem(message, "--base"))
    return base
