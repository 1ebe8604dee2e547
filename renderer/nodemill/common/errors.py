"""What nodemill raises, and how it describes a fault in its input."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    """One error or warning. `source` is a file and line, or a flag. `message` gives the cause, then the fix."""

    message: str
    source: str = ""
    key: str = ""

    def __str__(self) -> str:
        return ": ".join(part for part in (self.source, self.key, self.message) if part)


class NodemillError(Exception):
    """The base of every error that nodemill raises on purpose. Its text never holds a secret."""


class InputError(NodemillError):
    """The values, files or arguments are wrong. `problems` lists all that was found."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        self.problems = (problems,) if isinstance(problems, Problem) else tuple(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class BackendError(NodemillError):
    """A backend failed, or a rollout halted."""


class TransientError(BackendError):
    """The request may succeed if it is repeated. The failed attempt may still have taken effect."""
