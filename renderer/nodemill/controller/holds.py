"""A person's request to hold a machine or to let it go, carried from its VNode to the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nodemill.common.errors import BackendError
from nodemill.common.moments import timestamp
from nodemill.common.wording import printable
from nodemill.controller.journal import Journal
from nodemill.controller.store import Store
from nodemill.controller.vnode_match import is_machine_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.requests import HOLD, LONGEST_REASON, UNHOLD
from nodemill.rollout.backends import Backends
from nodemill.rollout.machine import REMAINS, Hold, Machine, Note


class Holds:
    def __init__(self, store: Store, backends: Backends, journal: Journal) -> None:
        self._store, self._backends, self._journal = store, backends, journal
        self._failures: dict[str, str] = {}  # by the machine's ID, so that each is told once

    def obeyed(self, vnodes: Iterable[Manifest], machines: Sequence[Machine]) -> list[Machine]:
        """One unit's machines. A hold counts from its request on, and its end only once the backend shows it."""
        asking = [vnode for vnode in vnodes if not annotations_of(vnode).keys().isdisjoint([HOLD, UNHOLD])]

        def obeying(machine: Machine) -> Machine:
            vnode = next((vnode for vnode in asking if is_machine_of(vnode, machine)), None)
            can_be_marked = machine.id and (machine.state not in REMAINS or machine.is_held)
            return self._answer(vnode, machine) if vnode and can_be_marked else machine

        return list(map(obeying, machines))

    def _answer(self, vnode: Manifest, machine: Machine) -> Machine:
        reason = annotations_of(vnode).get(HOLD)
        hold = None if reason is None else Hold(printable(reason)[:LONGEST_REASON], timestamp())
        try:
            self._backends.note(machine, Note.HOLD, hold.note if hold else "")
        except BackendError as error:
            if self._failures.get(machine.id) != str(error):
                self._journal.note(vnode, "Hold", f"its hold cannot be written: {error}", is_warning=True)
            self._failures[machine.id] = str(error)
            return replace(machine, hold=machine.hold or (hold and Hold(hold.reason)))
        self._failures.pop(machine.id, None)
        self._store.remove_annotations(vnode, [HOLD, UNHOLD])
        self._journal.note(vnode, "Hold", f"is {hold}" if hold else "is no longer held")
        return replace(machine, hold=hold or machine.hold)
