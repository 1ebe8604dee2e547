"""A machine's life as a Node: joining, being ready, and leaving."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map, lookup
from nodemill.common.versions import skew
from nodemill.common.wording import some
from nodemill.kube import drain, joining
from nodemill.kube.client import Client
from nodemill.kube.mirror import Mirror
from nodemill.kube.tokens import JoinTokens
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, is_deleted, labels_of, ready_condition, release_of
from nodemill.rollout import node_marks as marks
from nodemill.rollout.machine import Machine, Owner, State
from nodemill.rollout.model import HeldUpError
from nodemill.rollout.target import Desired, Target
from nodemill.rollout.user_data import with_files

NODE_ONLY = ""  # the driver of a Node whose machine is gone


class Nodes:
    """The cluster is contacted only once there is a reason to."""

    def __init__(self, connect: Callable[[], Client], owner: Owner, joins: bool, blocks_removal: bool) -> None:
        self._connect, self._owner, self._joins, self._blocks_removal = connect, owner, joins, blocks_removal
        self._cluster_id = ""
        self._asked_to_leave: set[str] = set()  # the UIDs of the Nodes whose pods this process has asked

    @cached_property
    def client(self) -> Client:
        return self._connect()

    @cached_property
    def mirror(self) -> Mirror:
        return Mirror(self.client.api(kinds.NODE))

    @cached_property
    def tokens(self) -> JoinTokens:
        return JoinTokens(self.client.api(kinds.SECRET, "kube-system"), "/".join(self._owner))

    def close(self) -> None:
        if "mirror" in vars(self):
            self.mirror.close()

    def seen_with(self, machines: Sequence[Machine], targets: Sequence[Target], sees_all: bool = True) -> list[Machine]:
        """The machines with their Nodes. If those are all, also our Nodes that have none, as incomplete machines."""
        if not (self._joins or any(machine.expects_node for machine in machines)):
            return list(machines)
        nodes, by_name = self.mirror.snapshot(), {target.name: target for target in targets}
        machines = self._named_as_their_nodes(machines, nodes)
        names = {machine.name for machine in machines}
        return [
            *(self._with_node(item, nodes.get(item.name), by_name.get(item.key.group)) for item in machines),
            *self._orphans({name: node for name, node in nodes.items() if sees_all and name not in names}),
        ]

    def cluster_id(self) -> str:
        self._cluster_id = self._cluster_id or joining.cluster_id(self.client)
        return self._cluster_id

    def confirm(self, machine: Machine) -> None:
        """Asks the server about the Node, because a watch that hangs would hide that it has recovered."""
        fresh = self.mirror.api.all(fields=f"metadata.name={machine.name}")
        if list(map(_conditions, fresh)) != [_conditions(node) for node in [machine.node] if node]:
            raise HeldUpError("its Node has changed since it was found unhealthy")

    def objections(self, creating: Sequence[Desired]) -> Iterator[str]:
        for first in (item for item in creating[:1] if item.joins):
            version = first.spec.get("kubernetesVersion", "")
            yield from skew(first.group, version, joining.server_version(self.client))

    def problems(self, creating: Sequence[Desired], machines: Sequence[Machine]) -> Iterator[str]:
        ours = {machine.name for machine in machines}
        for desired in (item for item in creating if item.join is not None or item.driver == "kwok"):
            if desired.name not in ours and self.mirror.get(desired.name):
                yield f"a Node {desired.name} exists, and is no machine of this release"
        try:
            if any(desired.joins for desired in creating):
                joining.cluster_info(self.client)
        except BackendError as error:
            yield str(error)

    def removal_blockers(self, group: str, machines: Sequence[Machine]) -> Iterator[str]:
        names = {machine.name for machine in machines if machine.node}
        pods = drain.workloads(self.client, names) if names and self._blocks_removal else []
        if running := [drain.pod_name(pod) for pod in pods if not is_deleted(pod)]:
            fix = "move them, or set uninstallStrategy to RemoveWorkloads"
            yield f"{group} cannot be removed while its Nodes run {some(running)}; {fix}."

    def admitted(self, desired: Desired, target: Target) -> Desired:
        """With a new token in its user data, if it joins."""
        if not desired.joins:
            return desired
        version = desired.spec.get("kubernetesVersion", "")
        token = self.tokens.issue(desired.name, timedelta(seconds=target.ready_seconds or 0))
        files = joining.join_files(self.client, desired.name, version, desired.join or {}, token)
        return replace(desired, user_data=with_files(desired.user_data, files))

    def sync(self, machine: Machine, target: Target) -> None:
        if (node := machine.node) is None:
            return
        if machine.joins:
            self.tokens.revoke(machine.name)  # before the labels, whose absence brings a rerun back here
        self._asked_to_leave.discard(node["metadata"]["uid"])
        labels = dict.fromkeys(marks.synced_labels(node)) | self._labels(machine, target)
        annotations = {
            marks.SYNCED_LABELS: ",".join(sorted(target.node_labels)) or None,
            marks.DRAINING_SINCE: None,
            marks.CORDONED: None,
        }
        spec = {"unschedulable": None} if marks.CORDONED in annotations_of(node) else {}
        self._patch(node, labels, annotations, spec)

    def drain(self, machine: Machine, seconds: float) -> None:
        """Raises HeldUpError while pods are left. The Node keeps the time, so a rerun does not start it anew."""
        if (node := self._node_now(machine)) is None:
            return
        now, uid = datetime.now(UTC), node["metadata"]["uid"]
        if not marks.is_draining(node):
            cordon = {} if node["spec"].get("unschedulable") else {marks.CORDONED: "true"}
            annotations = {marks.DRAINING_SINCE: now.isoformat(), **cordon}
            labels = marks.owner_labels(self._owner, machine.key, machine.driver)
            self._patch(node, labels, annotations, {"unschedulable": True})
        has_kubelet = machine.driver not in ("kwok", NODE_ONLY) and _is_ready(node)
        evictions = drain.evict_all(self.client, machine.name, has_kubelet)
        is_resumed = uid not in self._asked_to_leave
        self._asked_to_leave.add(uid)
        if 0 < seconds < marks.draining_seconds(node, now):
            if not (is_resumed and evictions.have_begun):
                return
            # The time ran out while nobody was asking. These pods have only now been told, and get theirs.
            self._patch(node, {}, {marks.DRAINING_SINCE: now.isoformat()}, {})
        if evictions.obstacle:
            raise HeldUpError(evictions.obstacle)

    def remove(self, machine: Machine) -> None:
        if machine.joins or (self._joins and machine.state == State.INCOMPLETE):
            self.tokens.revoke(machine.name)
        if node := self._node_now(machine):
            self._asked_to_leave.discard(node["metadata"]["uid"])
            self.mirror.api.delete(node)
            self.mirror.forget(node)

    def _named_as_their_nodes(self, machines: Sequence[Machine], nodes: dict[str, Manifest]) -> Sequence[Machine]:
        """Someone may have renamed a server since it joined."""
        if all(machine.name in nodes for machine in machines):
            return machines
        names = {marks.key_of(self._owner, node): name for name, node in nodes.items()}
        return [replace(item, name=names[item.key]) if item.key in names else item for item in machines]

    def _node_now(self, machine: Machine) -> Manifest | None:
        """A machine that was starting may have joined since it was seen."""
        node = self.mirror.get(machine.name) if machine.expects_node or machine.node else None
        return node if node and self._may_be_ours(node) else None

    def _with_node(self, machine: Machine, node: Manifest | None, target: Target | None) -> Machine:
        if not machine.expects_node:
            return machine
        is_up = machine.state in (State.READY, State.STARTING)
        if node is None or not self._may_be_ours(node):
            if not is_up:
                return machine
            detail = _with_detail("it has not joined", machine)
            is_due = machine.joins and self.tokens.is_due(machine.name)
            return replace(machine, state=State.STARTING, detail=detail, needs_renewal=is_due)
        state, detail = machine.state, machine.detail
        if is_up and marks.is_draining(node):
            state, detail = State.DRAINING, ""
        elif state == State.READY and not _is_ready(node):
            why = ready_condition(node).get("message", "no status yet")
            state, detail = State.STARTING, _with_detail(f"its Node is not Ready: {why}", machine)
        is_labelled = target is None or (
            self._labels(machine, target).items() <= labels_of(node).items()
            and marks.synced_labels(node) == sorted(target.node_labels)
        )
        return replace(
            machine, state=state, detail=detail, node=node, needs_sync=marks.is_draining(node) or not is_labelled
        )

    def _orphans(self, nodes: dict[str, Manifest]) -> Iterator[Machine]:
        """One that is Ready has a machine somewhere, if on a backend that the values no longer name."""
        for name, node in nodes.items():
            key, is_simulated = marks.key_of(self._owner, node), labels_of(node).get(marks.DRIVER_LABEL) == "kwok"
            if key and not is_simulated and (marks.is_draining(node) or not _is_ready(node)):
                yield Machine(node["metadata"]["uid"], name, key, NODE_ONLY, State.INCOMPLETE, has_run=False, node=node)

    def _may_be_ours(self, node: Manifest) -> bool:
        """A Node has no marks when it joins."""
        return not release_of(node) or marks.key_of(self._owner, node) is not None

    def _labels(self, machine: Machine, target: Target) -> Map:
        return target.node_labels | marks.owner_labels(self._owner, machine.key, machine.driver)

    def _patch(self, node: Manifest, labels: Map, annotations: Map, spec: Map) -> None:
        changes = {"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}
        self.mirror.record(self.mirror.api.patch(node["metadata"]["name"], changes))


def _conditions(node: Manifest) -> set[tuple[str, str, str | None]]:
    listed = lookup(node, ("status", "conditions")) or ()
    return {(item["type"], item["status"], item.get("lastTransitionTime")) for item in listed}


def _with_detail(text: str, machine: Machine) -> str:
    """What we see of its Node, and then what its driver has to add."""
    return f"{text}; {machine.detail}" if machine.detail else text


def _is_ready(node: Manifest) -> bool:
    return ready_condition(node).get("status") == "True"
