"""The kwok driver. A machine is a Node object and nothing more, which kwok keeps Ready."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from uuid import NAMESPACE_URL, uuid5

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.kube.lock import Lock, locked
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.bundles import kwok_stages
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, labels_of, ready_condition
from nodemill.objects.vnodes import cpu_count
from nodemill.rollout import node_marks as marks
from nodemill.rollout.machine import Custody, Hold, Key, Machine, Note, Observation, Owner, RetainedDisk, State
from nodemill.rollout.model import Demand
from nodemill.rollout.nodes import Nodes
from nodemill.rollout.target import Desired, Target

_FACTS = "virt.dev/facts"
_MANAGER = "virt.dev/manager"
_NOTES = {note: f"virt.dev/{note}" for note in Note}
_MOST_PODS = "110"


class KwokDriver:
    def __init__(self, owner: Owner, settings: Map, nodes: Nodes, is_alone: bool) -> None:
        """`is_alone` is for `apply`. Around the controller, others see to its Lease and to the Stages."""
        self._owner, self._nodes, self._is_alone = owner, nodes, is_alone
        self._lock: Lock | None = None
        self._stages = kwok_stages(*owner) if settings["stages"] and is_alone else []

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        machines = []
        for name, node in self._nodes.mirror.snapshot().items():
            if labels_of(node).get(marks.DRIVER_LABEL) == "kwok" and (key := marks.key_of(self._owner, node)):
                address = lookup(node, ("status", "addresses", 0, "address"), "")
                machines.append(
                    Machine(
                        id=node["metadata"]["uid"],
                        name=name,
                        key=key,
                        driver="kwok",
                        state=State.READY,  # as far as a machine goes; its Node has the last word
                        static_ip=address,
                        address=address,
                        created=node["metadata"]["creationTimestamp"],
                        detail="" if ready_condition(node) else "check that kwok is running",
                        facts=annotations_of(node).get(_FACTS, ""),
                        custody=Custody(annotations_of(node).get(_MANAGER, "")),
                        hold=Hold.from_note(annotations_of(node).get(_NOTES[Note.HOLD], "")),
                        halt=annotations_of(node).get(_NOTES[Note.HALT], ""),
                    )
                )
        return Observation(tuple(machines))

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        try:
            for stage in self._stages:
                self._nodes.client.api_of(stage).apply(stage, force=True, dry_run=True)
        except BackendError as error:
            return [str(error)]
        return []

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        return []

    def warnings(self, target: Target) -> list[str]:
        return []

    @contextmanager
    def lock(self) -> Iterator[None]:
        if not self._is_alone:
            yield
            return
        client = self._nodes.client
        with locked(client.api(kinds.LEASE, "kube-node-lease"), "nodemill." + ".".join(self._owner)) as self._lock:
            stages = [
                api.apply(stage, force=True) for stage in self._stages if (api := client.find_api(kinds.KWOK_STAGE))
            ]
            yield
            for stage in () if self.observe({}).machines else stages:
                self.require_lock()
                client.api_of(stage).delete(stage)

    def require_lock(self) -> None:
        if self._lock:
            self._lock.require()

    def has_stale_lock(self) -> bool:
        return False  # a Lease that is left behind expires by itself

    def create(self, desired: Desired) -> None:
        mirror = self._nodes.mirror
        try:
            mirror.record(mirror.api.create(_node(self._owner, desired)))
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            raise TransientError(str(error)) from None  # it may be ours, from a request whose answer was lost

    def start(self, machine: Machine) -> None:
        raise BackendError("a simulated machine never stops")

    def mark(self, machine: Machine, custody: Custody) -> None:
        self._annotate(machine, _MANAGER, custody.manager)

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        raise BackendError("a simulated machine does not drift")

    def note(self, machine: Machine, note: Note, text: str) -> None:
        self._annotate(machine, _NOTES[note], text or None)

    def console(self, machine: Machine) -> str:
        raise BackendError("a simulated machine has no console")

    def delete(self, machine: Machine, keep: frozenset[str]) -> None:
        """Its Node is removed like any other, and that is all of it."""

    def delete_disk(self, disk: RetainedDisk) -> None:
        raise BackendError("a simulated machine has no disks")

    def close(self) -> None:
        """The connection is that of the Nodes."""

    def _annotate(self, machine: Machine, name: str, value: str | None) -> None:
        mirror = self._nodes.mirror
        mirror.record(mirror.api.patch(machine.name, {"metadata": {"annotations": {name: value}}}))


def _node(owner: Owner, desired: Desired) -> Manifest:
    spec, given = desired.spec, desired.spec.get("kwok", {})
    root_size = lookup(spec, ("devices", "disks", 0, "sizeGiB"))
    hardware = {
        "cpu": str(cpu_count(spec["cpu"])),
        "memory": spec["memory"]["guest"],
        "ephemeral-storage": root_size and f"{root_size}Gi",
        "pods": _MOST_PODS,
    }
    capacity = compact(hardware) | given.get("capacity", {})
    well_known = {"kubernetes.io/hostname": desired.name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    version = spec.get("kubernetesVersion")
    about = {
        "architecture": "amd64",
        "operatingSystem": "linux",
        "osImage": lookup(spec, ("image", "name")),
        "kubeletVersion": version and f"v{version}",
        "containerRuntimeVersion": "kwok",
        "systemUUID": str(uuid5(NAMESPACE_URL, "/".join([*owner, desired.name]))),
    }
    return {
        "metadata": {
            "name": desired.name,
            "labels": well_known | given.get("labels", {}) | marks.owner_labels(owner, desired.key, "kwok"),
            "annotations": {
                "kwok.x-k8s.io/node": "fake",  # kwok's usual selector
                _FACTS: desired.facts,
                _MANAGER: desired.custody.manager,
            },
        },
        "spec": {"taints": given.get("taints")},
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "nodeInfo": compact(about),
            "addresses": [{"type": "InternalIP", "address": spec["staticIP"]}] if "staticIP" in spec else None,
        },
    }
