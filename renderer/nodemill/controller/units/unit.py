"""What every unit does: say what should run, and look after its objects."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nodemill.common.trees import Map, lookup
from nodemill.controller import addresses
from nodemill.controller.specs import RefusedError, why_unreachable
from nodemill.controller.store import Store, has_finalizer
from nodemill.controller.targets import Targets
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.rollout.machine import Machine
from nodemill.rollout.target import Target

IsInUse = Callable[[Manifest], bool]  # whether a VNode has a machine, or is getting one


@dataclass(frozen=True)
class Context:
    store: Store
    targets: Targets
    release: str
    drivers: Map


class Unit(ABC):
    def __init__(self, context: Context, name: str, root: Manifest | None, vnodes: list[Manifest]) -> None:
        self.name, self.root, self.vnodes = name, root, vnodes
        self._context, self._store = context, context.store

    @abstractmethod
    def target(self) -> Target:
        """Raises BackendError for what has yet to arrive, and RefusedError for what cannot be."""

    @abstractmethod
    def reconcile_objects(self, machines: Sequence[Machine], is_in_use: IsInUse, held: addresses.Holders) -> None:
        """Brings the objects in line with the machines. Raises, as `target` does, if no machine may change yet."""

    def machines_in_scope(self, machines: Sequence[Machine]) -> Sequence[Machine]:
        return machines

    def _is_gone(self, vnode: Manifest, is_in_use: IsInUse) -> bool:
        """Whether we can be sure that the VNode has no machine."""
        is_in_sight = not why_unreachable(self._context.targets.with_defaults(vnode), self._context.drivers)
        return not is_in_use(vnode) and (is_in_sight or not lookup(vnode, ("status", "launchTime")))

    def _require_in_sight(self, leaving: Iterable[Manifest], is_in_use: IsInUse) -> None:
        """Or a successor could come up beside a machine that still runs, with its address."""
        for vnode in leaving:
            if has_finalizer(vnode) and not is_in_use(vnode) and not self._is_gone(vnode, is_in_use):
                reason = why_unreachable(self._context.targets.with_defaults(vnode), self._context.drivers)
                name, way_out = vnode["metadata"]["name"], "if the machine is gone, remove the VNode's finalizer"
                raise RefusedError(f"the machine of {name} may still run, but {reason}; {way_out}")

    def _refresh(self) -> None:
        self.vnodes = [
            live for vnode in self.vnodes if (live := self._store.get(kinds.VNODE, vnode["metadata"]["name"]))
        ]
