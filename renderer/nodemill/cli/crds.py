import argparse
import sys

from nodemill.cli.arguments import Commands, add_command
from nodemill.cli.console import Status
from nodemill.objects.crds import crds
from nodemill.objects.writer import to_stream


def register(commands: Commands) -> None:
    examples = ["nodemill crds | kubectl apply --server-side -f -"]
    add_command(commands, "crds", run, "print our CRDs, which Helm installs but never upgrades", examples)


def run(options: argparse.Namespace) -> Status:
    sys.stdout.write(to_stream(crds()))
    return Status.OK
