"""A lock for a cloud that has none: an empty security group, renewed while we work.

A process creates its own and then lists them all. It withdraws if another is alive, so two never both go on.
"""

import contextlib
import os
import re
import socket
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from nodemill.common.errors import BackendError
from nodemill.common.holder import lock_is_taken, this_process
from nodemill.common.moments import Moment
from nodemill.common.trees import Map
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.rollout.machine import Owner

LEASE_SECONDS = 90

_RENEW_SECONDS = 15
_TRUSTED_SECONDS = 60  # after a renewal; well before others take the lock for expired


class _Tenure:
    """One holding of the lock. Once it has lapsed it stays lost, as another process may have worked meanwhile."""

    def __init__(self) -> None:
        self.renewed_at = Moment.now()
        self.is_removed = False
        self.released = threading.Event()

    @property
    def loss(self) -> str:
        """What has become of the lock, if we cannot count on it."""
        if self.is_removed:
            return "was removed while we held it"
        return "could not be renewed in time" if self.renewed_at.age > _TRUSTED_SECONDS else ""


class Lease:
    def __init__(self, cloud: Cloud, owner: Owner) -> None:
        self._cloud = cloud
        self._name = owner.lock_name
        self._tenure: _Tenure | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self._make_room()
        body = {"security_group": {"name": self._name, "description": _holder()}}
        tenure = _Tenure()
        ours = self._cloud.request("network", "POST", "/security-groups", body)["security_group"]
        try:
            self._remove_or_yield_to_others(ours)
            threading.Thread(target=self._renew, args=(ours["id"], tenure), daemon=True).start()
            self._tenure = tenure
            yield
        finally:
            tenure.released.set()
            self._tenure = None
            with contextlib.suppress(BackendError):  # it will expire
                self._remove(ours)

    def ensure_held(self) -> None:
        """Call before each write."""
        if self._tenure is None:
            raise BackendError(f"{self._cloud.label}: the lock on this release is not held")
        self.ensure_not_lost()

    def ensure_not_lost(self) -> None:
        if (tenure := self._tenure) and (loss := tenure.loss):
            raise BackendError(f"{self._cloud.label}: the lock on this release {loss}; run the command again")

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
                taken = lock_is_taken("".join(re.findall(r"\((.*)\)", other["description"])), other["created_at"])
                fix = f"try again when it is done, or {LEASE_SECONDS} s after it was killed"
                raise BackendError(f"{self._cloud.label}: {taken}; {fix}")
            self._remove(other)

    def _remove(self, group: Map) -> None:
        self._cloud.find("network", "DELETE", f"/security-groups/{group['id']}")

    def _renew(self, group_id: str, tenure: _Tenure) -> None:
        while not (tenure.released.wait(_RENEW_SECONDS) or tenure.loss):
            asked_at = Moment.now()
            with contextlib.suppress(BackendError):
                body = {"security_group": {"description": f"{_holder()} at {asked_at.monotonic:.0f}"}}
                if self._cloud.find("network", "PUT", f"/security-groups/{group_id}", body) is None:
                    tenure.is_removed = True
                elif not tenure.loss:
                    tenure.renewed_at = asked_at


def _holder() -> str:
    return f"held by {os.getpid()} on {_process_table()} ({this_process()})"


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
