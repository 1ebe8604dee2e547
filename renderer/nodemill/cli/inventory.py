import argparse

from nodemill.applying.inventory import ansible_inventory, is_plain, ssh_config, why_left_out
from nodemill.applying.model import Intent
from nodemill.cli.arguments import (
    Commands,
    add_cluster_arguments,
    add_command,
    add_group_argument,
    add_release_arguments,
)
from nodemill.cli.changes import opened
from nodemill.cli.console import Status, report
from nodemill.common.errors import Problem
from nodemill.objects.writer import to_yaml


def register(commands: Commands) -> None:
    examples = [
        "nodemill inventory lab -f values.yaml > hosts.yaml",
        "nodemill inventory lab --format ssh --user debian",
    ]
    parser = add_command(commands, "inventory", run, "list the machines for Ansible or for SSH", examples)
    add_release_arguments(parser)
    add_group_argument(parser)
    add_cluster_arguments(parser)
    parser.add_argument("--format", choices=["ansible", "ssh"], default="ansible")
    parser.add_argument("--user", type=_user, help="the one to log in as")


def run(options: argparse.Namespace) -> Status:
    with opened(options, Intent(tuple(options.group))) as releases:
        survey = releases.survey()
    left_out = [
        f"{item.name or item.group} is left out, as {why}" for item in survey.machines if (why := why_left_out(item))
    ]
    report("warning", map(Problem, [*survey.warnings, *left_out]))
    machines = [machine for machine in survey.machines if not why_left_out(machine)]
    if options.format == "ssh":
        print(*ssh_config(machines, options.user), sep="\n", end="")
    else:
        print(to_yaml(ansible_inventory(machines, options.user)), end="")
    return Status.OK


def _user(text: str) -> str:
    if not is_plain(text):
        raise argparse.ArgumentTypeError(f"expected a user's name, not {text!r}")
    return text
