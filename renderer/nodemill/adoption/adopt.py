"""Values for the groups that a set of objects has, checked against those objects."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

from nodemill.adoption.factoring import factored
from nodemill.adoption.groups import group_name, group_values, why_not
from nodemill.adoption.leaks import leaked_metadata
from nodemill.adoption.next_replacement import next_replacement, unmanaged_fields
from nodemill.adoption.node_setup import lift_node_setup
from nodemill.builders.clusterapi.health_check import UNLESS_SWITCHED_OFF
from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import compact, merge
from nodemill.common.trees import Map, lookup
from nodemill.groups.model import Fleet
from nodemill.objects import kinds
from nodemill.objects.clusterapi import machine_labels, selects
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK, api_version_of, prefix_of, release_of
from nodemill.objects.redaction import redact
from nodemill.objects.reference import Reference
from nodemill.objects.writer import to_yaml
from nodemill.plan.compare import Base
from nodemill.plan.inventory import take_inventory
from nodemill.plan.model import Action
from nodemill.plan.pools import Pool
from nodemill.rendering.fleet import resolve
from nodemill.rendering.objects import objects
from nodemill.trace.plans import traced_plan
from nodemill.values.layers import Values

_CREDENTIALS = "cloudCredentialsSecretName"


@dataclass(frozen=True)
class Adoption:
    fleet: Fleet
    notes: tuple[str, ...]

    def to_yaml(self) -> str:
        """In the order in which people write it."""
        data, release = self.fleet.values.data, self.fleet.release
        owner = f"the release {release.name} in the namespace {release.namespace}"
        header = f"# The node groups of {release.cluster}, for {owner}.\n"
        return header + "".join(
            ("\n" if key.startswith("nodeGroup") else "") + to_yaml({key: value}) for key, value in data.items()
        )


def adopt(
    manifests: Sequence[Manifest], release: str, namespace: str, cluster: str | None = None, only: Sequence[str] = ()
) -> Adoption:
    """`manifests` are as authored, and each has its namespace. `only` names groups or MachineDeployments."""
    within = [item for item in manifests if Reference.of(item).namespace == namespace]
    pools = take_inventory(within).pools.values()
    groups = [group for group in pools if group.kind == kinds.MACHINE_DEPLOYMENT]
    cluster = _the_cluster(groups, cluster, namespace)
    groups = [group for group in groups if group.cluster == cluster]
    notes = [
        f"The {item['kind']} {item['metadata']['name']} is left alone, as nodemill manages no control plane."
        for item in within
        if item["kind"].endswith("ControlPlane")
    ]
    groups = [_without_shared_check(group, groups, notes) for group in groups]
    identity = _cluster_identity(within, cluster)

    chosen: dict[str, Pool] = {}
    for group in _named(groups, only):
        name, owner = group_name(group, list(chosen)), release_of(group.root)
        taken = (
            f"the release {owner} has it; to move it, pass --group" if owner not in ("", release) and not only else None
        )
        if reason := taken or why_not(group) or _inexpressible(name, group, identity, release, namespace):
            notes.append(f"The MachineDeployment {group.root['metadata']['name']} is left alone: {reason}.")
        else:
            chosen[name] = group
    if not chosen:
        raise InputError(map(Problem, [*notes, f"the cluster {cluster} has no group that can be adopted"]))
    fleet = _pinned_fleet(chosen, identity, release, namespace)
    leaving = {group.reference for group in chosen.values()}
    staying = [pool for pool in pools if pool.reference not in leaving and pool.cluster == cluster]
    return Adoption(fleet, (*notes, *_checked(fleet, chosen), *leaked_metadata(list(chosen.values()), staying)))


def _the_cluster(groups: list[Pool], wanted: str | None, namespace: str) -> str:
    clusters = sorted({group.cluster for group in groups})
    if not clusters:
        raise InputError(Problem(f"there is no MachineDeployment in the namespace {namespace}; pass another with -n"))
    if wanted in clusters or (wanted is None and len(clusters) == 1):
        return wanted or clusters[0]
    raise InputError(Problem(f"the namespace has groups of {', '.join(clusters)}; name one of those", "--cluster"))


def _named(groups: list[Pool], names: Sequence[str]) -> list[Pool]:
    spellings = [{group.name, group.root["metadata"]["name"]} for group in groups]
    if unknown := set(names).difference(*spellings):
        raise InputError(Problem(f"the cluster has no group {', '.join(sorted(unknown))}", "--group"))
    return [group for group, own in zip(groups, spellings, strict=True) if not names or own.intersection(names)]


def _without_shared_check(group: Pool, groups: list[Pool], notes: list[str]) -> Pool:
    if (check := group.part(kinds.MACHINE_HEALTH_CHECK)) is None:
        return group
    selector = lookup(check, ("spec", "selector")) or {}
    if NO_HEALTH_CHECK in machine_labels(group.root):
        return group.without([Reference.of(check)])  # it is switched off, and was not pruned
    covers_more = selector.get("matchExpressions") not in (None, [], [UNLESS_SWITCHED_OFF]) or (
        len(selector.get("matchLabels") or ()) == 1
        and any(label.endswith(("/cluster-name", "/cluster")) for label in selector["matchLabels"])
    )
    if (
        covers_more
        or not selects(check, group.root)
        or any(selects(check, other.root) for other in groups if other is not group)
    ):
        note = f"The MachineHealthCheck {check['metadata']['name']} is left alone, as it is not for exactly one group."
        notes += [] if note in notes else [note]
        return group.without([Reference.of(check)])
    return group


def _cluster_identity(manifests: list[Manifest], cluster: str) -> Map:
    by_name = {(kind_of(item), item["metadata"]["name"]): item for item in manifests}
    name = lookup(by_name.get((kinds.CLUSTER, cluster)), ("spec", "infrastructureRef", "name"), cluster)
    spec = lookup(by_name.get((kinds.OPENSTACK_CLUSTER, name)), ("spec",)) or {}
    return compact({"cloudName": spec.get("cloudName"), **(spec.get("identityRef") or {})})


def _inexpressible(name: str, group: Pool, identity: Map, release: str, namespace: str) -> str | None:
    """Tries the group on its own, so that one which the values cannot describe does not hold up the others."""
    try:
        fleet = _pinned_fleet({name: group}, identity, release, namespace)
        list(_checked(fleet, {name: group}))
    except InputError as error:
        return "; ".join(f"{problem.key} {problem.message}".strip() for problem in error.problems)
    except (AttributeError, KeyError, TypeError, ValueError):
        return "its objects do not fit their CRDs"
    return None


def _pinned_fleet(chosen: dict[str, Pool], identity: Map, release: str, namespace: str) -> Fleet:
    keys = {name: deepcopy(group_values(group, identity)) for name, group in chosen.items()}
    first = next(iter(chosen.values()))
    versions = {"clusterAPI": first.root, "openstack": first.part(kinds.OPENSTACK_MACHINE_TEMPLATE)}
    top_level = {
        "clusterName": first.cluster,
        "projectPrefix": prefix_of(first.root),
        "apiVersions": {key: api_version_of(item) for key, item in versions.items()},
        _CREDENTIALS: _lift_credentials(keys),
        **lift_node_setup([own.setdefault("kubeadmConfigSpec", {}) for own in keys.values()]),
    }
    unpinned = resolve(Values(factored(compact(top_level), keys)), release, namespace)
    for group in unpinned.groups:
        templates = (
            ("machineTemplate", kinds.OPENSTACK_MACHINE_TEMPLATE, group.machine),
            ("bootstrapTemplate", kinds.KUBEADM_CONFIG_TEMPLATE, group.bootstrap),
        )
        for key, kind, ours in templates:
            if (name := lookup(chosen[group.name].part(kind), ("metadata", "name"))) != ours.name:
                keys[group.name]["pinnedNames"][key] = {"name": name, "checksum": ours.checksum}
    return resolve(Values(factored(compact(top_level), keys)), release, namespace)


def _lift_credentials(keys: dict[str, Map]) -> str | None:
    """The Secret that most groups use. Each of the others names its own."""
    secrets = {name: own.pop(_CREDENTIALS, None) for name, own in keys.items()}
    usual: str | None = Counter(filter(None, secrets.values())).most_common(1)[0][0] if any(secrets.values()) else None
    for name, secret in secrets.items():
        if secret and secret != usual:
            keys[name] = merge(keys[name], {"machineSpec": {"identityRef": {"name": secret}}})
    return usual


def _checked(fleet: Fleet, chosen: dict[str, Pool]) -> Iterator[str]:
    """Notes on what will differ. Raises if the values would disturb a machine, or describe another."""
    plan = traced_plan(Base([item for group in chosen.values() for item in group.objects]), [fleet])
    if any(group.action not in (Action.NONE, Action.UPDATE) for group in plan.groups):
        raise InputError(Problem("values for it would replace or scale its machines"))
    rendered = take_inventory(objects(fleet, with_pinned=True)).pools
    groups_by_text = defaultdict(list)
    for name, theirs in chosen.items():
        ours = rendered[Reference.of(theirs.root)]
        changes = list(next_replacement(theirs, ours))
        if losses := [Problem(f"values for it {change.text}") for change in changes if change.is_loss]:
            raise InputError(losses)
        for change in changes:
            groups_by_text[f"At its next replacement, a machine of %s {change.text.replace('%', '%%')}."].append(name)
        fields = unmanaged_fields(theirs.root["spec"], ours.root["spec"], ("spec",))
        if unmanaged := [key for key in fields if key != "spec.replicas"]:
            text = f"The values have no key for {', '.join(unmanaged)} of %s, which stays as it is."
            groups_by_text[text].append(name)
        if any(redact(part) is not part for part in ours.parts):
            groups_by_text["The values of %s hold a password hash or a token; keep those out of git."].append(name)
    for text, names in groups_by_text.items():
        yield text % ("every group" if len(names) == len(chosen) > 1 else ", ".join(names))
    if not fleet.release.settings.get(_CREDENTIALS):
        yield f"No credentials are named in the objects; set {_CREDENTIALS} before the first change."
