"""The OpenStack driver. Ports and volumes are made before their server and deleted after it, each with its marks."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from http import HTTPStatus

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.openstack import checks, deletion, drift, marks, retention
from nodemill.drivers.openstack.catalog import Catalog, UnusableSpecError
from nodemill.drivers.openstack.cloud import Cloud, RefusedError
from nodemill.drivers.openstack.creation import Creator
from nodemill.drivers.openstack.inventory import Inventory, Parts, snapshotted, take_inventory
from nodemill.drivers.openstack.lease import Lease
from nodemill.drivers.openstack.machines import machines, unmarked
from nodemill.drivers.openstack.writer import Writer
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import Custody, Key, Machine, Note, Observation, Owner, RetainedDisk, State
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Desired, Target

_WAKE_UP = {"SHUTOFF": "os-start", "PAUSED": "unpause", "SUSPENDED": "resume"}
_CONSOLE_LINES = 10_000


class OpenStackDriver:
    def __init__(self, owner: Owner, settings: Map, clock: Clock) -> None:
        self._owner = owner
        self._cloud = Cloud(settings["cloud"])
        self._catalog = Catalog(self._cloud)
        self._lease = Lease(self._cloud, owner)
        self._writer = Writer(self._cloud, self._lease, clock)
        self._creator = Creator(owner, self._cloud, self._writer)
        self._inventory = Inventory()  # as last observed

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        self._lease.ensure_not_lost()  # a run that only waits has to stop too, and a controller to lock anew
        self._inventory = inventory = take_inventory(self._cloud, self._owner)
        found = (
            self._with_drift(machine, wanted.get(key))
            for key in inventory.parts
            for machine in machines(inventory, key)
        )
        return Observation(tuple(found), tuple(retention.retained_disks(inventory)))

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        self._catalog = Catalog(self._cloud)  # the controller runs for longer than images stay the same
        found = checks.problems(self._owner, self._cloud, self._catalog, demands, self._inventory)
        return [f"{self._cloud.label}: {problem}" for problem in found]

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        return self._deletion_problems(self._inventory, machines, keep)

    def warnings(self, target: Target) -> list[str]:
        found = [
            f"The retained disk {name} of slot {desired.slot} of {target.name} cannot be used: {why}."
            for desired in target.desired
            for name, why in retention.unusable(self._inventory, (desired.group, desired.slot)).items()
            if name in desired.retained_disks
        ]
        return [*found, *(checks.gpu_warnings(self._cloud, self._catalog, target.desired[0]) if target.gpus else ())]

    def lock(self) -> AbstractContextManager[None]:
        return self._lease.held()

    def require_lock(self) -> None:
        self._lease.ensure_held()

    def has_stale_lock(self) -> bool:
        return self._lease.is_stale()

    def create(self, desired: Desired) -> None:
        self._creator.create(desired, self._catalog, self._inventory)

    def start(self, machine: Machine) -> None:
        status = self._cloud.request("compute", "GET", f"/servers/{machine.id}")["server"]["status"]
        if status != "ACTIVE":
            action = {_WAKE_UP.get(status, "unshelve"): None}
            self._writer.write("compute", "POST", f"/servers/{machine.id}/action", action)

    def mark(self, machine: Machine, custody: Custody) -> None:
        """The server comes last, so that it needs marks for as long as any of its parts does."""
        inventory = self._inventory
        _ensure_unchanged(inventory, machine)
        parts, server = inventory.parts[machine.key], inventory.server_of(machine)
        lacking = unmarked(inventory, machine.key, server)
        for volume in {item["id"]: item for item in (*parts.used_volumes, *lacking.volumes)}.values():
            if not marks.has_own_id(volume) or marks.custody(volume) != custody:
                self._writer.mark_volume(volume, **custody._asdict())
        for tag in lacking.tags:
            self._writer.tag_port(parts.ports[0], tag)
        body = {"metadata": marks.marked(id=machine.id, **custody._asdict())}
        try:
            self._writer.write("compute", "POST", f"/servers/{machine.id}/metadata", body)
        except RefusedError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            raise TransientError(str(error)) from None  # it has been locked, or has begun a task, since we looked

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        inventory = self._inventory
        _ensure_unchanged(inventory, machine)
        for disk, volume in drift.to_attach(inventory, desired, inventory.server_of(machine)) if desired else ():
            body = {"volumeAttachment": {"volumeId": volume["id"], "tag": disk}}
            self._writer.write("compute", "POST", f"/servers/{machine.id}/os-volume_attachments", body)
            if self._writer.settled(volume["id"]).get("status") != "in-use":
                raise BackendError(f"{self._cloud.label}: Nova did not attach the volume {volume['id']}")

    def note(self, machine: Machine, note: Note, text: str) -> None:
        path = f"/servers/{machine.id}"
        if note == Note.HOLD:
            description = marks.description_with_hold(self._cloud.request("compute", "GET", path)["server"], text)
            self._cloud.request("compute", "PUT", path, {"server": {"description": description}})
        else:
            self._cloud.request("compute", "POST", f"{path}/metadata", {"metadata": marks.halt(text)})

    def console(self, machine: Machine) -> str:
        body = {"os-getConsoleOutput": {"length": _CONSOLE_LINES}}
        return str(self._cloud.request("compute", "POST", f"/servers/{machine.id}/action", body)["output"] or "")

    def delete(self, machine: Machine, keep: frozenset[str]) -> None:
        inventory = self._inventory
        if machine.key not in inventory.parts:
            return
        _ensure_unchanged(inventory, machine)
        # A long rollout leaves time for a snapshot or a lock that its first checks did not see.
        if problems := self._deletion_problems(inventory, [machine], keep):
            raise BackendError(problems[0])
        going, kept = deletion.deletion(inventory, machine, keep)
        for volume in kept:
            self._writer.mark_volume(volume, retained="true")
        # Once it is detached, only its ID tells a restored volume that was in use from a copy.
        for server in going.servers:
            for volume in retention.held_by(inventory, (machine.key.group, machine.key.slot), server):
                if not marks.has_own_id(volume):
                    self._writer.mark_volume(volume)
        self._writer.delete(going)

    def delete_disk(self, disk: RetainedDisk) -> None:
        self._writer.delete(Parts(volumes=[{"id": disk.id}]))

    def close(self) -> None:
        self._cloud.close()

    def _with_drift(self, machine: Machine, desired: Desired | None) -> Machine:
        if machine.state not in (State.READY, State.STOPPED) or machine.busy or machine.doubt:
            return machine
        given = desired.spec["openstack"] if desired else {}
        flavor = given.get("flavor", "")
        if "flavorID" in given:  # a server shows only its flavor's name
            with suppress(UnusableSpecError):
                flavor = self._catalog.flavor(given)["name"]
        server = self._inventory.server_of(machine)
        return replace(machine, drift=tuple(drift.drift(self._inventory, machine.key, server, desired, flavor)))

    def _deletion_problems(self, inventory: Inventory, going: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        planned = [deletion.deletion(inventory, machine, keep) for machine in going]
        with_snapshots = snapshotted(self._cloud) if any(item.going.volumes for item in planned) else set()
        return [
            f"{self._cloud.label}: {machine.name} cannot be deleted, because {problem}"
            for machine, item in zip(going, planned, strict=True)
            for problem in deletion.problems(inventory, machine, item, with_snapshots)
        ]


def _ensure_unchanged(inventory: Inventory, judged: Machine) -> None:
    """A step may have waited for its turn, and the latest look may show more than the one that it was decided on."""
    for now in machines(inventory, judged.key):
        is_same = (now.id, now.has_run, now.busy, now.hold) == (judged.id, judged.has_run, judged.busy, judged.hold)
        if is_same and not now.doubt and set(now.data_disks) <= set(judged.data_disks):
            return
    raise TransientError("it has changed since it was last seen")
