"""A release's `rollout`, as its objects hold it. A stored format.

One ConfigMap has an entry of JSON for each group. Objects arrive in any order, so each entry lists the revisions that
its pools are to have, and each pool has its own in an annotation.
"""

import json
from typing import NamedTuple

from nodemill.common.checksums import checksum
from nodemill.common.trees import Map
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, release_of

REVISION = "virt.dev/revision"
BUDGET = "virt.dev/budget"  # a scheduled MachineDeployment's maxUnavailable and maxSurge
DETACHED = "virt.dev/detached-from"  # on a Machine that runs on until its successor is ready: its MachineSet
NOW = "virt.dev/now"  # on the ConfigMap: the `digest` of the policy that is to wait for no window

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Window(NamedTuple):
    days: tuple[str, ...]
    start: str
    seconds: int
    time_zone: str


class GroupPolicy(NamedTuple):
    name: str
    kind: Kind
    pools: dict[str, str]  # the revision of each, by name and in the order of the zones
    wave: int  # 0 for the control plane
    canaries: int = 0
    soak_seconds: int = 0
    windows: tuple[Window, ...] = ()
    max_age_seconds: int = 0  # 0 for no limit, as with the next
    startup_seconds: int = 0

    def is_too_old(self, created: float, now: float) -> bool:
        return 0 < self.max_age_seconds <= now - created


Policy = dict[str, GroupPolicy]


def policy_name(release: str) -> str:
    """No group's name has a dot, so no ConfigMap of a group can take this one."""
    return f"{release}.rollout"


def is_policy(manifest: Manifest) -> bool:
    return kind_of(manifest) == kinds.CONFIG_MAP and manifest["metadata"]["name"] == policy_name(release_of(manifest))


def is_scheduled(pool: Manifest) -> bool:
    return REVISION in annotations_of(pool)


def is_at_revision(pool: Manifest | None, policy: GroupPolicy) -> bool:
    return pool is not None and annotations_of(pool).get(REVISION) == policy.pools[pool["metadata"]["name"]]


def stored_policy(config_map: Manifest) -> Policy:
    return policy_from({name: json.loads(text) for name, text in config_map.get("data", {}).items()})


def policy_from(entries: dict[str, Map]) -> Policy:
    return {name: _group(name, entry) for name, entry in entries.items()}


def digest(policy: Policy) -> str:
    return checksum([policy[name].pools for name in sorted(policy)], "sha256")[:16]


def _group(name: str, entry: Map) -> GroupPolicy:
    """Anyone may have edited it, so each field gets its type here or raises."""
    return GroupPolicy(
        name=name,
        kind=kinds.find(entry["kind"]),
        pools=dict(entry["pools"]),
        wave=int(entry["wave"]),
        canaries=int(entry["canaries"]),
        soak_seconds=int(entry["soakSeconds"]),
        windows=tuple(
            Window(tuple(map(str, item["days"])), str(item["start"]), int(item["seconds"]), str(item["timeZone"]))
            for item in entry["windows"]
        ),
        max_age_seconds=int(entry["maxAgeSeconds"]),
        startup_seconds=int(entry["startupSeconds"]),
    )
