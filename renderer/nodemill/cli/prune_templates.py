import argparse
from datetime import timedelta

from nodemill.applying.cluster.lock import release_lock
from nodemill.applying.cluster.prune import old_templates
from nodemill.applying.cluster.writes import delete_all
from nodemill.cli.arguments import Commands, add_cluster_arguments, add_command, duration
from nodemill.cli.changes import access, add_confirmation_arguments, confirmed
from nodemill.cli.console import Status
from nodemill.cli.progress import progress
from nodemill.common.wording import counted
from nodemill.kube.client import Client
from nodemill.values.releases import DEFAULT_NAMESPACE


def register(commands: Commands) -> None:
    examples = [
        "nodemill prune-templates prod-nodes -n clusters --dry-run",
        "nodemill prune-templates prod-nodes --yes",
    ]
    summary = "delete a release's old templates, whichever tool deploys it"
    parser = add_command(commands, "prune-templates", run, summary, examples)
    parser.add_argument("release", metavar="RELEASE")
    parser.add_argument("-n", "--namespace", default=DEFAULT_NAMESPACE, help="the release's namespace (%(default)s)")
    summary = "leave younger ones, which a running sync may be about to use (10m)"
    parser.add_argument("--min-age", type=duration, default=600, metavar="DURATION", help=summary)
    add_confirmation_arguments(parser)
    add_cluster_arguments(parser, has_vnodes=False)


def run(options: argparse.Namespace) -> Status:
    client = Client(access(options))
    search = (client, options.namespace, options.release, timedelta(seconds=options.min_age))
    shown = old_templates(*search)
    for live in shown:
        print(f"- {live['kind']} {live['metadata']['name']}")
    print(f"{counted(len(shown), 'template')} to delete.", flush=True)
    if options.dry_run or not shown:
        return Status.OK
    if not confirmed(options):
        return Status.CHECK_FAILED
    with progress() as show, release_lock(client, options.namespace, options.release, show) as require_lock:
        delete_all(client, [live for live in old_templates(*search) if live in shown], require_lock, show)
    return Status.OK
