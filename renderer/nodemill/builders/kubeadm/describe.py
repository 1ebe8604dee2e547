"""Bootstrap data as values: what we generate is turned back into its keys, and the rest is `kubeadmConfigSpec`."""

import re
import tomllib
from copy import deepcopy
from dataclasses import dataclass

from nodemill.builders.kubeadm.build import DEFAULT_NODE_NAME
from nodemill.builders.kubeadm.resolve import GENERATED, tidy
from nodemill.common.durations import spelled
from nodemill.common.merging import compact, prune
from nodemill.common.trees import Map, lookup, matching_paths
from nodemill.objects.kinds import KUBEADM_SECRETS
from nodemill.objects.kubeadm import INIT, JOIN
from nodemill.objects.redaction import REDACTED

_FLATCAR = GENERATED["distros"]["flatcar"]
_OUR_COMMANDS = {
    GENERATED["updateCAs"],
    GENERATED["restartContainerd"],
    GENERATED["mirrors"]["enable"],
    GENERATED["auth"]["enable"],
    *_FLATCAR["commands"],
}


@dataclass(frozen=True, eq=False, repr=False)
class Hidden:
    """A secret, which can be compared and never shown. One that was redacted may equal any other."""

    _value: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hidden) and (self._value == other._value or REDACTED in (self._value, other._value))

    def __repr__(self) -> str:
        return REDACTED


def kubeadm_values(given: Map) -> Map:
    """A kubeadm config spec as a group's values. Generated files and commands, and secrets, stay in it."""
    spec = deepcopy(given)
    join = spec.get("joinConfiguration") or {}
    registration = join.get("nodeRegistration") or {}
    args = registration.pop("kubeletExtraArgs", None) or {}
    if isinstance(args, list):
        # The kubelet adds up the uses of a flag that takes a list.
        args = {
            arg["name"]: ",".join(use.get("value", "") for use in args if use["name"] == arg["name"]) for arg in args
        }
    if (timeout := lookup(join, ("timeouts", "tlsBootstrapSeconds"))) is not None:
        join.setdefault("discovery", {})["timeout"] = spelled(f"{timeout}s")
        del join["timeouts"]["tlsBootstrapSeconds"]
    taints = prune(registration.pop("taints", None) or [])
    return {
        "nodeLabels": split_labels(args.pop("node-labels", "")),
        "nodeTaints": sorted(taints, key=lambda taint: f"{taint['key']}:{taint['effect']}"),
        "kubeadmConfigSpec": tidy(spec, args),
    }


def describe_kubeadm(given: Map) -> Map:
    described = kubeadm_values(given)
    spec = described["kubeadmConfigSpec"]
    described |= take_node_setup(spec)
    for *parent, field in matching_paths(spec, KUBEADM_SECRETS):
        lookup(spec, parent)[field] = Hidden(lookup(spec, parent)[field])
    return compact({**described, "kubeadmConfigSpec": compact(spec)})


def take_node_setup(spec: Map) -> Map:
    """Takes out what every machine of a release is set up with, and gives its keys."""
    registrations = [lookup(spec, (section, "nodeRegistration"), {}) for section in (INIT, JOIN)]
    renamed = [registration for registration in registrations if registration.get("name") == _FLATCAR["nodeName"]]
    for registration in renamed:
        registration["name"] = DEFAULT_NODE_NAME
    has_drop_in = any(file.get("path") == _FLATCAR["files"][0]["path"] for file in spec.get("files") or ())
    distro = "flatcar" if renamed or has_drop_in else "ubuntu"
    if distro == "flatcar":
        spec.pop("format", None)
    return {
        "osDistro": distro,
        "sshAuthorizedKeys": _take_keys(spec, GENERATED["distros"][distro]["defaultUser"]),
        **_take_files(spec, distro),
        **_take_commands(spec),
    }


def split_labels(flag: str | None) -> dict[str, str]:
    return {key: value for key, _, value in (label.partition("=") for label in (flag or "").split(",") if label)}


def split_taints(flag: str | None) -> list[Map]:
    found = re.findall(r"([^,=:]+)=?([^,:]*):(\w+)", flag or "")
    return [compact({"key": key, "value": value, "effect": effect}) for key, value, effect in found]


def _take_keys(spec: Map, default_user: str) -> list[str] | None:
    users = spec.get("users") or [{}]
    if users[0].keys() == {"name", "sshAuthorizedKeys"} and users[0]["name"] == default_user:
        return list(users.pop(0)["sshAuthorizedKeys"])
    return None


def _take_files(spec: Map, distro: str) -> Map:
    own = GENERATED["distros"][distro]
    taken: Map = {"trustedCAs": {}, "registryMirrors": {}}
    remaining = []
    for file in spec.get("files") or ():
        path, content = file["path"], file.get("content")
        if content and (name := placeholder(own["caPath"], path)):
            taken["trustedCAs"][name] = content.strip()
        elif content and (name := placeholder(GENERATED["mirrors"]["path"], path)):
            taken["registryMirrors"][name] = _registry(content)
        elif path == GENERATED["auth"]["path"] and "contentFrom" in file:
            taken["registryAuthSecretName"] = lookup(file, ("contentFrom", "secret", "name"))
        elif all(path != generated["path"] for generated in own["files"]):
            remaining.append(file)
    spec["files"] = remaining
    return taken


def _take_commands(spec: Map) -> Map:
    packages, remaining = [], []
    for command in spec.get("preKubeadmCommands") or ():
        if quoted := placeholder(GENERATED["installPackages"], command):
            packages += [package.strip("'") for package in quoted.split()]
        elif command not in _OUR_COMMANDS:
            remaining.append(command)
    spec["preKubeadmCommands"] = remaining
    return {"additionalPackages": packages}


def placeholder(template: str, text: str) -> str | None:
    """The part of `text` that fills the template's %s. None if the text does not match."""
    match = re.fullmatch(re.escape(template).replace("%s", "(.+)"), text)
    return match[1] if match else None


def _registry(hosts_toml: str) -> Map | str:
    try:
        hosts = tomllib.loads(hosts_toml)
    except tomllib.TOMLDecodeError:
        return hosts_toml
    names = {"skip_verify": "skipVerify", "override_path": "overridePath"}
    mirrors = [
        # A hand-written file may hold a login in a header or in a URL.
        {"url": re.sub(r"//.*@", f"//{REDACTED}@", url)}
        | {names.get(key, key): Hidden(str(value)) if key == "header" else value for key, value in fields.items()}
        for url, fields in hosts.get("host", {}).items()
    ]
    return compact({"upstream": hosts.get("server"), "mirrors": mirrors})
