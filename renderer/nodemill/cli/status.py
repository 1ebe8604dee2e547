import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from nodemill.applying.model import GroupStatus, Intent, Survey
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
from nodemill.common.trees import Map
from nodemill.common.wording import printable
from nodemill.rollout.machine import Hold

_COLUMNS = ("release", "group", "slot", "name", "state", "current", "address", "host")
_DISK_COLUMNS = ("release", "group", "slot", "retained disk", "id", "host")


def register(commands: Commands) -> None:
    examples = ["nodemill status lab -f values.yaml", "nodemill status --all --check --format json"]
    parser = add_command(commands, "status", run, "show which machines run, and whether they are current", examples)
    add_release_arguments(parser)
    add_group_argument(parser)
    add_cluster_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a machine is down, outdated or drifted")


def run(options: argparse.Namespace) -> Status:
    with opened(options, Intent(tuple(options.group))) as releases:
        survey, waits = releases.survey(), releases.waits()
    report("warning", map(Problem, survey.warnings))
    if options.format == "json":
        parts = {"machines": survey.machines, "groups": waits, "retainedDisks": survey.disks, "halts": survey.halts}
        print(json.dumps({"formatVersion": 1, **parts}, indent=2, default=asdict))
    else:
        machines = [{**asdict(row), "current": "yes" if row.current else "no"} for row in survey.machines]
        disks = [{**asdict(row), "retained disk": row.name} for row in survey.disks]
        remarks = "\n".join(map(printable, _remarks(survey, waits)))
        print(*filter(None, [_table(_COLUMNS, machines), disks and _table(_DISK_COLUMNS, disks), remarks]), sep="\n\n")
    faults = [Problem(f"{row.name or row.group} is {row.fault}") for row in survey.machines if row.fault]
    report("error", faults if options.check else ())
    return Status.CHECK_FAILED if options.check and faults else Status.OK


def _remarks(survey: Survey, waits: Sequence[GroupStatus]) -> Iterator[str]:
    for machine in survey.machines:
        if machine.hold:
            yield f"{machine.name} is {Hold(**machine.hold)}."
        yield from (f"{machine.name} has drifted: {text}." for text in machine.drift)
    for disk in (disk for disk in survey.disks if disk.detail):
        yield f"The retained disk {disk.name} of slot {disk.slot} in {disk.release}/{disk.group}: {disk.detail}."
    yield from (f"{halt.release}/{halt.group} has halted: {halt.reason}." for halt in survey.halts)
    halted = {(halt.release, halt.group) for halt in survey.halts}
    others = (row for row in waits if row.message and (row.release, row.group) not in halted)
    yield from (f"{row.release}/{row.group} {row.message}." for row in others)


def _table(columns: Sequence[str], rows: Sequence[Map]) -> str:
    cells = [[column.upper() for column in columns]]
    cells += ([printable("" if row[column] is None else str(row[column])) for column in columns] for row in rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
