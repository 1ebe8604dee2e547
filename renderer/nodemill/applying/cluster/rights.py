"""Reading what only adds to a plan, and what a user may therefore lack the right to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from nodemill.kube.transport import ApiError


@contextmanager
def unless_forbidden() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
