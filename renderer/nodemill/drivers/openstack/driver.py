"""The OpenStack driver. Ports and volumes are made before their server and deleted after it, each with its marks."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.openstack import checks, marks, requests
from nodemill.drivers.openstack.catalog import Catalog
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.drivers.openstack.inventory import Parts, machines, take_inventory
from nodemill.drivers.openstack.lease import Lease
from nodemill.rollout.clock import Clock
from nodemill.rollout.model import Demand, Desired, Key, Machine, Observation, Owner, RetainedDisk, Target

_PATIENCE_SECONDS = 900
_WAKE_UP = {"SHUTOFF": "os-start", "PAUSED": "unpause", "SUSPENDED": "resume"}


class OpenStackDriver:
    def __init__(self, owner: Owner, settings: Map, clock: Clock) -> None:
        self._owner, self._clock = owner, clock
        self._cloud = Cloud(settings["cloud"])
        self._catalog = Catalog(self._cloud)
        self._lease = Lease(self._cloud, owner)
        # As last observed.
        self._parts: dict[Key, Parts] = {}
        self._retained: list[RetainedDisk] = []

    def observe(self) -> Observation:
        self._parts, self._retained = take_inventory(self._cloud, self._owner)
        found = (machine for key, parts in self._parts.items() for machine in machines(key, parts))
        return Observation(tuple(found), tuple(self._retained))

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        self._catalog = Catalog(self._cloud)  # the controller runs for longer than images stay the same
        found = checks.problems(self._owner, self._cloud, self._catalog, demands, self._parts, seen)
        return [f"{self._cloud.label}: {problem}" for problem in found]

    def warnings(self, target: Target) -> list[str]:
        return list(checks.gpu_warnings(self._cloud, self._catalog, target.desired[0])) if target.gpus else []

    def lock(self) -> AbstractContextManager[None]:
        return self._lease.held()

    def has_stale_lock(self) -> bool:
        return self._lease.is_stale()

    def create(self, desired: Desired) -> None:
        made = Parts()
        try:
            port_ids = list(self._ports(desired, made))
            wanted = requests.volumes(self._owner, desired, self._catalog)
            volume_ids = {volume.disk: self._volume(desired, volume, made) for volume in wanted}
            body = requests.server_body(self._owner, desired, self._catalog, port_ids, volume_ids)
            self._write("compute", "POST", "/servers", body)
        except TransientError:
            raise  # the server may exist after all, and the next look will tell
        except BackendError:
            with suppress(BackendError):
                self._delete_parts(made)
            raise

    def start(self, machine: Machine) -> None:
        status = self._cloud.request("compute", "GET", f"/servers/{machine.id}")["server"]["status"]
        if status != "ACTIVE":
            self._write("compute", "POST", f"/servers/{machine.id}/action", {_WAKE_UP.get(status, "unshelve"): None})

    def delete(self, machine: Machine, keep: frozenset[str]) -> None:
        parts = self._parts.get(machine.key, Parts())
        if not parts.servers:
            self._refuse_if_attached(parts)
        kept = [volume for volume in parts.volumes if parts.servers and marks.mark(volume, "disk") in keep]
        as_retained = {"metadata": marks.marked("retained", "true")}
        for volume in kept:
            self._write("block_storage", "POST", f"/volumes/{volume['id']}/metadata", as_retained)
        if any(server["id"] == machine.id for server in parts.servers):
            self._remove("compute", f"/servers/{machine.id}")
        if all(server["id"] == machine.id for server in parts.servers):  # or a duplicate still needs them
            going = [volume for volume in parts.volumes if volume not in kept]
            self._delete_parts(Parts(ports=parts.ports, volumes=going))

    def delete_disk(self, disk: RetainedDisk) -> None:
        self._delete_parts(Parts(volumes=[{"id": disk.id}]))

    def close(self) -> None:
        self._cloud.close()

    def _refuse_if_attached(self, parts: Parts) -> None:
        """A server that has lost its marks makes its ports and volumes look left over."""
        holders = [port["device_id"] for port in parts.ports]
        holders += [attachment["server_id"] for volume in parts.volumes for attachment in volume["attachments"]]
        for holder in filter(None, holders):
            if self._cloud.find("compute", "GET", f"/servers/{holder}"):
                fix = "restore its nodemill tag and metadata, or delete it"
                raise BackendError(f"{self._cloud.label}: the server {holder} uses this release's ports; {fix}")

    def _ports(self, desired: Desired, made: Parts) -> Iterator[str]:
        """Creates them, and gives their IDs."""
        server, bodies = desired.spec["openstack"], requests.port_bodies(self._owner, desired, self._catalog)
        for body, given in zip(bodies, server.get("ports", [{}]), strict=True):
            port = self._write("network", "POST", "/ports", {"port": body})["port"]
            made.ports.append(port)
            if tags := sorted({*server.get("tags", ()), *given.get("tags", ())}):
                self._write("network", "PUT", f"/ports/{port['id']}/tags", {"tags": tags})
            yield port["id"]

    def _volume(self, desired: Desired, wanted: requests.Volume, made: Parts) -> str:
        """The ID of a volume that is ready to attach: the slot's retained one, or a new one."""
        place = (desired.group, desired.slot, wanted.disk)
        volume_id = next((disk.id for disk in self._retained if wanted.is_retained and disk.place == place), None)
        if volume_id is None:
            created = self._write("block_storage", "POST", "/volumes", {"volume": wanted.body})["volume"]
            volume_id = str(created["id"])
            made.volumes += [] if wanted.is_retained else [created]
        volume = self._settled(volume_id)
        if volume.get("status") == "available" and volume["size"] < wanted.body["size"]:
            extension = {"os-extend": {"new_size": wanted.body["size"]}}
            self._write("block_storage", "POST", f"/volumes/{volume_id}/action", extension)
            volume = self._settled(volume_id)
        if (status := volume.get("status", "gone")) != "available":
            raise BackendError(f"{self._cloud.label}: the volume {wanted.body['name']} is {status}")
        return volume_id

    def _settled(self, volume_id: str) -> Map:
        """The volume once nothing is happening to it; empty if it is gone."""
        volume: Map = {}

        def has_settled() -> bool:
            nonlocal volume
            volume = (self._cloud.find("block_storage", "GET", f"/volumes/{volume_id}") or {}).get("volume", {})
            return not volume or volume["status"] in ("available", "in-use") or volume["status"].startswith("error")

        self._clock.wait_for(has_settled, _PATIENCE_SECONDS)
        return volume

    def _delete_parts(self, parts: Parts) -> None:
        for port in parts.ports:
            self._remove("network", f"/ports/{port['id']}")
        for volume in parts.volumes:
            if self._settled(volume["id"]):
                self._remove("block_storage", f"/volumes/{volume['id']}")

    def _remove(self, service: str, path: str) -> None:
        self._lease.ensure_held()
        self._cloud.find(service, "DELETE", path)
        if not self._clock.wait_for(lambda: self._cloud.find(service, "GET", path) is None, _PATIENCE_SECONDS):
            raise BackendError(f"{self._cloud.label}: {path} is still there {_PATIENCE_SECONDS} s after its deletion")

    def _write(self, service: str, method: str, path: str, body: Map) -> Map:
        self._lease.ensure_held()
        return self._cloud.request(service, method, path, body)
