"""Makes a machine: its ports, its volumes, and last its server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, requests, retention
from nodemill.drivers.openstack.catalog import Catalog
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.drivers.openstack.inventory import Inventory, Parts
from nodemill.drivers.openstack.writer import Writer
from nodemill.rollout.machine import Owner
from nodemill.rollout.target import Desired

_STRICT_POLICIES = {"affinity", "anti-affinity"}


class Creator:
    def __init__(self, owner: Owner, cloud: Cloud, writer: Writer) -> None:
        self._owner, self._cloud, self._writer = owner, cloud, writer
        self._turns: dict[str, threading.Lock] = {}  # by server group

    def create(self, desired: Desired, catalog: Catalog, inventory: Inventory) -> None:
        wanted = requests.volumes(self._owner, desired, catalog)
        for item in wanted:
            if objection := next(retention.objections(inventory, catalog, desired, item), ""):
                raise BackendError(f"{self._cloud.label}: {objection}")
        made = Parts()
        try:
            self._make_ports(desired, catalog, made)
            volumes = {
                item.disk: self._volume(item, retention.inherited(inventory, desired, item), made) for item in wanted
            }
            # From here on the volumes may hold data, and the marks have to say so first.
            for volume in (volume for volume in volumes.values() if not marks.has_own_id(volume)):
                self._writer.mark_volume(volume)
            for item in (item for item in wanted if item.is_retained):
                self._writer.tag_port(made.ports[0], marks.retains_tag(item.disk))
            port_ids = [port["id"] for port in made.ports]
            volume_ids = {disk: volume["id"] for disk, volume in volumes.items()}
            body = requests.server_body(self._owner, desired, catalog, port_ids, volume_ids)
            with self._turn_in_server_group(desired, catalog):
                self._writer.write("compute", "POST", "/servers", body)
        except TransientError:
            raise  # the server may exist after all, and the next look will tell
        except BackendError:
            with suppress(BackendError):
                self._writer.delete(made)
            raise

    def _make_ports(self, desired: Desired, catalog: Catalog, made: Parts) -> None:
        server, bodies = desired.spec["openstack"], requests.port_bodies(self._owner, desired, catalog)
        for body, given in zip(bodies, server.get("ports", [{}]), strict=True):
            port = self._writer.write("network", "POST", "/ports", {"port": body})["port"]
            made.ports.append(port)
            if tags := sorted({*server.get("tags", ()), *given.get("tags", ())}):
                self._writer.write("network", "PUT", f"/ports/{port['id']}/tags", {"tags": tags})

    def _volume(self, wanted: requests.Volume, inherited: list[Map], made: Parts) -> Map:
        """A volume that is ready to attach: the slot's retained one, or a new one."""
        if inherited:
            volume_id = inherited[0]["id"]
        else:
            created = self._writer.write("block_storage", "POST", "/volumes", {"volume": wanted.body})["volume"]
            volume_id = created["id"]
            made.volumes.append(created)
        volume = self._writer.settled(volume_id)
        if volume.get("status") == "available" and volume["size"] < wanted.body["size"]:
            extension = {"os-extend": {"new_size": wanted.body["size"]}}
            self._writer.write("block_storage", "POST", f"/volumes/{volume_id}/action", extension)
            volume = self._writer.settled(volume_id)
        if (status := volume.get("status", "gone")) != "available":
            raise BackendError(f"{self._cloud.label}: the volume {wanted.body['name']} is {status}")
        return volume

    @contextmanager
    def _turn_in_server_group(self, desired: Desired, catalog: Catalog) -> Iterator[None]:
        """Nova's scheduler does not see the members that are being built, so two at once may pick the same host."""
        given = desired.spec["openstack"].get("serverGroup")
        group = catalog.server_group(given) if given else {}
        if _STRICT_POLICIES.isdisjoint(group.get("policies", ())):
            yield
            return

        def has_none_building() -> bool:
            current = self._cloud.request("compute", "GET", f"/os-server-groups/{group['id']}")["server_group"]
            building = {server["id"] for server in self._cloud.each("compute", "/servers", status="BUILD")}
            return building.isdisjoint(current["members"])

        with self._turns.setdefault(group["id"], threading.Lock()):
            self._writer.wait_for(has_none_building, f"a member of the server group {group['name']} is still in BUILD")
            yield
