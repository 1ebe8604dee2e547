"""Caches work that many groups have in common."""

from collections.abc import Callable
from functools import wraps
from operator import is_
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def shared(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Caches a pure function's last result, for as long as its arguments are the very same objects.

    Merging copies only what it changes, so groups that inherit a setting pass the same object.
    """
    last: tuple[tuple[object, ...] | None, Any] = None, None

    @wraps(function)
    def remembering(*arguments: *Arguments) -> Result:
        nonlocal last
        known = last  # read once, as another thread may replace it
        if known[0] is None or not all(map(is_, known[0], arguments)):
            known = last = arguments, function(*arguments)
        result: Result = known[1]
        return result

    return remembering
