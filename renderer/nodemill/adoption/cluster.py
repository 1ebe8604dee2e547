"""A running cluster as values. No pin can protect a control plane, so they have to give its spec exactly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nodemill.adoption.groups import ASSUMED_OF_A_CHECK, ASSUMED_TIMEOUTS
from nodemill.builders.cluster.autoscaler import autoscaler_name
from nodemill.builders.cluster.describe import describe_autoscaler, describe_cluster, describe_infrastructure
from nodemill.builders.control_plane.api_server import frozen
from nodemill.builders.control_plane.describe import config_of, describe_lifecycle, take_copied, take_labels
from nodemill.builders.control_plane.kubeadm import tidied
from nodemill.builders.openstack.describe import describe_machine
from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import compact, merge
from nodemill.common.trees import KeyPath, Map, format_key, lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind
from nodemill.objects.kubeadm import CLUSTER
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.inventory import take_inventory
from nodemill.plan.pools import Pool
from nodemill.trace.differences import differences

_KIND = kinds.KUBEADM_CONTROL_PLANE
# Their fields that we do not render would be removed. The others' stay, since a write leaves what it does not name.
_RENDERED_WHOLE = ("externalNetwork", "network", "subnets", "managedSubnets")
_FILLED_IN = ("controlPlaneEndpoint", "apiVersion", "namespace", "type")  # by a controller or a server


@dataclass(frozen=True)
class RunningCluster:
    cluster: Manifest
    infrastructure: Manifest
    control_plane: Pool
    autoscaler: Manifest | None

    @classmethod
    def among(cls, manifests: Sequence[Manifest], namespace: str, name: str) -> "RunningCluster":
        found = {Reference.of(item): item for item in manifests}

        def part(kind: Kind, own_name: str) -> Manifest:
            if (reference := Reference(kind, namespace, own_name)) not in found:
                raise InputError(Problem(f"the cluster {name} cannot be adopted, as there is no {reference}"))
            return found[reference]

        cluster = part(kinds.CLUSTER, name)
        if "topology" in cluster["spec"]:
            raise InputError(Problem(f"the cluster {name} cannot be adopted, as a ClusterClass manages it"))
        infrastructure, root = (
            part(kind, lookup(cluster, ("spec", field, "name"), name))
            for kind, field in ((kinds.OPENSTACK_CLUSTER, "infrastructureRef"), (_KIND, "controlPlaneRef"))
        )
        part(kinds.OPENSTACK_MACHINE_TEMPLATE, references_in(root)["machineTemplate"].name)
        autoscaler = found.get(Reference(kinds.DEPLOYMENT, namespace, autoscaler_name(name)))
        return cls(cluster, infrastructure, take_inventory(manifests).pools[Reference.of(root)], autoscaler)

    @property
    def identity(self) -> Map:
        """A template with no credentials uses these."""
        return dict(self.infrastructure["spec"].get("identityRef") or {})

    def spellings(self) -> Iterator[Map]:
        """Top-level values, with `controlPlane` among them: first with keys such as `oidc`, and then with none."""
        pool = self.control_plane
        self._refuse_inline_key()
        machine = {"identityRef": self.identity, **lookup(pool.linked("machineTemplate"), TEMPLATE_SPEC)}
        check = pool.part(kinds.MACHINE_HEALTH_CHECK)
        own = {
            **merge(ASSUMED_TIMEOUTS | (ASSUMED_OF_A_CHECK if check else {}), describe_lifecycle(pool.root, check)),
            **describe_machine(machine),
            "kubernetesVersion": pool.version,
            "kubeadmDefaults": False,
        }
        values = {
            "cluster": {"enabled": True},
            **describe_cluster(self.cluster),
            **merge(describe_infrastructure(self.infrastructure), {"controlPlane": own}),
            "autoscaler": describe_autoscaler(self.autoscaler),
        }
        config = config_of(pool.root)
        keys, labels = take_copied(config), take_labels(config)
        if (level := lookup(keys, ("apiServer", "logLevel"), "")).isdecimal():
            keys["apiServer"]["logLevel"] = int(level)
        yield merge(
            values, {**keys, "controlPlane": compact({"nodeLabels": labels, "kubeadmConfigSpec": tidied(config)})}
        )
        yield merge(values, {"controlPlane": compact({"kubeadmConfigSpec": config_of(pool.root)})})

    def compare(self, rendered: Sequence[Manifest]) -> Iterator[str]:
        """Raises if the objects differ in what must not change. Gives the fields that the values have no key for."""
        ours = {item["kind"]: item for item in rendered}
        changed = differences(config_of(self.control_plane.root), config_of(ours[_KIND.name]))
        losses = [f"spec.kubeadmConfigSpec.{format_key(path)} of its {_KIND}" for path, _, _ in changed]
        for theirs in (self.cluster, self.infrastructure):
            for path, was, now in differences(theirs["spec"], ours[theirs["kind"]]["spec"]):
                field = f"{format_key(('spec', *path))} of its {theirs['kind']}"
                if _is_filled_in(path, was, now):
                    continue
                if now is not None or path[0] in _RENDERED_WHOLE or path[-1] == "enabled":
                    losses.append(field)
                else:
                    yield field
        if losses:
            raise InputError(Problem(f"no values give {field}") for field in losses)

    def _refuse_inline_key(self) -> None:
        config, ours = config_of(self.control_plane.root), frozen()["encryption"]
        in_use = lookup(config, (CLUSTER, "apiServer", "extraArgs", ours["flag"]))
        for index, file in enumerate(config.get("files", ())):
            text = file.get("content", "")
            is_configuration = file["path"] == in_use or re.search(r"kind\W+EncryptionConfiguration", text)
            if is_configuration and text and ours["keys"][0]["secret"] not in text:
                field = f"spec.kubeadmConfigSpec.files[{index}].content of its {_KIND}"
                raise InputError(
                    Problem(f"{field} holds etcd's key, which must not go into values; move it to a Secret")
                )


def _is_filled_in(path: KeyPath, was: object, now: object) -> bool:
    is_default = now is None and (was is False or path[0] in _FILLED_IN or path[-1] in _FILLED_IN)
    return (is_default and path[-1] != "enabled") or path[-1] == "apiVersion"
