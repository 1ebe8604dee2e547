"""The inputs of a machine's bootstrap data: all that a bootstrap template's checksum covers."""

from nodemill.common.assets import FACTS, TABLES
from nodemill.common.durations import spelled
from nodemill.common.memo import shared
from nodemill.common.merging import compact, prune, sorted_set, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup, matching_paths, without
from nodemill.groups.findings import Draft
from nodemill.groups.inheritance import reads_only
from nodemill.groups.kubelet_flags import check_flags
from nodemill.groups.labels import KUBELET_ARGS, NODE_REGISTRATION, node_taints
from nodemill.groups.model import Labels, NodeSetupInputs
from nodemill.objects.kinds import KUBEADM_SECRETS

GENERATED = FACTS["bootstrap"]

_SPEC = ("kubeadmConfigSpec",)
_DISCOVERY = ("joinConfiguration", "discovery")


def bootstrap_inputs(draft: Draft, labels: Labels) -> Map:
    return {**_apart_from_the_labels(draft), "nodeLabels": labels.kubelet}


@reads_only("gpus", "kubeadmConfigSpec", "nodeTaints", "rebuild", "sshAuthorizedKeys")
def _apart_from_the_labels(draft: Draft) -> Map:
    inputs = {
        **draft.release.node_setup,
        "kubeadmConfigSpec": _kubeadm_spec(draft),
        "nodeTaints": node_taints(draft),
        "sshAuthorizedKeys": authorized_keys(draft),
        "rebuild": as_text(draft.settings.get("rebuild")),
    }
    return compact(inputs)


def authorized_keys(draft: Draft) -> list[str]:
    return sorted_set([key.strip(" \r\n") for key in draft.settings.get("sshAuthorizedKeys", ())])


def without_secrets(inputs: Map) -> Map:
    spec = inputs.get("kubeadmConfigSpec", {})
    if not (paths := matching_paths(spec, KUBEADM_SECRETS)):
        return inputs
    for path in paths:
        spec = without(spec, path)
    return compact({**inputs, "kubeadmConfigSpec": tidy(spec, lookup(inputs, KUBELET_ARGS))})


def generated_paths(node_setup: NodeSetupInputs) -> list[str]:
    distro = GENERATED["distros"][node_setup["osDistro"]]
    return [
        *(distro["caPath"] % name for name in node_setup["trustedCAs"]),
        *(GENERATED["mirrors"]["path"] % registry for registry in node_setup["registryMirrors"]),
        *([GENERATED["auth"]["path"]] if node_setup["registryAuthSecretName"] else []),
        *(file["path"] for file in distro["files"]),
    ]


def _kubeadm_spec(draft: Draft) -> Map:
    spec = _in_one_spelling(draft.settings["kubeadmConfigSpec"], draft.release.settings["osDistro"])
    check_flags(draft)
    check_spec(draft, spec, generated_paths(draft.release.node_setup) if "files" in spec else [])
    return spec


def check_spec(draft: Draft, spec: Map, generated: list[str]) -> None:
    """`spec` is the user's own, pruned. `generated` are the paths of the files that we add to it."""
    is_flatcar = draft.release.settings["osDistro"] == "flatcar"
    if is_flatcar and lookup(draft.settings, (*_SPEC, "format")) == "cloud-config":
        draft.refuse("needsIgnition", (*_SPEC, "format"), "osDistro flatcar")
    _check_files_and_users(draft, spec, set(generated))
    if "format" in spec:
        _check_ignition(draft, spec)
    elif "ignition" in spec:
        draft.refuse("needsIgnition", (*_SPEC, "ignition"), "kubeadmConfigSpec.ignition")


@shared
def _in_one_spelling(given: Map, distro: str) -> Map:
    spec = tidy(without(given, (*NODE_REGISTRATION[1:], "taints")), text_map(lookup(given, KUBELET_ARGS[1:])))
    if (timeout := lookup(spec, (*_DISCOVERY, "timeout"))) is not None:
        lookup(spec, _DISCOVERY)["timeout"] = spelled(timeout)
    return {**spec, "format": "ignition"} if distro == "flatcar" else spec


def tidy(given: Map, kubelet_args: Map | None) -> Map:
    """Prunes the spec, except for the kubelet's flags, where an empty value has a meaning."""
    spec: Map = prune(without(given, KUBELET_ARGS[1:]))
    if kubelet_args:
        spec.setdefault("joinConfiguration", {}).setdefault("nodeRegistration", {})["kubeletExtraArgs"] = kubelet_args
    return spec


def _check_files_and_users(draft: Draft, spec: Map, taken: set[str]) -> None:
    """Cluster API checks these only when it creates a machine, long after the merge."""
    for index, file in enumerate(spec.get("files", ())):
        if file["path"] in taken:
            draft.refuse("repeatedFile", (*_SPEC, "files", index), file["path"])
        taken.add(file["path"])
    for entries, field in (("files", "content"), ("users", "passwd")):
        for index, entry in enumerate(spec.get(entries, ())):
            if field in entry and f"{field}From" in entry:
                draft.refuse("bothSet", (*_SPEC, entries, index), f"{entries}[].{field}", f"{field}From")


def _check_ignition(draft: Draft, spec: Map) -> None:
    if "bootCommands" in spec:
        draft.refuse("notWithIgnition", (*_SPEC, "bootCommands"), "bootCommands")
    for rule in TABLES["notWithIgnition"]:
        path, field = rule["list"], rule["field"]
        for index, entry in enumerate(lookup(spec, path, ())):
            if entry.get(field) not in (None, rule.get("unless")):
                draft.refuse("notWithIgnition", (*_SPEC, *path, index, field), f"{field}: {as_text(entry[field])}")
