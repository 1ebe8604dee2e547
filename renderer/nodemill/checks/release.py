"""The release as a whole."""

from collections.abc import Sequence

from nodemill.common.trees import KeyPath, Map
from nodemill.groups.findings import Findings
from nodemill.groups.model import NodeGroup, ReleaseSettings


def check(release: ReleaseSettings, groups: Sequence[NodeGroup], findings: Findings) -> None:
    if not release.settings["enabled"]:
        findings.warn("disabled-release", ("enabled",))
    elif not findings.values.data.get("nodeGroups") and not _is_meant_to_have_no_groups(release, findings.values.data):
        findings.warn("no-groups", ("nodeGroups",))
    is_provided = release.cloud or release.settings.get("cloudCredentialsSecretName")
    secrets = {group.machine.content["identityRef"]["name"] for group in groups if not group.has_vnodes}
    if release.credentials_secret in secrets and not is_provided:
        findings.warn("no-credentials", (), name=release.credentials_secret)
    _check_commas(findings.values.data.get("clouds") or {}, ("clouds",), findings)


def _is_meant_to_have_no_groups(release: ReleaseSettings, data: Map) -> bool:
    if release.has_cluster:
        return "nodeGroups" in data
    return bool(release.reserved) or any(release.settings[key]["enabled"] for key in ("controller", "virtualization"))


def _check_commas(given: Map, path: KeyPath, findings: Findings) -> None:
    """Any key is allowed in `clouds`, so `{password: ab,cd}` passes for a shorter password and an empty key."""
    previous = None
    for key, value in given.items():
        if isinstance(value, dict):
            _check_commas(value, (*path, key), findings)
        elif value is None and previous and findings.values.source(previous) == findings.values.source((*path, key)):
            findings.warn("cut-secret", previous)
        previous = None if value is None or isinstance(value, dict | list) else (*path, key)
