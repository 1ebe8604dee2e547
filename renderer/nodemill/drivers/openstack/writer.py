"""Changes to a cloud, each made only while the lock is held, and the waits that follow them."""

from collections.abc import Callable
from http import HTTPStatus

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, states
from nodemill.drivers.openstack.cloud import Cloud, RefusedError
from nodemill.drivers.openstack.inventory import Parts
from nodemill.drivers.openstack.lease import Lease
from nodemill.rollout.clock import Clock

_PATIENCE_SECONDS = 900


class Writer:
    def __init__(self, cloud: Cloud, lease: Lease, clock: Clock) -> None:
        self._cloud, self._lease, self._clock = cloud, lease, clock

    def write(self, service: str, method: str, path: str, body: Map | None = None) -> Map:
        self._lease.ensure_held()
        return self._cloud.request(service, method, path, body)

    def mark_volume(self, volume: Map, **more: str) -> None:
        body = {"metadata": marks.marked(id=volume["id"], **more)}
        self.write("block_storage", "POST", f"/volumes/{volume['id']}/metadata", body)

    def tag_port(self, port: Map, tag: str) -> None:
        self.write("network", "PUT", f"/ports/{port['id']}/tags/{tag}")

    def wait_for(self, condition: Callable[[], object], complaint: str) -> None:
        if not self._clock.wait_for(condition, _PATIENCE_SECONDS):
            raise BackendError(f"{self._cloud.label}: {complaint} after {_PATIENCE_SECONDS} s")

    def settled(self, volume_id: str) -> Map:
        """The volume once it has stopped changing; empty if it is gone."""
        volume: Map = {}

        def has_settled() -> bool:
            nonlocal volume
            volume = (self._cloud.find("block_storage", "GET", f"/volumes/{volume_id}") or {}).get("volume", {})
            return not (volume and states.is_changing(volume))

        self._clock.wait_for(has_settled, _PATIENCE_SECONDS)
        return volume

    def delete(self, parts: Parts) -> None:
        for server in parts.servers:
            self._delete_server(server)
        for port in parts.ports:
            self._remove("network", f"/ports/{port['id']}")
        for volume in parts.volumes:
            if self.settled(volume["id"]):
                self._remove("block_storage", f"/volumes/{volume['id']}")

    def _delete_server(self, server: Map) -> None:
        """A cloud with soft delete keeps the server, and with it the address and the volumes, until it is forced."""
        path, status = f"/servers/{server['id']}", server["status"]

        def has_status(*statuses: str) -> bool:
            nonlocal status
            found = self._cloud.find("compute", "GET", path)
            status = found["server"]["status"] if found else "DELETED"
            return status in statuses

        if status != states.SOFT_DELETED:
            self._send_delete("compute", path)
            self.wait_for(lambda: has_status("DELETED", states.SOFT_DELETED), f"{path} is still being deleted")
        if status == states.SOFT_DELETED:
            self._force_delete(path)
            self.wait_for(lambda: has_status("DELETED"), f"{path} is still being deleted")

    def _force_delete(self, path: str) -> None:
        try:
            self.write("compute", "POST", f"{path}/action", {"forceDelete": None})
        except RefusedError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                fix = "the server is soft-deleted, so have it force-deleted or wait until Nova reclaims it"
                raise BackendError(f"{error}; {fix}") from None

    def _remove(self, service: str, path: str) -> None:
        self._send_delete(service, path)
        self.wait_for(lambda: self._cloud.find(service, "GET", path) is None, f"{path} is still being deleted")

    def _send_delete(self, service: str, path: str) -> None:
        self._lease.ensure_held()
        self._cloud.find(service, "DELETE", path)
