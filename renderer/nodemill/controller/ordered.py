"""The controller's part in `rollout`: whose turn it is, taking Cluster API's Machines, and saying what waits."""

import time
from collections.abc import Callable, Iterable, Mapping

from nodemill.applying.cluster.scheduled import ClusterGroups, take
from nodemill.common.errors import BackendError
from nodemill.controller.journal import Journal
from nodemill.controller.monitoring import Monitor
from nodemill.controller.store import Store
from nodemill.kube.mirror import Mirror
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.policy import NOW, GroupPolicy, Policy, digest, policy_name, stored_policy
from nodemill.rollout.scheduler import Scheduler
from nodemill.rollout.states import GroupState, Phase, Turn
from nodemill.rollout.windows import next_opening

VNodeStates = Callable[[GroupPolicy, float], GroupState]

_SOON_SECONDS = 15
_WATCHED = (kinds.MACHINE_DEPLOYMENT, kinds.MACHINE_SET, kinds.MACHINE, kinds.KUBEADM_CONTROL_PLANE)


class Ordering:
    def __init__(
        self,
        store: Store,
        release: str,
        cluster: str,
        journal: Journal,
        monitor: Monitor,
        on_change: Callable[[], None],
    ) -> None:
        """`cluster` is empty unless the policy has groups of Cluster API, and so the controller a right to those."""
        self._store, self._release, self._cluster = store, release, cluster
        self._journal, self._monitor = journal, monitor
        apis = (store.client.find_api(kind, store.namespace) for kind in _WATCHED if cluster)
        self._mirrors = {api.kind: Mirror(api, on_change) for api in apis if api}
        self._scheduler, self._said = Scheduler(), dict[str, Turn]()

    def advance(self, of_vnodes: VNodeStates = lambda policy, _: GroupState(policy, is_stale=True)) -> dict[str, Turn]:
        """Gives the turn of each pool, by its name. With no policy, none has a turn."""
        config_map = self._store.all(kinds.CONFIG_MAP).get(policy_name(self._release))
        now = time.time()
        policy = _usable_policy(config_map, now) if config_map else {}
        is_hurried = config_map is not None and annotations_of(config_map).get(NOW) == digest(policy)
        vnodes = [of_vnodes(group, now) for group in policy.values() if group.kind == kinds.VNODE_GROUP]

        def decided(lister: Callable[[Kind], Iterable[Manifest]]) -> tuple[ClusterGroups, dict[str, Turn]]:
            seen = ClusterGroups(lister, policy, self._cluster, now)
            return seen, self._scheduler.turns([*seen.states(with_vnodes=False), *vnodes], now, is_hurried)

        seen, turns = decided(lambda kind: self._mirrors[kind].snapshot().values() if kind in self._mirrors else ())
        if any(seen.moves(turns)):
            # A watch may lag behind our own last deletion, or hang, so the server has the last word.
            seen, turns = decided(lambda kind: self._store.client.all(kind, self._store.namespace))
            for root, machine, only_detaches in seen.moves(turns):
                done = take(self._store.client, root, machine, only_detaches)
                self._journal.note(root, "Machine", f"{machine['metadata']['name']}: {done}")
                self._monitor.steps.labels("delete").inc(not only_detaches)
        is_unfinished = any(turn.due or turn.phase == Phase.STALE for turn in turns.values())
        if config_map and NOW in annotations_of(config_map) and not (is_hurried and is_unfinished):
            self._store.remove_annotations(config_map, [NOW])
        self._report(policy, seen, turns)
        return {pool: turns[name] for name, group in policy.items() for pool in group.pools if name in turns}

    @property
    def is_busy(self) -> bool:
        """Whether a soak or a window ends so soon that an idle controller would be late for it."""
        return any(0 < (turn.until or 0) - time.time() < _SOON_SECONDS for turn in self._said.values())

    def reconcile(self) -> None:
        """The whole pass of a controller that runs no VNodes."""
        self.advance()
        self._journal.flush()

    def stand_by(self) -> None:
        self._scheduler, self._said, self._monitor.turns = Scheduler(), {}, {}

    def close(self) -> None:
        for mirror in self._mirrors.values():
            mirror.close()

    def _report(self, policy: Policy, seen: ClusterGroups, turns: Mapping[str, Turn]) -> None:
        """With nothing to replace, a machine that comes or goes is no news. A VNodeGroup has its own Events."""
        is_rolling = any(turn.due for turn in turns.values())
        said = {
            name: turn if is_rolling or turn.phase in (Phase.HALTED, Phase.STALE) else Turn(Phase.DONE)
            for name, turn in turns.items()
            if name in policy
        }
        for name, turn in said.items():
            if policy[name].kind == kinds.MACHINE_DEPLOYMENT and turn[:2] != self._said.get(name, Turn(Phase.DONE))[:2]:
                root = seen.objects(kinds.MACHINE_DEPLOYMENT).get(next(iter(policy[name].pools)))
                self._journal.note(root, turn.phase, turn.message or "is rolled out", turn.phase == Phase.HALTED)
        self._monitor.turns = self._said = said


def _usable_policy(config_map: Manifest, now: float) -> Policy:
    """Anyone may have edited it, and a bad policy allows nothing."""
    try:
        policy = stored_policy(config_map)
        for group in policy.values():
            next_opening(group.windows, now)
    except (LookupError, TypeError, ValueError, OSError) as error:
        name = config_map["metadata"]["name"]
        raise BackendError(f"the ConfigMap {name} is no valid policy ({error}); deploy the release again") from None
    return policy
