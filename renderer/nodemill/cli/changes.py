"""The steps of every command that changes something: show the plan, ask, carry it out, and sum up."""

import argparse
import sys
from contextlib import AbstractContextManager
from dataclasses import replace

from nodemill.applying.model import Intent
from nodemill.applying.releases import LiveReleases, open_releases
from nodemill.cli.arguments import add_cluster_arguments, duration, resolve_and_warn, selection
from nodemill.cli.console import Status, wants_colour
from nodemill.cli.progress import progress
from nodemill.common.errors import InputError, Problem
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.plan.gates import with_gate
from nodemill.plan.model import Effect, Plan
from nodemill.reports.text import to_text


def add_confirmation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask; required without a terminal")
    parser.add_argument("--dry-run", action="store_true", help="show the plan and run the checks, and change nothing")


def add_change_arguments(parser: argparse.ArgumentParser) -> None:
    add_confirmation_arguments(parser)
    summary = "how long to wait for a cluster's rollouts (1h), and for each machine that nodemill runs itself"
    parser.add_argument("--timeout", type=duration, metavar="DURATION", help=summary)
    summary = "take machines that another controller runs, or that joined another cluster"
    parser.add_argument("--take-over", action="store_true", help=summary)
    add_cluster_arguments(parser)
    parser.set_defaults(max_disrupted=None)


def access(options: argparse.Namespace) -> Access:
    return Access(options.kubeconfig, options.context)


def opened(options: argparse.Namespace, intent: Intent) -> AbstractContextManager[LiveReleases]:
    return open_releases(resolve_and_warn(selection(options).releases()), intent, access(options), options.via_cluster)


def change(options: argparse.Namespace, intent: Intent) -> Status:
    with opened(options, replace(intent, take_over=options.take_over)) as releases:
        plan = with_gate(releases.propose(), options.max_disrupted)
        print(to_text(plan, wants_colour()), end="", flush=True)
        if any(group.effect == Effect.REFUSED for group in plan.groups):
            releases.check()  # a server that refuses is a failed backend, whether or not the plan saw it coming
        if plan.errors:
            return Status.CHECK_FAILED
        releases.check()
        if options.dry_run or not releases.has_work:
            return Status.OK
        clusters = _deleted_clusters(plan) if intent.destroy else []
        if not (_named(clusters, options.confirm) if clusters else releases.only_waits or confirmed(options)):
            return Status.CHECK_FAILED
        with progress() as show:
            for summary in releases.carry_out(show):
                print(summary, flush=True)
    return Status.OK


def _deleted_clusters(plan: Plan) -> list[str]:
    """Any part of a cluster counts, as a run may have been killed between two of them."""
    parts = [kind.name for kind in kinds.rendered_for(kinds.Purpose.CLUSTER)]
    names = [item.name for item in plan.objects if item.kind in parts]
    return sorted({*names, *(group.cluster for group in plan.groups if group.is_control_plane)})


def _named(clusters: list[str], given: list[str]) -> bool:
    """--yes is not enough here: it may be in a script that was written when the release had only workers."""
    for name in (name for name in clusters if name not in given):
        if given or not sys.stdin.isatty():
            raise InputError(Problem(f"this deletes the whole cluster {name}; to go ahead, pass --confirm {name}"))
        print(
            f"This deletes the whole cluster {name}. Type its name to go ahead: ", end="", file=sys.stderr, flush=True
        )
        if sys.stdin.readline().strip() != name:
            return False
    return True


def confirmed(options: argparse.Namespace) -> bool:
    if options.yes:
        return True
    if not sys.stdin.isatty():
        raise InputError(Problem("there is no terminal to ask on; pass --yes to go ahead"))
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
