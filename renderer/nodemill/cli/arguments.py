"""The arguments that commands share: Helm's for values, and those that pick releases from `nodemill.yaml`."""

import argparse
import io
import re
from collections.abc import Callable
from typing import TypeAlias

from nodemill.cli.console import HelpFormatter, Status, report
from nodemill.common.durations import seconds
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.pinned import fetch_pinned_values
from nodemill.groups.model import Fleet
from nodemill.rendering.releases import resolve_all, warnings_of
from nodemill.values.files import ValuesFile
from nodemill.values.releases import DEFAULT_NAMESPACE, PROJECT_FILE, Release, Selection
from nodemill.values.schema import VALUES_SCHEMA

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_SET_FLAGS = {
    "--set": "set values, such as a.b=1,c={x,y}",
    "--set-string": "set values as text",
    "--set-json": "set values as JSON",
    "--set-file": "set a value to a file's content",
    "--set-literal": "set one value to text, commas and all",
}


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], Status], summary: str, examples: list[str]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
        formatter_class=HelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run)
    return parser


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", default=PROJECT_FILE, metavar="FILE", help="the list of releases (%(default)s)")


def add_release_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", nargs="?", metavar="RELEASE", help="without -f, its entry in nodemill.yaml is used")
    parser.add_argument("--all", action="store_true", help="every release in nodemill.yaml")
    add_values_arguments(parser)


def add_machine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", metavar="RELEASE")
    summary = "its name, that without the checksum, or its address"
    parser.add_argument("machine", type=not_empty, metavar="MACHINE", help=summary)
    parser.set_defaults(all=False)
    add_values_arguments(parser)


def add_values_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    values = parser.add_argument_group("values, as for Helm")
    values.add_argument("-n", "--namespace", type=not_empty, help=f"the release's namespace ({DEFAULT_NAMESPACE})")
    values.add_argument(
        "-f",
        "--values",
        action="extend",
        type=_file_list,
        default=[],
        metavar="FILE",
        help="a values file, or - for standard input; later ones win",
    )
    for flag, summary in _SET_FLAGS.items():
        values.add_argument(
            flag, dest="flags", action="append", type=_use_of(flag), default=[], metavar="KEY=VALUE", help=summary
        )
    values.add_argument("--values-key", metavar="KEY", help="where the values are nested in each file, such as a.b")


def not_empty(text: str) -> str:
    """An unset shell variable must not come to mean this folder, or the current cluster."""
    if not text:
        raise argparse.ArgumentTypeError("this is empty; is a variable unset?")
    return text


def _file_list(text: str) -> list[str]:
    """Helm reads it as a line of CSV."""
    if '"' not in text:
        return list(map(not_empty, text.split(",")))
    import csv

    return list(map(not_empty, next(csv.reader(io.StringIO(text)), [""])))


def _use_of(flag: str) -> Callable[[str], tuple[str, str]]:
    return lambda text: (flag, text)


def add_gate_argument(parser: argparse.ArgumentParser) -> None:
    summary = "exit with 1 if more machines than this are replaced or deleted"
    parser.add_argument("--max-disrupted", type=whole_number, metavar="N", help=summary)


def add_group_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--group", action="append", default=[], metavar="NAME", help="only this group; repeatable")


def add_cluster_arguments(parser: argparse.ArgumentParser, has_vnodes: bool = True) -> None:
    cluster = parser.add_argument_group("the cluster, as for kubectl")
    cluster.add_argument(
        "--kubeconfig", type=not_empty, metavar="FILE", help="in place of $KUBECONFIG and ~/.kube/config"
    )
    cluster.add_argument("--context", type=not_empty, metavar="NAME", help="in place of the current one")
    if has_vnodes:
        summary = "VNodes are objects there, which a controller runs"
        cluster.add_argument("--via-cluster", action="store_true", help=summary)


def duration(text: str) -> int:
    if not text or not re.fullmatch(VALUES_SCHEMA["definitions"]["duration"]["pattern"], text):
        raise argparse.ArgumentTypeError(f"expected a duration such as 90s or 10m, not {text!r}")
    return seconds(text)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def selection(options: argparse.Namespace) -> Selection:
    if options.all == bool(options.release):
        raise InputError(Problem("name one release, or pass --all for every release in nodemill.yaml"))
    if options.values_key and not options.values:
        raise InputError(Problem("this applies to the files of -f; in nodemill.yaml, write a key", "--values-key"))
    files = tuple(ValuesFile(path, options.values_key) for path in options.values)
    return Selection(options.release or None, options.namespace, files, tuple(options.flags), options.config)


def resolve_and_warn(releases: list[Release]) -> list[Fleet]:
    fetch_pinned_values(releases)
    fleets = resolve_all(releases)
    for warning in dict.fromkeys(warning for fleet in fleets for warning in warnings_of(fleet)):
        report("note" if warning.is_note else "warning", [warning])
    return fleets


def one_fleet(options: argparse.Namespace) -> Fleet:
    (fleet,) = resolve_and_warn(selection(options).releases())
    return fleet
