"""Values for the groups that a set of objects has, checked against those objects."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

from nodemill.adoption.cluster import RunningCluster
from nodemill.adoption.factoring import factored
from nodemill.adoption.groups import group_name, group_values, why_not
from nodemill.adoption.leaks import leaked_metadata
from nodemill.adoption.next_replacement import next_replacement, unmanaged_fields
from nodemill.adoption.node_setup import lift_node_setup
from nodemill.builders.clusterapi.health_check import UNLESS_SWITCHED_OFF
from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import compact, merge
from nodemill.common.trees import Map, lookup
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.objects import kinds
from nodemill.objects.clusterapi import machine_labels, selects
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK, api_version_of, labels_of, prefix_of, release_of
from nodemill.objects.policy import is_scheduled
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
        header = f"# The {'cluster' if release.has_cluster else 'node groups of'} {release.cluster}, for {owner}.\n"
        return header + "".join(
            ("\n" if key.startswith("nodeGroup") or key == "controlPlane" else "") + to_yaml({key: value})
            for key, value in data.items()
        )


def adopt(
    manifests: Sequence[Manifest],
    release: str,
    namespace: str,
    cluster: str | None = None,
    only: Sequence[str] = (),
    with_cluster: bool = False,
) -> Adoption:
    """`manifests` are as authored, and each has its namespace. `only` names groups or MachineDeployments."""
    within = [item for item in manifests if Reference.of(item).namespace == namespace]
    pools = take_inventory(within).pools.values()
    groups = [group for group in pools if group.kind == kinds.MACHINE_DEPLOYMENT]
    cluster = _the_cluster(list(pools) if with_cluster else groups, cluster, namespace)
    groups = [group for group in groups if group.cluster == cluster]
    notes = [
        f"The {item['kind']} {item['metadata']['name']} is left alone, as that takes --with-cluster."
        for item in within
        if item["kind"].endswith("ControlPlane") and not with_cluster
    ]
    groups = [_without_shared_check(group, groups, notes) for group in groups]
    identity = _cluster_identity(within, cluster)

    running = RunningCluster.among(within, namespace, cluster) if with_cluster else None
    movable = ("", release, release_of(running.cluster) if running else "")

    chosen: dict[str, Pool] = {}
    for group in _named(groups, only):
        name, owner = group_name(group, list(chosen)), release_of(group.root)
        taken = f"the release {owner} has it; to move it, pass --group" if owner not in movable and not only else None
        if reason := taken or why_not(group) or _inexpressible(name, group, identity, release, namespace):
            if with_cluster and not taken:  # it would be lost with its release
                raise InputError(Problem(f"the cluster cannot be adopted without its {group.reference}: {reason}"))
            notes.append(f"The MachineDeployment {group.root['metadata']['name']} is left alone: {reason}.")
        else:
            chosen[name] = group
    if running:
        return _with_cluster(running, chosen, release, notes)
    if not chosen:
        raise InputError(map(Problem, [*notes, f"the cluster {cluster} has no group that can be adopted"]))
    fleet = _pinned_fleet(chosen, identity, release, namespace)
    leaving = {group.reference for group in chosen.values()}
    staying = [pool for pool in pools if pool.reference not in leaving and pool.cluster == cluster]
    return Adoption(fleet, (*notes, *_checked(fleet, chosen), *leaked_metadata(list(chosen.values()), staying)))


def _with_cluster(running: RunningCluster, chosen: dict[str, Pool], release: str, notes: list[str]) -> Adoption:
    namespace, name = running.control_plane.reference.namespace, running.control_plane.cluster
    if (owner := release_of(running.cluster)) not in ("", release):
        notes.append(f"The cluster {name} moves from the release {owner}, which must no longer deploy it.")
    for keys in running.spellings():
        try:
            fleet = _pinned_fleet(
                {CONTROL_PLANE: running.control_plane, **chosen}, running.identity, release, namespace, keys
            )
            unmanaged = list(running.compare(list(objects(fleet))))
            notes += _checked(fleet, {CONTROL_PLANE: running.control_plane, **chosen})
        except InputError as error:
            problems = error.problems
        else:
            stay = (f"The values have no key for {field}, which stays as it is." for field in unmanaged)
            return Adoption(fleet, (*notes, *stay))
    raise InputError([Problem(f"the cluster {name} cannot be adopted, as values could not reproduce it"), *problems])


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
    covers_more = selector.get("matchExpressions") not in (None, [], UNLESS_SWITCHED_OFF) or (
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


def _pinned_fleet(
    chosen: dict[str, Pool], identity: Map, release: str, namespace: str, of_cluster: Map | None = None
) -> Fleet:
    """With the keys `of_cluster`, `chosen` has the control plane too."""
    workers = {name: deepcopy(group_values(pool, identity)) for name, pool in chosen.items() if name != CONTROL_PLANE}
    of_cluster, first = deepcopy(of_cluster or {}), next(iter(chosen.values()))
    keys = {CONTROL_PLANE: of_cluster["controlPlane"], **workers} if of_cluster else workers
    versions = {"clusterAPI": first.root, "openstack": first.part(kinds.OPENSTACK_MACHINE_TEMPLATE)}
    specs = [own.setdefault("kubeadmConfigSpec", {}) for own in workers.values()]
    top_level = {
        "clusterName": first.cluster,
        "projectPrefix": _project_prefix(first),
        "apiVersions": {key: api_version_of(item) for key, item in versions.items()},
        _CREDENTIALS: _lift_credentials(list(keys.values()), identity.get("name") if of_cluster else None),
        # Keys such as registryMirrors reach the control plane too, whose files have to stay to the byte.
        **(of_cluster or lift_node_setup(specs)),
    }
    unpinned = resolve(Values(factored(compact(top_level), workers)), release, namespace)
    for group in unpinned.groups:
        for key, ours in (("machineTemplate", group.machine), ("bootstrapTemplate", group.bootstrap)):
            if (theirs := chosen[group.name].linked(key)) and (name := theirs["metadata"]["name"]) != ours.name:
                keys[group.name].setdefault("pinnedNames", {})[key] = {"name": name, "checksum": ours.checksum}
    return resolve(Values(factored(compact(top_level), workers)), release, namespace)


def _project_prefix(pool: Pool) -> str | None:
    """The openstack-cluster chart gives its control plane no label for a group."""
    components = (label for label in labels_of(pool.root) if label.endswith("/component") and pool.is_control_plane)
    prefixes = (label.removesuffix("/component") for label in components)
    return prefix_of(pool.root) or next((item for item in prefixes if f"{item}/cluster" in labels_of(pool.root)), None)


def _lift_credentials(groups: list[Map], usual: str | None) -> str | None:
    """The `usual` Secret, or else the one that most groups use. Each of the others names its own."""
    secrets = [own.pop(_CREDENTIALS, None) for own in groups]
    usual = usual or next((name for name, _ in Counter(filter(None, secrets)).most_common(1)), None)
    for own, secret in zip(groups, secrets, strict=True):
        if secret and secret != usual:
            own |= merge(own, {"machineSpec": {"identityRef": {"name": secret}}})
    return usual


def _checked(fleet: Fleet, chosen: dict[str, Pool]) -> Iterator[str]:
    """Notes on what will differ. Raises if the values would disturb a machine, or describe another."""
    if any(is_scheduled(group.root) for group in chosen.values()):
        fix = "go on with the values that it has, or first deploy those without rollout"
        raise InputError(Problem(f"it is a nodemill group under rollout, which may hold replacements back; {fix}"))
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
        if unmanaged := [key for key in fields if not key.startswith(("spec.replicas", "spec.kubeadmConfigSpec"))]:
            text = f"The values have no key for {', '.join(unmanaged)} of %s, which stays as it is."
            groups_by_text[text].append(name)
        if any(redact(part) is not part for part in ours.parts):
            groups_by_text["The values of %s hold a password hash or a token; keep those out of git."].append(name)
    for text, names in groups_by_text.items():
        yield text % ("every group" if len(names) == len(chosen) > 1 else ", ".join(names))
    if not fleet.release.settings.get(_CREDENTIALS):
        yield f"No credentials are named in the objects; set {_CREDENTIALS} before the first change."
