"""What an edit does to each Cluster API group: as the plan says, and as the controllers show."""

from copy import deepcopy
from dataclasses import dataclass, field, replace

import nodemill
from tests.cluster_api.release import Release
from tests.support.engines import group_of

_VERDICTS = {
    "create": "created",
    "delete": "deleted",
    "replace": "rolled",
    "scale": "scaled",
    "update": "left",
    "none": "left",
}


@dataclass(frozen=True, order=True)
class Outcome:
    group: str
    verdict: str
    created: int = 0
    replaced: int = 0
    deleted: int = 0
    most_machines: int = field(default=0, compare=False)  # at one time


def render(values, namespace="default"):
    return nodemill.render(nodemill.Values(values), "prod", namespace)


def plan_for(edit):
    return nodemill.make_plan(nodemill.Values(edit.after), "prod", base=render(edit.before))


def planned(edit):
    """For the groups that the controllers are asked about, and any that it disturbs though no object of theirs changes."""
    asked, changed = _groups_to_ask(edit), _changed_groups(edit)
    return sorted(
        Outcome(group.name, _VERDICTS[group.action], *_counts(group.machines), group.max_existing)
        for group in plan_for(replace(edit, before=_resumed(edit.before), after=_resumed(edit.after))).groups
        if group.driver == "clusterapi"
        if group.name in asked or (group.name not in changed and group.action != "none")
    )


def _resumed(values):
    """As `observed` runs them. A paused group would show nothing of an edit."""
    values = deepcopy(values)
    for group in _groups_in(values):
        group["paused"] = False
    return values


def _groups_in(values):
    groups = values["nodeGroups"]
    return filter(None, groups.values() if isinstance(groups, dict) else groups)


def _counts(machines):
    return machines.create, machines.replace, machines.delete


def observed(lab, edit):
    """Raises RefusedError."""
    release, asked, states = Release(lab.new_namespace()), _groups_to_ask(edit), []
    for values in (edit.before, edit.after):
        for kind, name in _pinned_templates(values):
            release.add_foreign_template(kind, name)
        release.deploy([item for item in render(values, release.namespace.name) if _is_needed(item, asked)])
        release.resume_and_fill()
        states.append(release.state())
    before, after = states
    return sorted(_outcome(before.get(name), after.get(name)) for name in before | after)


def _outcome(before, after):
    if not before:
        return Outcome(after.group, "created", created=after.machines, most_machines=after.machines)
    if not after:
        return Outcome(before.group, "deleted", deleted=before.machines, most_machines=before.machines)
    rolled = bool(after.machine_sets.keys() - before.machine_sets.keys())
    # No machine becomes ready here, so a rollout stops short of the size that it is heading for.
    size = after.replicas if rolled else after.machines
    return Outcome(
        after.group,
        "rolled" if rolled else "scaled" if size != before.machines else "left",
        created=max(size - before.machines, 0),
        replaced=min(size, before.machines) if rolled else 0,
        deleted=max(before.machines - size, 0),
        most_machines=after.machines,
    )


def _groups_to_ask(edit):
    changed = _changed_groups(edit)
    if changed and (edit.group or edit.asks_every_group):
        return set(changed)
    # Each group costs time, so for a key that they share, the last one stands for all.
    return {edit.group or (changed or list(_by_group(render(edit.before))))[-1]}


def _changed_groups(edit):
    """Those with any difference in their objects."""
    before, after = _by_group(render(edit.before)), _by_group(render(edit.after))
    return [name for name in before | after if before.get(name) != after.get(name)]


def _by_group(objects):
    names = [group_of(item) for item in objects if item["kind"] == "MachineDeployment"]
    return {name: [item for item in objects if group_of(item) == name] for name in names}


def _is_needed(item, groups):
    return item["kind"] == "Secret" or ("cluster.x-k8s.io/" in item["apiVersion"] and group_of(item) in groups)


def _pinned_templates(values):
    for group in _groups_in(values):
        pins = group.get("pinnedNames") or {}
        for key, kind in (
            ("machineTemplate", "OpenStackMachineTemplate"),
            ("bootstrapTemplate", "KubeadmConfigTemplate"),
        ):
            if pins.get(key):
                yield kind, pins[key]["name"]
