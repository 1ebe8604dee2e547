"""KubeadmConfigTemplate: a group's bootstrap inputs, written out in the chosen version."""

from nodemill.builders.kubeadm.node_setup import NodeSetup
from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.builders.metadata import template_metadata
from nodemill.common.assets import DEFAULTS
from nodemill.common.durations import seconds
from nodemill.common.merging import compact, sorted_set
from nodemill.common.trees import Map, lookup
from nodemill.groups.kubelet_flags import kubelet_args
from nodemill.groups.labels import NODE_REGISTRATION
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest

DEFAULT_NODE_NAME = lookup(DEFAULTS, ("nodeGroupDefaults", *NODE_REGISTRATION, "name"))


def bootstrap_template(release: ReleaseSettings, group: NodeGroup, setup: NodeSetup) -> Manifest:
    version = release.settings["apiVersions"]["clusterAPI"]
    spec = _kubeadm_spec(group.bootstrap.content, setup, group.machine.content)
    if version == "v1beta2":
        spec["joinConfiguration"] = _join_to_v1beta2(spec["joinConfiguration"])
    return {
        "apiVersion": f"{kinds.KUBEADM_CONFIG_TEMPLATE.group}/{version}",
        "kind": kinds.KUBEADM_CONFIG_TEMPLATE.name,
        "metadata": template_metadata(release, group, group.bootstrap),
        "spec": {"template": {"spec": spec}},
    }


def _kubeadm_spec(inputs: Map, setup: NodeSetup, machine: Map) -> Map:
    """The user's spec with all that we add, in v1beta1 form."""
    distro = GENERATED["distros"][inputs["osDistro"]]
    given = inputs.get("kubeadmConfigSpec", {})
    join = given.get("joinConfiguration", {})
    registration = join.get("nodeRegistration", {}) | {
        "kubeletExtraArgs": kubelet_args(inputs),
        "taints": inputs.get("nodeTaints"),
    }
    if registration.get("name") == DEFAULT_NODE_NAME:
        registration["name"] = distro.get("nodeName", DEFAULT_NODE_NAME)
    join = {**join, "nodeRegistration": compact(registration)}
    return compact({**given, **completed_lists(inputs, setup, machine), "joinConfiguration": join})


def completed_lists(inputs: Map, setup: NodeSetup, machine: Map) -> Map:
    """The lists of the spec that we add to."""
    distro, given = GENERATED["distros"][inputs["osDistro"]], inputs.get("kubeadmConfigSpec", {})
    users = with_keys(given.get("users", []), distro["defaultUser"], inputs.get("sshAuthorizedKeys"))
    if users and "format" not in given and "sshKeyName" in machine:
        users = _with_default_user(users)
    return {
        "files": setup.files + given.get("files", []),
        "preKubeadmCommands": setup.commands + given.get("preKubeadmCommands", []) + distro["commands"],
        "users": users,
    }


def with_keys(users: list[Map], name: str, keys: list[str] | None) -> list[Map]:
    if not keys:
        return users
    own: Map = next((user for user in reversed(users) if user["name"] == name), {"name": name})
    others = [user for user in users if user["name"] != name]
    return [{**own, "sshAuthorizedKeys": sorted_set(own.get("sshAuthorizedKeys", []) + keys)}, *others]


def _with_default_user(users: list[Map]) -> list[Map]:
    """cloud-init gives the OpenStack key pair to that user alone, and drops it from a list that does not name it."""
    return users if any(user["name"] == "default" for user in users) else [{"name": "default"}, *users]


def flag_list(flags: dict[str, str]) -> list[Map]:
    """As v1beta2 has them."""
    return [{"name": name, "value": value} for name, value in sorted(flags.items())]


def _join_to_v1beta2(join: Map) -> Map:
    registration = join["nodeRegistration"]
    args = flag_list(registration["kubeletExtraArgs"])
    converted = {**join, "nodeRegistration": {**registration, "kubeletExtraArgs": args}}
    if (timeout := lookup(join, ("discovery", "timeout"))) is not None:
        converted["discovery"] = compact({**join["discovery"], "timeout": None})
        converted["timeouts"] = {"tlsBootstrapSeconds": seconds(timeout)}
    return compact(converted)
