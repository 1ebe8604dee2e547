"""A few requests at a time."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_AT_ONCE = 8


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    if len(items := list(items)) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)
