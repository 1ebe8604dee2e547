"""The cluster autoscaler's Deployment, and its rights in the release's namespace."""

from collections.abc import Iterator

from nodemill.builders.metadata import metadata
from nodemill.common.assets import chart_data
from nodemill.common.merging import compact, text_map
from nodemill.common.names import shorten
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.groups.model import ReleaseSettings
from nodemill.objects.kinds import RBAC_API
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import labels_of

POD_KEYS = ("imagePullSecrets", "tolerations", "affinity", "topologySpreadConstraints")  # a Pod spells them alike


def autoscaler_name(cluster: str) -> str:
    return shorten(f"{cluster}-autoscaler")


def is_of_autoscaler(manifest: Manifest) -> bool:
    return any(key.endswith("/component") and value == "autoscaler" for key, value in labels_of(manifest).items())


def autoscaler(release: ReleaseSettings) -> Iterator[Manifest]:
    name, fixed = autoscaler_name(release.cluster), chart_data("files/cluster.yaml")["autoscaler"]
    # A selector cannot change, and with this one we can take over the openstack-cluster chart's Deployment.
    selector = {f"{release.prefix}/cluster": release.cluster, f"{release.prefix}/component": "autoscaler"}
    own = metadata(release, name, selector, {})
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": own}
    yield {"apiVersion": f"{RBAC_API}/v1", "kind": "Role", "metadata": own, "rules": fixed["rules"]}
    yield {
        "apiVersion": f"{RBAC_API}/v1",
        "kind": "RoleBinding",
        "metadata": own,
        "roleRef": {"apiGroup": RBAC_API, "kind": "Role", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": release.namespace}],
    }
    template = {"metadata": {"labels": selector}, "spec": _pod(release, name, fixed)}
    spec = {"replicas": 1, "selector": {"matchLabels": selector}, "template": template}
    yield {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": own, "spec": spec}


def _pod(release: ReleaseSettings, name: str, fixed: Map) -> Map:
    given = release.settings["autoscaler"]
    flags = (f"--{flag}={value}" for flag, value in text_map(given["extraArgs"]).items())
    container = {
        **fixed["container"],
        "image": f"{given['image']['repository']}:{as_text(given['image']['tag'])}",
        "imagePullPolicy": given["image"]["pullPolicy"],
        "args": [*fixed["args"], fixed["discovery"] % (release.namespace, release.cluster), *flags],
        "securityContext": given["securityContext"],
        "resources": given.get("resources"),
    }
    pod = {
        "serviceAccountName": name,
        "securityContext": given["podSecurityContext"],
        "containers": [compact(container)],
        "volumes": [{"name": "kubeconfig", "secret": {"secretName": f"{release.cluster}-kubeconfig"}}],
        "nodeSelector": text_map(given.get("nodeSelector")),
        **{key: given.get(key) for key in POD_KEYS},
    }
    return compact(pod)
