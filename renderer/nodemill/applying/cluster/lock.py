"""The lock that keeps one run from pruning the templates that another is about to use."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus

from nodemill.kube.client import Client
from nodemill.kube.lock import locked
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.rollout.events import Event, Report

RequireLock = Callable[[], None]  # to call before each write


@contextmanager
def release_lock(client: Client, namespace: str, release: str, report: Report) -> Iterator[RequireLock]:
    """Someone who may not write a Lease there goes on without, and is told."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(locked(client.api(kinds.LEASE, namespace), f"nodemill-lock.{release}"))
        except ApiError as error:
            if error.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                raise
            report(Event(release, f"is not locked against other runs: {error}", True))
            yield lambda: None
        else:
            yield lock.require
            lock.require()  # a write that was on its way during a stall may have come too late
