"""Exit statuses, and what goes to standard error."""

import argparse
import os
import sys
from collections.abc import Iterable
from enum import IntEnum

from nodemill.common.errors import Problem
from nodemill.common.wording import printable


class Status(IntEnum):
    OK = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    BACKEND_FAILED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=78)  # to ask the terminal, argparse would import shutil on every start


def report(severity: str, problems: Iterable[Problem]) -> None:
    for problem in dict.fromkeys(problems):
        print(f"{severity}: {printable(str(problem))}", file=sys.stderr)


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
