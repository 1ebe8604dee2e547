"""Mirrors, logins and certificates with which containerd pulls nothing."""

from typing import Any

from nodemill.common.trees import KeyPath
from nodemill.groups.findings import Findings
from nodemill.groups.model import ReleaseSettings

_OTHER_NAMES_OF_THE_HUB = ("index.docker.io", "registry-1.docker.io")
_AS_IT_IS = {"treatment": "uses this URL's path as it is", "remedy": "end it with /v2, or set overridePath to false"}
_APPENDED = {"treatment": "adds /v2 to this URL", "remedy": "list it as a mirror with overridePath: true"}


def check(release: ReleaseSettings, findings: Findings) -> None:
    for registry, entry in release.settings.get("registryMirrors", {}).items():
        path: KeyPath = ("registryMirrors", registry)
        if isinstance(entry, dict):
            if upstream := entry.get("upstream"):
                _check_path(findings, (*path, "upstream"), {"url": upstream, "overridePath": False})
            path, entry = (*path, "mirrors"), entry.get("mirrors", ())
        for index, mirror in enumerate(entry):
            _check_path(findings, (*path, index), mirror)
        if registry in _OTHER_NAMES_OF_THE_HUB and "docker.io" not in release.settings["registryMirrors"]:
            findings.warn("hub-mirror", ("registryMirrors", registry))
    if "_default" in release.registry_logins:
        findings.warn("default-login", ("registryAuth", "_default"))
    for name, text in release.node_setup["trustedCAs"].items():
        if "-----BEGIN CERTIFICATE-----\n" not in text:
            findings.warn("not-a-certificate", ("trustedCAs", name))


def _check_path(findings: Findings, path: KeyPath, mirror: Any) -> None:
    mirror = mirror if isinstance(mirror, dict) else {"url": mirror}
    _, *steps = mirror["url"].rpartition("://")[2].rstrip("/").split("/")
    if mirror.get("overridePath") is not False:
        if "v2" not in steps:
            findings.warn("mirror-path", path, **_AS_IT_IS)
    elif "v2" in steps[:-1]:
        findings.warn("mirror-path", path, **_APPENDED)
