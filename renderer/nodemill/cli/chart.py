import argparse

from nodemill.cli.arguments import Commands, add_command
from nodemill.cli.console import Status
from nodemill.common.assets import CHART


def register(commands: Commands) -> None:
    examples = ['helm install prod "$(nodemill chart)" -f values.yaml']
    add_command(commands, "chart", run, "print the path of the Helm chart", examples)


def run(options: argparse.Namespace) -> Status:
    print(CHART)
    return Status.OK
