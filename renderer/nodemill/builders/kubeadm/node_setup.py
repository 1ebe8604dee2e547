"""The files and commands that set a machine up with the release's CAs, mirrors, logins and packages."""

from typing import NamedTuple

from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.common.checksums import canonical_json
from nodemill.common.memo import shared
from nodemill.common.trees import Map
from nodemill.groups.model import NodeSetupInputs


class NodeSetup(NamedTuple):
    files: list[Map]
    commands: list[str]


@shared
def node_setup(inputs: NodeSetupInputs) -> NodeSetup:
    distro = GENERATED["distros"][inputs["osDistro"]]
    mirrors, auth = GENERATED["mirrors"], GENERATED["auth"]
    files: list[Map] = []
    commands: list[str] = []
    if certificates := inputs["trustedCAs"]:
        files += [
            {"path": distro["caPath"] % name, "content": certificates[name] + "\n"} for name in sorted(certificates)
        ]
        commands.append(GENERATED["updateCAs"])
    if registries := inputs["registryMirrors"]:
        files += [
            {"path": mirrors["path"] % name, "content": _hosts_toml(registries[name])} for name in sorted(registries)
        ]
        commands.append(mirrors["enable"])
    if secret := inputs["registryAuthSecretName"]:
        source = {"secret": {"name": secret, "key": auth["key"]}}
        files.append({"path": auth["path"], "permissions": auth["permissions"], "contentFrom": source})
        commands.append(auth["enable"])
    if commands:
        commands.append(GENERATED["restartContainerd"])
    if packages := inputs["additionalPackages"]:
        commands.append(GENERATED["installPackages"] % " ".join(f"'{package}'" for package in packages))
    return NodeSetup([GENERATED["file"] | file for file in files + distro["files"]], commands)


def _hosts_toml(registry: Map) -> str:
    # JSON's strings, booleans and lists are TOML's too.
    sections = [f"server = {canonical_json(registry['upstream'])}\n"] if "upstream" in registry else []
    for mirror in registry.get("mirrors", ()):
        fields = (mirror["url"], mirror["capabilities"], mirror["skipVerify"], mirror["overridePath"])
        sections.append(GENERATED["mirrors"]["host"] % tuple(map(canonical_json, fields)))
    return "\n".join(sections)
