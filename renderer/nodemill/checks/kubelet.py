"""Flags with which the kubelet does not start, or starts without its cloud."""

import re

from nodemill.checks.machines import SPEC, registrations
from nodemill.common.assets import chart_data
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.common.versions import version_numbers
from nodemill.groups.findings import Draft
from nodemill.groups.kubelet_flags import entries, without_placeholders
from nodemill.groups.model import NodeGroup
from nodemill.objects.kubeadm import CLUSTER

_EXTERNAL = {"cloud-provider": "external"}
_WITHOUT_OPENSTACK = [1, 26]


def check(draft: Draft, group: NodeGroup) -> None:
    for key, registration in registrations(group):
        key, args = (*key, "kubeletExtraArgs"), registration.get("kubeletExtraArgs", {})
        if args != _EXTERNAL:
            _check_nulls(draft, group, key)
            for name, value in args.items():
                _check_flag(draft, group.version, (*key, name), as_text(value))
    if group.is_control_plane:
        _check_nulls(draft, group, (*SPEC, CLUSTER, "controllerManager", "extraArgs"))


def _check_flag(draft: Draft, version: str, key: KeyPath, value: str) -> None:
    name, flags = str(key[-1]).replace("_", "-"), chart_data("files/kubelet-flags.yaml")
    minor = version_numbers(version)[:2]
    added, gone = (
        next((since for since in flags[key] if name in flags[key][since]), "") for key in ("added", "removed")
    )
    form = next((form for form in flags["forms"] if name in form["flags"]), None)
    if gone and minor >= version_numbers(gone):
        draft.warn("unknown-flag", key, version=version, name=name, remedy=f"remove it, as it went in {gone}")
    elif minor < version_numbers(added):
        draft.warn("unknown-flag", key, version=version, name=name, remedy=f"remove it, as it came in {added}")
    elif not gone and name not in flags["known"] and minor >= version_numbers(flags["oldest"]):
        draft.warn("unknown-flag", key, version=version, name=name, remedy=_other_flag(name, flags))
    elif (name, value) == ("cloud-provider", "openstack") and minor >= _WITHOUT_OPENSTACK:
        draft.warn("in-tree-provider", key, version=version, name=value)
    elif re.search(r"\s", re.sub(r"""(["']).*?\1""", "", without_placeholders(value)).rstrip()):
        draft.warn("flag-with-space", key)
    elif form and not all(re.fullmatch(form["entry"], entry) for entry in entries(value.strip("\"' \n"))):
        draft.warn("flag-value", key, example=form["example"])


def _other_flag(name: str, flags: Map) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), flags["known"], n=1, cutoff=0.8)
    return f"did you mean {close[0]}?" if close else "remove it, or set it in a patch of the KubeletConfiguration"


def _check_nulls(draft: Draft, group: NodeGroup, flags: KeyPath) -> None:
    """Commenting out a key's children leaves a null, which in kubeadmConfigSpec also removes our default."""
    has_default = not group.has_vnodes and draft.settings.get("kubeadmDefaults", True)
    if not has_default or "cloud-provider" in lookup(draft.settings, flags, ()):
        return
    for level in (draft.path, *([] if group.is_control_plane else [("nodeGroupDefaults",)])):
        for length in range(2, len(flags) + 1):
            if lookup(draft.findings.values.data, level + flags[:length], default={}) is None:
                draft.findings.warn("no-cloud-provider", level + flags[:length], draft.path)
