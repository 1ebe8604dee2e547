import argparse
import json
from dataclasses import asdict

from nodemill.applying.model import Intent, MachineStatus
from nodemill.cli.arguments import (
    Commands,
    add_cluster_arguments,
    add_command,
    add_group_argument,
    add_release_arguments,
)
from nodemill.cli.changes import opened
from nodemill.cli.console import Status
from nodemill.common.wording import printable

_COLUMNS = ("release", "group", "slot", "name", "state", "current", "address", "host")


def register(commands: Commands) -> None:
    examples = ["nodemill status lab -f values.yaml", "nodemill status --all --format json"]
    parser = add_command(commands, "status", run, "show which machines run, and whether they are current", examples)
    add_release_arguments(parser)
    add_group_argument(parser)
    add_cluster_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(options: argparse.Namespace) -> Status:
    with opened(options, Intent(tuple(options.group))) as releases:
        rows = releases.status()
    if options.format == "json":
        print(json.dumps({"formatVersion": 1, "machines": list(map(asdict, rows))}, indent=2))
    else:
        print(_table(rows))
    return Status.OK


def _table(rows: list[MachineStatus]) -> str:
    cells = [[column.upper() for column in _COLUMNS]]
    for row in rows:
        fields = {**asdict(row), "current": "yes" if row.current else "no"}
        cells.append([printable("" if fields[column] is None else str(fields[column])) for column in _COLUMNS])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
