"""Problems as GitHub's workflow commands, which a pull request shows beside their lines."""

import os.path

from nodemill.common.errors import Problem
from nodemill.common.wording import printable


def annotation(severity: str, problem: Problem, title: str = "") -> str:
    """`severity` is error, warning or notice."""
    file, _, line = problem.source.rpartition(":")
    file, line = (file, line) if line.isdecimal() else (problem.source, "")
    properties = {"title": f"nodemill {title}".strip()}
    if os.path.isfile(file):
        # GitHub finds a file from the repository's root, wherever the step runs.
        properties |= {"file": os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or None), "line": line}
        problem = problem._replace(source="")
    listed = ",".join(f"{name}={_escaped(value, '%:,')}" for name, value in properties.items() if value)
    return f"::{severity} {listed}::{_escaped(str(Problem(*problem)), '%')}"


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(sign):02X}" if sign in special else sign for sign in printable(text))
