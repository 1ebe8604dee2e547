"""The turns of the groups in a cluster, under `apply`."""

import time
from collections.abc import Mapping

from nodemill.applying.cluster.lock import release_lock
from nodemill.applying.cluster.scheduled import ClusterGroups, take
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import up_to_date_replicas
from nodemill.objects.metadata import annotations_of
from nodemill.objects.policy import NOW, digest, policy_from, policy_name
from nodemill.rollout.events import Event, Report
from nodemill.rollout.states import GroupState, Turn


class ClusterTurns:
    def __init__(self, fleet: Fleet, client: Client, with_vnodes: bool) -> None:
        self._release, self._client, self._with_vnodes = fleet.release, client, with_vnodes
        self._policy = policy_from(fleet.policy)
        self._seen = self._read(time.time())

    def look(self, now: float) -> list[GroupState]:
        self._seen = self._read(now)
        return list(self._seen.states(self._with_vnodes))

    def advance(self, turns: Mapping[str, Turn], report: Report) -> None:
        """Another run may have taken a machine meanwhile, so the budget is worked out again under the lock."""
        if any(self._seen.moves(turns)):
            with release_lock(self._client, self._release.namespace, self._release.name, report) as require_lock:
                for root, machine, only_detaches in self._read(time.time()).moves(turns):
                    require_lock()
                    report(Event(machine["metadata"]["name"], take(self._client, root, machine, only_detaches), True))

    def is_control_plane_rolling(self) -> bool:
        """One that merely has a machine down is not."""
        found = self._read(time.time()).objects(kinds.KUBEADM_CONTROL_PLANE)
        statuses = (found[name].get("status", {}) for name in self._policy[CONTROL_PLANE].pools if name in found)
        return any(up_to_date_replicas(status) < status.get("replicas", 0) for status in statuses)

    def hurry(self) -> None:
        """Asks the controller to wait for no window, until these values are rolled out."""
        api = self._client.api(kinds.CONFIG_MAP, self._release.namespace)
        api.patch(policy_name(self._release.name), {"metadata": {"annotations": {NOW: digest(self._policy)}}})

    def is_hurried(self) -> bool:
        api = self._client.api(kinds.CONFIG_MAP, self._release.namespace)
        live = api.get(policy_name(self._release.name)) if self._with_vnodes else None
        return live is not None and annotations_of(live).get(NOW) == digest(self._policy)

    def _read(self, now: float) -> ClusterGroups:
        release = self._release
        return ClusterGroups(lambda kind: self._client.all(kind, release.namespace), self._policy, release.cluster, now)
