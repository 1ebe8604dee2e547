"""What a driver has to offer."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from nodemill.common.errors import BackendError
from nodemill.rollout.machine import Custody, Key, Machine, Note, Observation, Owner, RetainedDisk, State, grouped
from nodemill.rollout.target import DEFAULT_DRAIN_SECONDS, Desired, Target

# The first release had all of these here, and a driver written for it imports them.
__all__ = [
    "DEFAULT_DRAIN_SECONDS",
    "Demand",
    "Desired",
    "Driver",
    "HeldUpError",
    "Key",
    "Machine",
    "Observation",
    "Owner",
    "RetainedDisk",
    "State",
    "Target",
    "grouped",
]


class HeldUpError(BackendError):
    """A step has to wait for something outside, such as a PodDisruptionBudget. That is no failure."""


@dataclass(frozen=True)
class Demand:
    """The machines that one group is about to create, for a driver to check."""

    group: tuple[Desired, ...]
    creating: tuple[Desired, ...]
    replacing: tuple[Machine, ...]
    extra: int  # how many more machines than now it will have at most

    @property
    def adding(self) -> tuple[Desired, ...]:
        """Those that replace none. They come up first, while all old machines still run."""
        filled = {machine.key.slot for machine in self.replacing}
        return tuple(desired for desired in self.creating if desired.slot not in filled)

    @property
    def making_room(self) -> tuple[Machine, ...]:
        """The replaced machines, but for as many as a surge keeps while their successors come up."""
        return self.replacing[max(self.extra - (len(self.creating) - len(self.replacing)), 0) :]


class Driver(Protocol):
    """Runs one owner's machines on one kind of backend, and never changes anything else there.

    A method may be cut short anywhere. Whatever it leaves, `observe` reports as a machine and `delete` removes.
    Methods are called from several threads, and raise BackendError.
    """

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        """Writes nothing. What cannot be reached is an error or an unknown machine, and never an empty list.

        `wanted` tells it what a machine was made as, and which slots a host that is down should have.
        """

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        """Every reason why the demands cannot be met. Writes nothing."""

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        """Every reason why `delete` would fail halfway, such as a snapshot of a disk that has to go. Writes nothing."""

    def warnings(self, target: Target) -> list[str]:
        """What looks wrong with a group that can be run nonetheless. Writes nothing."""

    def lock(self) -> AbstractContextManager[None]:
        """Keeps other processes from changing the owner's machines. It does not outlive this process for long."""

    def require_lock(self) -> None:
        """Raises if the lock has been lost. A driver asks this itself before each of its own writes."""

    def has_stale_lock(self) -> bool:
        """Whether a process that was killed has left something of its lock, which the next one to lock removes."""

    def create(self, desired: Desired) -> None:
        """Returns once the machine is on its way up."""

    def start(self, machine: Machine) -> None: ...

    def mark(self, machine: Machine, custody: Custody) -> None:
        """Stores the custody, and completes the marks of the machine and its disks. It keeps running."""

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        """Undoes its repairable drift. `desired` is None if it is outdated."""

    def note(self, machine: Machine, note: Note, text: str) -> None:
        """Empty text removes the note."""

    def console(self, machine: Machine) -> str:
        """The end of what its guest has written there, secrets included."""

    def delete(self, machine: Machine, keep: frozenset[str]) -> str | None:
        """Returns once it is gone with all its parts, except its retained disks and those that `keep` names.

        It gives a remark for the user if it had to use force.

        Only what the gate has passed is deleted. On its own, a driver removes just what a failed `create` has made.
        """

    def delete_disk(self, disk: RetainedDisk) -> None: ...

    def close(self) -> None: ...
