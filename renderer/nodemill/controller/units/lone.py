"""A hand-written VNode, which belongs to no group."""

from collections.abc import Sequence

from nodemill.common.errors import BackendError
from nodemill.common.trees import lookup
from nodemill.controller import addresses
from nodemill.controller.specs import RefusedError, why_unreachable
from nodemill.controller.store import has_finalizer
from nodemill.controller.units.unit import IsInUse, Unit
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, is_deleted
from nodemill.rollout.machine import Machine
from nodemill.rollout.node_marks import DRIVER_LABEL
from nodemill.rollout.target import Target

TAKEN_BY = "virt.dev/controller"  # the release whose controller has taken a hand-written VNode


class Lone(Unit):
    root: Manifest

    def target(self) -> Target:
        return Target(self.name) if is_deleted(self.root) else self._context.targets.of_lone_vnode(self.name, self.root)

    def reconcile_objects(self, machines: Sequence[Machine], is_in_use: IsInUse, held: addresses.Holders) -> None:
        store, vnode = self._store, self.root
        address = None if is_deleted(vnode) else lookup(vnode, ("spec", "staticIP"))
        if not is_deleted(vnode):
            self._take()
        if machines or self._is_gone(vnode, is_in_use):
            addresses.release(store, vnode, filter(None, [address, *(machine.static_ip for machine in machines)]))
        if is_deleted(vnode) and self._is_gone(vnode, is_in_use):
            store.remove_finalizer(vnode)
        self._refresh()
        self._require_in_sight(filter(is_deleted, self.vnodes), is_in_use)
        if address:
            self._claim(address, held)

    def _take(self) -> None:
        """Of the controllers of a namespace, the first that can run it does."""
        if not has_finalizer(self.root):
            spec = self._context.targets.with_defaults(self.root)
            if reason := why_unreachable(spec, self._context.drivers):
                raise RefusedError(reason)
            self._store.add_finalizer(self.root, {TAKEN_BY: self._context.release, DRIVER_LABEL: spec["driver"]})
        live = self._store.get(kinds.VNODE, self.root["metadata"]["name"])
        if live is None or not has_finalizer(live) or annotations_of(live).get(TAKEN_BY) != self._context.release:
            self.vnodes = []
            raise BackendError("another controller may have taken it")

    def _claim(self, address: str, held: addresses.Holders) -> None:
        name = self.root["metadata"]["name"]
        if not addresses.rival(address, name, held) and not addresses.is_allocated(address, name, held):
            addresses.claim(self._store, self.root)
            # From the server, as a group's allocation may have come just before.
            held = addresses.holders(self._store.client.all(kinds.STATIC_IP_ALLOCATION, self._store.namespace))
        if rival := addresses.rival(address, name, held):
            raise RefusedError(rival)
        if not addresses.is_allocated(address, name, held):
            raise BackendError(f"the address {address} is not yet claimed")
