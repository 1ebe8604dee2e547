"""The command line: a module per command, with no logic of its own."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from nodemill.cli.console import HelpFormatter, Status, report
from nodemill.common.assets import chart_data
from nodemill.common.errors import BackendError, InputError, Problem

COMMANDS = (
    *("init", "render", "crds", "lint", "explain", "plan", "golden"),
    *("apply", "status", "logs", "inventory", "hold", "unhold", "replace", "destroy"),
    *("prune-templates", "adopt", "controller", "chart", "completion"),
)


def main(arguments: Sequence[str] | None = None) -> int:
    _prepare_streams()
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = make_parser(arguments[0] if arguments else "")
    if "_ARGCOMPLETE" in os.environ:
        import_module("nodemill.cli.completion").complete(parser)
    options = parser.parse_args(arguments)
    try:
        status: Status = options.run(options)
        sys.stdout.flush()
    except InputError as error:
        report("error", error.problems)
        return Status.BAD_INPUT
    except BackendError as error:
        report("error", map(Problem, str(error).split("\n")))
        return Status.BACKEND_FAILED
    except BrokenPipeError:
        _drop_output()  # the reader has what it wanted
        return Status.CLOSED_PIPE
    except OSError as error:
        report("error", [Problem(error.strerror or str(error), str(error.filename or ""))])
        if error.errno == errno.ENOSPC and not error.filename:
            _drop_output()
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted; run the command again to go on", file=sys.stderr)
        return Status.INTERRUPTED
    return status


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it is closed, and `print` would send warnings into the manifests
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # manifests are UTF-8 in every locale


def _drop_output() -> None:
    """Or Python would fail once more when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def make_parser(first_argument: str = "") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nodemill",
        description="Says which Kubernetes machines a change replaces and why,\nand renders and rolls out node groups.",
        formatter_class=HelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"nodemill {chart_data('Chart.yaml')['version']}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only the command that runs is imported, so that none slows down the start of another.
    for name in [first_argument] if first_argument in COMMANDS else COMMANDS:
        import_module(f"nodemill.cli.{name.replace('-', '_')}").register(commands)
    return parser
