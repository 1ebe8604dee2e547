"""Deletes a unit's retained disks that a command has approved, once its machines have settled."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future

from nodemill.common.errors import BackendError
from nodemill.rollout.backends import Backends
from nodemill.rollout.events import Event, Report
from nodemill.rollout.gate import Doubt, Group, Reason, judge
from nodemill.rollout.machine import RetainedDisk

_RETRY_SECONDS = 30


class DiskRemoval:
    def __init__(self, backends: Backends, workers: Executor, report: Report) -> None:
        self._backends, self._workers, self._report = backends, workers, report
        self._under_way: dict[RetainedDisk, Future[Reason | Doubt]] = {}
        self._failures: dict[RetainedDisk, tuple[str, float]] = {}  # why, and when to try again

    @property
    def is_under_way(self) -> bool:
        return bool(self._under_way)

    def collect(self) -> None:
        for disk in [disk for disk, future in self._under_way.items() if future.done()]:
            try:
                self._report(Event(str(disk), f"deleted, because {self._under_way.pop(disk).result().text}", True))
            except BackendError as error:
                retry_at = self._backends.clock.now() + _RETRY_SECONDS
                self._failures[disk] = f"{disk} could not be deleted: {error}", retry_at

    def advance(self, disks: Sequence[RetainedDisk], group: Group, lock: Callable[[], bool]) -> list[str]:
        """Gives why each disk that is stuck is, once nothing else is left to do."""
        now, stuck = self._backends.clock.now(), []
        self._failures = {disk: failure for disk, failure in self._failures.items() if now < failure[1]}
        for disk in () if self._under_way else disks:
            if isinstance(verdict := judge(disk, group), Doubt):
                stuck.append(verdict.text)
            elif disk in self._failures:
                stuck.append(self._failures[disk][0])
            elif lock():
                self._under_way[disk] = self._workers.submit(self._backends.delete_disk, disk, group)
        return stuck if len(stuck) == len(disks) else []
