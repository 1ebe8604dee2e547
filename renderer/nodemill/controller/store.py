"""The objects of the controller's namespace, and its writes to them."""

from collections.abc import Callable, Iterable
from http import HTTPStatus

from nodemill.common.parallel import in_parallel
from nodemill.common.trees import Map
from nodemill.kube.client import Client
from nodemill.kube.mirror import Mirror
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest

FINALIZER = "virt.dev/machines"

WATCHED = (kinds.VNODE_GROUP, kinds.VNODE, kinds.CONFIG_MAP, kinds.STATIC_IP_ALLOCATION)


class Store:
    def __init__(
        self, client: Client, namespace: str, on_change: Callable[[], None], watched: Iterable[Kind] = WATCHED
    ) -> None:
        self.client, self.namespace = client, namespace
        self._mirrors = {kind: Mirror(client.api(kind, namespace), on_change) for kind in watched}

    def all(self, kind: Kind) -> dict[str, Manifest]:
        return self._mirrors[kind].snapshot()

    def get(self, kind: Kind, name: str) -> Manifest | None:
        return self._mirrors[kind].get(name)

    def create(self, manifest: Manifest) -> bool:
        """False if the name is taken, by an object that the watch will soon bring."""
        mirror = self._mirrors[kind_of(manifest)]
        try:
            mirror.record(mirror.api.create(manifest))
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True

    def delete(self, live: Manifest) -> None:
        mirror = self._mirrors[kind_of(live)]
        mirror.api.delete(live)
        if not live["metadata"].get("finalizers"):
            mirror.forget(live)

    def add_finalizer(self, live: Manifest, annotations: Map | None = None) -> None:
        if not has_finalizer(live):
            self._swap(live, {"finalizers": [*_finalizers(live), FINALIZER], "annotations": annotations or {}})

    def remove_finalizer(self, live: Manifest) -> None:
        if has_finalizer(live):
            self._swap(live, {"finalizers": [name for name in _finalizers(live) if name != FINALIZER]})

    def remove_annotations(self, live: Manifest, names: Iterable[str]) -> None:
        self._swap(live, {"annotations": dict.fromkeys(names)})

    def set_statuses(self, wanted: Iterable[tuple[Manifest, Map]]) -> None:
        """Takes objects with their statuses, where None stands for a field to leave out. Writes only the changes."""

        def write(live: Manifest, status: Map) -> None:
            mirror = self._mirrors[kind_of(live)]
            mirror.record(mirror.api.patch(live["metadata"]["name"], {"status": status}, "status"))

        changed = [
            (live, status)
            for live, status in wanted
            if any(value != live.get("status", {}).get(field) for field, value in status.items())
        ]
        in_parallel(lambda pair: write(*pair), changed)

    def close(self) -> None:
        for mirror in self._mirrors.values():
            mirror.close()

    def _swap(self, live: Manifest, metadata: Map) -> None:
        """Does nothing if the object has changed, as the watch then brings it up again."""
        mirror, seen = self._mirrors[kind_of(live)], {"resourceVersion": live["metadata"]["resourceVersion"]}
        try:
            mirror.record(mirror.api.patch(live["metadata"]["name"], {"metadata": metadata | seen}))
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise


def has_finalizer(live: Manifest) -> bool:
    return FINALIZER in _finalizers(live)


def _finalizers(live: Manifest) -> list[str]:
    return list(live["metadata"].get("finalizers", ()))
