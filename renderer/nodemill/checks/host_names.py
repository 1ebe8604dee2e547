"""The name and the address with which a machine becomes a Node. A VNode ignores the name in its nodeRegistration."""

from nodemill.builders.kubeadm.build import DEFAULT_NODE_NAME
from nodemill.checks.machines import registrations, runs_cloud_init
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, Map
from nodemill.groups.findings import Draft
from nodemill.groups.kubelet_flags import edits_kubeadm_file, flag
from nodemill.groups.model import NodeGroup

_SERVER_NAME = "{{ ds.meta_data.name }}"
_OF_ONE_MACHINE = ("hostname-override", "node-ip", "provider-id")
_CHOSEN_BY_THE_KUBELET = ("", "0.0.0.0", "::")


def check(draft: Draft, group: NodeGroup) -> None:
    for key, registration in registrations(group):
        name, args = registration.get("name") or "", registration.get("kubeletExtraArgs", {})
        texts = {(*key, "kubeletExtraArgs", given): as_text(value) for given, value in args.items()}
        if not group.has_vnodes:
            if "." in group.object_name and _is_found_by_host_name(name, args):
                _warn_of_dots(draft, group)
            if name != DEFAULT_NODE_NAME or draft.release.settings["osDistro"] != "flatcar":  # there we replace it
                texts[*key, "name"] = name
        _check_placeholders(draft, group, texts)


def _is_found_by_host_name(name: str, args: Map) -> bool:
    """A Node that has no provider ID yet is looked up by its name, among the servers' names."""
    is_host_name = not name or "hostname" in name.lower()
    return is_host_name and flag(args, "cloud-provider") == "external" and not flag(args, "provider-id")


def _warn_of_dots(draft: Draft, group: NodeGroup) -> None:
    is_pinned = "machineDeployment" in group.pins
    path = draft.origin(("pinnedNames", "machineDeployment")) if is_pinned else ("clusterName",)
    remedy = "choose a name without dots"
    if runs_cloud_init(group):
        remedy += f", or set nodeRegistration.name to {_SERVER_NAME}"
    name = group.object_name if is_pinned else draft.release.cluster
    draft.findings.warn("dotted-name", path, draft.path, name=name, remedy=remedy)


def _check_placeholders(draft: Draft, group: NodeGroup, texts: dict[KeyPath, str]) -> None:
    for key, text in texts.items():
        is_name = key[-2:] == ("nodeRegistration", "name") or str(key[-1]).replace("_", "-") in _OF_ONE_MACHINE
        if "{{" in text:
            code = None if runs_cloud_init(group) else "unexpanded-template"
        else:
            is_fixed = is_name and text not in _CHOSEN_BY_THE_KUBELET and "$" not in text
            code = "shared-node-name" if is_fixed and group.size.maximum > 1 else None
        if code and not edits_kubeadm_file(draft.settings["kubeadmConfigSpec"]):
            draft.warn(code, key if draft.is_given(key) else ("kubeadmConfigSpec", "format"))
