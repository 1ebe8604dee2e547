"""A lock for a cloud that has none: an empty security group, renewed while we work.

A process creates its own and then lists them all. It withdraws if another is alive, so two never both go on.
"""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.rollout.model import Owner

LEASE_SECONDS = 90

_RENEW_SECONDS = 15


class Lease:
    def __init__(self, cloud: Cloud, owner: Owner) -> None:
        self._cloud = cloud
        self._name = owner.lock_name
        self._renewed_at: float | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self._make_room()
        body = {"security_group": {"name": self._name, "description": _holder()}}
        self._renewed_at = time.monotonic()
        ours = self._cloud.request("network", "POST", "/security-groups", body)["security_group"]
        released = threading.Event()
        try:
            self._remove_or_yield_to_others(ours)
            threading.Thread(target=self._renew, args=(ours["id"], released), daemon=True).start()
            yield
        finally:
            released.set()
            self._renewed_at = None
            with contextlib.suppress(BackendError):  # it will expire
                self._remove(ours)

    def ensure_held(self) -> None:
        """Call before each write. It fails well before anyone else may take the lease for expired."""
        if self._renewed_at is None or time.monotonic() - self._renewed_at > LEASE_SECONDS * 2 / 3:
            raise BackendError(f"{self._cloud.label}: the lock on this release could not be renewed")

    def is_stale(self) -> bool:
        """If the cloud tells no time, our own is good enough for a reason to look under the lock."""
        return any(_is_abandoned(group, self._cloud.time or datetime.now(UTC)) for group in self._all())

    def _all(self) -> list[Map]:
        listed = self._cloud.each("network", "/security-groups", name=self._name, project_id=self._cloud.project)
        return [item for item in listed if item["name"] == self._name and item["description"].startswith("held by ")]

    def _make_room(self) -> None:
        """The quota may hold one lock only."""
        for group in self._all():
            if _is_abandoned(group, self._cloud.time):
                self._remove(group)

    def _remove_or_yield_to_others(self, ours: Map) -> None:
        now = datetime.fromisoformat(ours["created_at"])  # the cloud's time, so that our own clock does not matter
        for other in (group for group in self._all() if group["id"] != ours["id"]):
            if not _is_abandoned(other, now):
                raise BackendError(
                    f"{self._cloud.label}: another nodemill is changing this release; try again when it is done, "
                    f"or {LEASE_SECONDS} s after it was killed"
                )
            self._remove(other)

    def _remove(self, group: Map) -> None:
        self._cloud.find("network", "DELETE", f"/security-groups/{group['id']}")

    def _renew(self, group_id: str, released: threading.Event) -> None:
        while not released.wait(_RENEW_SECONDS):
            asked_at = time.monotonic()
            with contextlib.suppress(BackendError):
                body = {"security_group": {"description": f"{_holder()} at {asked_at:.0f}"}}
                self._cloud.request("network", "PUT", f"/security-groups/{group_id}", body)
                self._renewed_at = asked_at


def _holder() -> str:
    return f"held by {os.getpid()} on {_process_table()}"


def _process_table() -> str:
    """Names the table in which our process ID means something; containers may share a host name."""
    try:
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return f"{socket.gethostname()}/{os.getpid()}"


def _is_abandoned(group: Map, now: datetime | None) -> bool:
    has_expired = now and (now - datetime.fromisoformat(group["updated_at"])).total_seconds() >= LEASE_SECONDS
    return has_expired or _has_ended(group["description"])


def _has_ended(holder: str) -> bool:
    """Whether the holder was a process of this machine that is gone, so that there is no need to wait."""
    match holder.split():
        case ["held", "by", pid, "on", table, *_]:
            return table == _process_table() and not Path("/proc", pid).exists()
    return False
