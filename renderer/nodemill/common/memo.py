"""Work that groups or their objects have in common, done once."""

from collections.abc import Callable
from functools import wraps
from operator import is_
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def shared(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a pure function. Gives the last result again while the arguments are the very same objects.

    Settings are, for all groups that inherit them, as merging copies only what it changes.
    """
    last: tuple[tuple[object, ...] | None, Any] = None, None

    @wraps(function)
    def remembering(*arguments: *Arguments) -> Result:
        nonlocal last
        known = last  # as another thread may replace it
        if known[0] is None or not all(map(is_, known[0], arguments)):
            known = last = arguments, function(*arguments)
        result: Result = known[1]
        return result

    return remembering
