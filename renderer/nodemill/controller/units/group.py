"""A VNodeGroup with its VNodes, and the VNodes that an absent one has left."""

from collections.abc import Sequence

from nodemill.common.assets import TABLES
from nodemill.common.errors import BackendError
from nodemill.common.parallel import in_parallel
from nodemill.controller import addresses
from nodemill.controller.specs import RefusedError, why_unreachable
from nodemill.controller.store import FINALIZER, has_finalizer
from nodemill.controller.units.unit import IsInUse, Unit
from nodemill.controller.vnode_match import is_machine_of
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest, Metadata
from nodemill.objects.metadata import (
    GROUP_LABEL,
    IMMUTABLE,
    KEPT,
    SLOT_LABEL,
    annotations_of,
    is_deleted,
    labels_of,
    release_of,
)
from nodemill.objects.requests import approved_disks
from nodemill.objects.vnodes import Member, members_of, retained_disks, slot_spec
from nodemill.rollout.machine import Machine
from nodemill.rollout.target import Target


class Group(Unit):
    root: Manifest

    def target(self) -> Target:
        spec = self.root["spec"]
        if not is_deleted(self.root):
            return self._context.targets.of_group(self.root)
        return Target(
            self.name,
            is_removal=spec["replicas"] > 0,
            paused=self._is_protected(),
            drain_seconds=spec.get("nodeDrainTimeoutSeconds", 0),
            retained_disks=retained_disks(spec["template"]),
        )

    def reconcile_objects(self, machines: Sequence[Machine], is_in_use: IsInUse, held: addresses.Holders) -> None:
        store, is_leaving = self._store, is_deleted(self.root)
        if is_leaving and self._is_protected():
            store.remove_finalizer(self.root)
            return
        members = {} if is_leaving else {member["name"]: member for member in members_of(self.root)}
        # Our finalizer also records that a VNode was listed. One without it may be early, and is left alone.
        done = [
            vnode
            for vnode in self.vnodes
            if has_finalizer(vnode)
            and (is_deleted(vnode) or vnode["metadata"]["name"] not in members)
            and self._is_gone(vnode, is_in_use)
        ]
        in_parallel(lambda vnode: store.remove_finalizer(vnode) if is_deleted(vnode) else store.delete(vnode), done)
        self._refresh()
        if not is_leaving:
            store.add_finalizer(self.root)
            self._require_in_sight((item for item in self.vnodes if item["metadata"]["name"] not in members), is_in_use)
            self._provide_vnodes(members)
            self._require_addresses(members, held)
        elif not machines and not any(map(has_finalizer, self.vnodes)) and not approved_disks(self.root):
            store.remove_finalizer(self.root)
        elif reason := why_unreachable(self.root["spec"]["template"], self._context.drivers):
            raise RefusedError(reason)

    def _is_protected(self) -> bool:
        return bool(self.root["spec"].get("deletionProtection") and self.root["spec"]["replicas"])

    def _provide_vnodes(self, members: dict[str, Member]) -> None:
        """No machine is made before its VNode has our finalizer."""
        found = {name: self._store.get(kinds.VNODE, name) for name in members}
        pending = [members[name] for name, vnode in found.items() if vnode is None or not has_finalizer(vnode)]
        in_parallel(self._provide_vnode, pending)
        others = [vnode for vnode in self.vnodes if vnode["metadata"]["name"] not in members]
        listed = {name: self._store.get(kinds.VNODE, name) for name in members} if pending else found
        self.vnodes = [*others, *(vnode for vnode in listed.values() if vnode and self._is_own(vnode))]
        if name := next((name for name, vnode in listed.items() if vnode is None or not has_finalizer(vnode)), None):
            raise BackendError(f"the VNode {name} is not ready to be run")
        if name := next((name for name, vnode in listed.items() if vnode and not self._is_own(vnode)), None):
            raise RefusedError(f"the VNode {name} is not of this group")

    def _is_own(self, vnode: Manifest) -> bool:
        return (release_of(vnode), labels_of(vnode).get(GROUP_LABEL)) == (self._context.release, self.name)

    def _provide_vnode(self, member: Member) -> None:
        wanted = self._vnode(member)
        if (vnode := self._store.get(kinds.VNODE, member["name"])) is None:
            self._store.create(wanted)
        elif not self._is_own(vnode) or vnode.get("spec") != wanted["spec"]:
            raise RefusedError(f"the VNode {member['name']} is not the one that the group describes")
        elif not is_deleted(vnode):
            self._store.add_finalizer(vnode)

    def _vnode(self, member: Member) -> Manifest:
        """With the group's labels and Helm's annotations, so that whoever deploys the group takes it for their own."""
        helm = {key: value for key, value in annotations_of(self.root).items() if key.startswith("meta.helm.sh/")}
        metadata: Metadata = {
            "name": member["name"],
            "labels": labels_of(self.root) | IMMUTABLE | {GROUP_LABEL: self.name, SLOT_LABEL: str(member["slot"])},
            "annotations": helm | KEPT | TABLES["supersededAnnotations"],
            "finalizers": [FINALIZER],
        }
        return {"kind": "VNode", "metadata": metadata, "spec": slot_spec(self.root["spec"]["template"], member)}

    def _require_addresses(self, members: dict[str, Member], held: addresses.Holders) -> None:
        for member in (member for member in members.values() if "staticIP" in member):
            address, owner = member["staticIP"], f"{self.name}/{member['slot']}"
            if not addresses.is_allocated(address, owner, held):
                raise BackendError(f"no StaticIPAllocation gives {address} to the slot {member['slot']}")
            if rival := addresses.rival(address, owner, held):
                raise RefusedError(rival)


class Remnant(Unit):
    """VNodes whose group is absent. Their machines go on running, each until its own VNode is deleted."""

    def target(self) -> Target:
        return Target(self.name, is_removal=True, drain_seconds=0)  # the group's own limit went with it

    def machines_in_scope(self, machines: Sequence[Machine]) -> Sequence[Machine]:
        doomed = [vnode for vnode in self.vnodes if has_finalizer(vnode) and is_deleted(vnode)]
        return [machine for machine in machines if any(is_machine_of(vnode, machine) for vnode in doomed)]

    def reconcile_objects(self, machines: Sequence[Machine], is_in_use: IsInUse, held: addresses.Holders) -> None:
        in_parallel(
            self._store.remove_finalizer,
            [item for item in self.vnodes if is_deleted(item) and self._is_gone(item, is_in_use)],
        )
        self._refresh()
        if not self.machines_in_scope(machines):
            self._require_in_sight(filter(is_deleted, self.vnodes), is_in_use)
