import argparse

from nodemill.applying.one_machine import hold
from nodemill.cli.arguments import Commands, add_cluster_arguments, add_command, add_machine_arguments, one_fleet
from nodemill.cli.changes import access
from nodemill.cli.console import Status
from nodemill.common.holder import user_at_host
from nodemill.objects.requests import LONGEST_REASON


def register(commands: Commands) -> None:
    examples = ["nodemill hold lab lab-workers-1 --reason 'reading its crash dump' -f values.yaml"]
    parser = add_command(
        commands, "hold", run, "keep nodemill from starting, replacing or deleting a machine", examples
    )
    add_machine_arguments(parser)
    add_cluster_arguments(parser)
    parser.add_argument("--reason", type=_reason, default=f"by {user_at_host()}", help="for whoever finds it held")


def run(options: argparse.Namespace) -> Status:
    print(hold(one_fleet(options), access(options), options.via_cluster, options.machine, options.reason))
    return Status.OK


def _reason(text: str) -> str:
    reason = " ".join(text.split())
    if not (0 < len(reason) <= LONGEST_REASON and reason.isprintable()):
        raise argparse.ArgumentTypeError(f"expected 1 to {LONGEST_REASON} printable characters")
    return reason
