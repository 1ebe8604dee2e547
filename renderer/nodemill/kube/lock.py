"""A Lease as the lock of one run. Once it is lost it stays lost, as another process may have worked meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from nodemill.common.errors import BackendError
from nodemill.common.holder import lock_is_taken
from nodemill.common.trees import lookup
from nodemill.kube.client import Api
from nodemill.kube.lease import LEASE_SECONDS, Lease

_WAIT_SECONDS = LEASE_SECONDS + 5  # long enough for the Lease of a killed process to expire


class Lock:
    def __init__(self, lease: Lease) -> None:
        self._lease, self._term = lease, lease.terms

    def require(self) -> None:
        """Call before each write."""
        if not self._lease.is_held:
            self._lease.renew()  # after a pause, the server knows whether anyone has come between
        if not self._lease.is_held or self._lease.terms != self._term:
            raise BackendError("the lock on this release was lost, so the run has stopped; run the command again")


@contextmanager
def locked(leases: Api, name: str) -> Iterator[Lock]:
    lease, deadline = Lease(leases, name), time.monotonic() + _WAIT_SECONDS
    with lease.contending(is_kept=False):
        while not lease.is_held:
            if time.monotonic() > deadline:
                theirs = lookup(leases.get(name), ("spec",), {})
                taken = lock_is_taken(
                    theirs.get("holderIdentity", "").rpartition("_")[0], theirs.get("acquireTime", "")
                )
                raise BackendError(f"{taken}; try again when it is done")
            time.sleep(0.2)
        yield Lock(lease)
