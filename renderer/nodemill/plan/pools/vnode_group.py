"""Our own VNodeGroup. Each member is named after its checksum, so a slot rolls when its name changes."""

from collections.abc import Mapping
from typing import Self

from nodemill.common.trees import lookup
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference, references_in
from nodemill.objects.vnodes import DEFAULT_ROLLOUT, data_disks, members_of
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Change
from nodemill.plan.model import CHANGED, REMOVED, SCALED_AWAY, Cause, Effect
from nodemill.plan.pools.pool import Pool


class VNodeGroup(Pool):
    kind = kinds.VNODE_GROUP

    @property
    def triggers(self) -> Mapping[str, object]:
        return references_in(self.root)

    @property
    def strategy(self) -> Strategy:
        given = DEFAULT_ROLLOUT | self.root["spec"]["rollout"]
        return Strategy(given["maxUnavailable"], given["maxSurge"], on_delete=given["type"] == "OnDelete")

    @classmethod
    def part_references(cls, root: Manifest) -> list[Reference]:
        own = Reference.of(root)
        vnodes = (Reference(kinds.VNODE, own.namespace, member["name"]) for member in members_of(root))
        return [own.sibling(kinds.STATIC_IP_ALLOCATION), *super().part_references(root), *vnodes]

    @property
    def driver(self) -> str:
        return str(lookup(self.root, ("spec", "template", "driver")))

    @property
    def version(self) -> str | None:
        return lookup(self.root, ("spec", "template", "kubernetesVersion")) or None

    @property
    def data_disks(self) -> dict[str, bool]:
        return data_disks(self.root["spec"]["template"])

    @property
    def slots_by_address(self) -> dict[str, int]:
        return {member["staticIP"]: member["slot"] for member in members_of(self.root) if "staticIP" in member}

    def changes(self, before: Self) -> list[Change]:
        if not (renamed := self._renamed(before)):
            return []
        members = Cause("members", list(renamed), list(renamed.values()), replaces=True)
        return [*super().changes(before), Change(members, Effect.ROLLOUT)]

    def count_replaced(self, before: Self) -> int:
        return len(self._renamed(before))

    def outgoing(self, after: Self | None) -> dict[str, str]:
        names = [member["name"] for member in members_of(self.root)]
        if after is None:
            return dict.fromkeys(names, REMOVED)
        return dict.fromkeys(after._renamed(self), CHANGED) | dict.fromkeys(names[after.count :], SCALED_AWAY)

    def _renamed(self, before: Self) -> dict[str, str]:
        slots = zip(members_of(before.root), members_of(self.root), strict=False)
        return {old["name"]: new["name"] for old, new in slots if old["name"] != new["name"]}
