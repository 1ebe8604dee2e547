"""The order in which `rollout` lets a plan's replacements happen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nodemill.objects import kinds
from nodemill.objects.bundles import controller_name
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of, whole_group
from nodemill.objects.policy import Policy, is_policy, is_scheduled, stored_policy
from nodemill.objects.reference import Reference
from nodemill.plan.model import GroupPlan, Schedule, ScheduledGroup


def schedules_in(objects: Mapping[Reference, Manifest], groups: Sequence[GroupPlan]) -> Iterator[Schedule]:
    for reference, manifest in objects.items():
        if is_policy(manifest):
            owner = release_of(manifest), reference.namespace
            own = [group for group in groups if group.after and _owner(group.after[-1]) == owner]
            yield from schedule_of(stored_policy(manifest), own)


def schedule_of(policy: Policy, groups: Sequence[GroupPlan]) -> Iterator[Schedule]:
    """For the groups of one release, unless it has nothing to replace."""
    zones, waves = defaultdict(list), defaultdict(list)
    for group in (group for group in groups if group.machines.replace):
        zones[whole_group(group.name)].append(group.most_down)
    for name in sorted(zones.keys() & policy.keys()):
        waves[policy[name].wave].append(ScheduledGroup(policy[name], max(zones[name])))  # one zone rolls at a time
    if waves:
        in_order = tuple(tuple(waves[wave]) for wave in sorted(waves))
        others = sum(sum(zones[name]) for name in zones.keys() - policy.keys())
        yield Schedule(groups[0].release, groups[0].namespace, in_order, others)


def missing_controllers(objects: Mapping[Reference, Manifest], groups: Sequence[GroupPlan]) -> Iterator[str]:
    roots = (group.after[-1] for group in groups if group.after and group.kind == kinds.MACHINE_DEPLOYMENT.name)
    for release, namespace in dict.fromkeys(map(_owner, filter(is_scheduled, roots))):
        if Reference(kinds.DEPLOYMENT, namespace, controller_name(release)) not in objects:
            yield (
                f"{release} has rollout and no controller, so only nodemill apply replaces its outdated machines. "
                "Under Helm, Argo CD or Flux nothing does, until you set controller.enabled."
            )


def _owner(root: Manifest) -> tuple[str, str]:
    return release_of(root), root["metadata"].get("namespace", "")
