"""Turns generated files and commands back into the keys that generate them.

Those keys hold for every group, so only what all groups have is turned back, and only if it means the same afterwards.
"""

import re
import tomllib
from collections.abc import Sequence

from nodemill.builders.kubeadm.build import DEFAULT_NODE_NAME
from nodemill.builders.kubeadm.describe import placeholder
from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.groups.labels import NODE_REGISTRATION
from nodemill.groups.release import usual_upstream
from nodemill.values.schema import VALUES_SCHEMA

_FLATCAR = GENERATED["distros"]["flatcar"]
_DEFINITIONS = VALUES_SCHEMA["definitions"]
_PACKAGE = VALUES_SCHEMA["properties"]["additionalPackages"]["items"]["pattern"]
_PLAIN_FIELDS = {"path", "content", "owner", "permissions"}
_CONTAINERD_DEFAULTS = {"capabilities": ["pull", "push", "resolve"], "skip_verify": False, "override_path": False}
_KEYS = {"capabilities": "capabilities", "skip_verify": "skipVerify", "override_path": "overridePath"}


def lift_node_setup(specs: Sequence[Map]) -> Map:
    """Takes those files and commands out of each kubeadmConfigSpec, and gives the keys."""
    shared = [file for file in specs[0].get("files", ()) if all(file in spec.get("files", ()) for spec in specs)]
    distro = "flatcar" if any(file["path"] == _FLATCAR["files"][0]["path"] for file in shared) else "ubuntu"
    keys: Map = {"osDistro": distro, "trustedCAs": {}, "registryMirrors": {}}
    lifted = [file for file in shared if _lift_file(file, keys)]
    implied = [
        *([GENERATED["updateCAs"]] if keys["trustedCAs"] else []),
        *([GENERATED["mirrors"]["enable"]] if keys["registryMirrors"] else []),
        *([GENERATED["auth"]["enable"]] if "registryAuthSecretName" in keys else []),
    ]
    for spec in specs:
        spec["files"] = [file for file in spec.get("files", ()) if file not in lifted]
        commands = spec.setdefault("preKubeadmCommands", [])
        # Only leading commands are dropped. A later one may depend on a command before it.
        for command in [*implied, GENERATED["restartContainerd"]] if implied else ():
            if commands[:1] == [command]:
                del commands[0]
        if distro == "flatcar":
            _lift_flatcar(spec)
    if distro == "ubuntu":
        keys["additionalPackages"] = _lift_packages([spec["preKubeadmCommands"] for spec in specs])
    for spec in specs:
        for key in spec.keys() - compact(spec).keys():
            del spec[key]
    return compact(keys)


def _lift_file(file: Map, keys: Map) -> bool:
    path, distro = file["path"], GENERATED["distros"][keys["osDistro"]]
    if path == GENERATED["auth"]["path"] and lookup(file, ("contentFrom", "secret", "key")) == GENERATED["auth"]["key"]:
        keys["registryAuthSecretName"] = file["contentFrom"]["secret"]["name"]
        return True
    if "content" not in file or file.keys() - _PLAIN_FIELDS:
        return False
    if _fits("fileName", name := placeholder(distro["caPath"], path)):
        keys["trustedCAs"][name] = file["content"].strip() + "\n"
        return True
    name = placeholder(GENERATED["mirrors"]["path"], path)
    if name and _fits("registry", name) and (registry := _registry(name, file["content"])):
        keys["registryMirrors"][name] = registry
        return True
    return any(path == own["path"] for own in distro["files"])


def _fits(definition: str, text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(_DEFINITIONS[definition]["pattern"], text))


def _registry(name: str, hosts_toml: str) -> Map | list[Map | str] | None:
    """None for a file with more in it than the keys can say, such as a header or a CA."""
    try:
        given = tomllib.loads(hosts_toml)
    except tomllib.TOMLDecodeError:
        return None
    hosts, upstream = given.pop("host", {}), given.pop("server", "")
    if given or not isinstance(hosts, dict) or not all(_fits("urlPattern", url) for url in (upstream, *hosts)):
        return None
    mirrors: list[Map | str] = []
    for url, fields in hosts.items():
        if not isinstance(fields, dict) or fields.keys() - _KEYS.keys():
            return None
        settings: Map = {_KEYS[field]: value for field, value in (_CONTAINERD_DEFAULTS | fields).items()}
        settings["capabilities"] = sorted(settings["capabilities"])
        own = {key: value for key, value in settings.items() if value != TABLES["mirrorDefaults"][key]}
        mirrors.append({"url": url, **own} if own else url)
    return mirrors if upstream == usual_upstream(name) else {"upstream": upstream, "mirrors": mirrors}


def _lift_flatcar(spec: Map) -> None:
    spec.pop("format", None)
    spec["preKubeadmCommands"] = [item for item in spec["preKubeadmCommands"] if item not in _FLATCAR["commands"]]
    registration = lookup(spec, NODE_REGISTRATION[1:], {})
    if registration.get("name") == _FLATCAR["nodeName"]:
        registration["name"] = DEFAULT_NODE_NAME


def _lift_packages(command_lists: list[list[str]]) -> list[str]:
    found = [_installation(commands) for commands in command_lists]
    if any(packages != found[0][1] for _, packages in found):
        return []
    for commands, (place, _) in zip(command_lists, found, strict=True):
        del commands[place]
    return found[0][1]


def _installation(commands: list[str]) -> tuple[slice, list[str]]:
    """Where packages are installed, if only containerd's set-up comes before: another command may add their source."""
    start = next((index for index, command in enumerate(commands) if "config_path" not in command), len(commands))
    first, second = [*commands[start : start + 2], "", ""][:2]
    if quoted := placeholder(GENERATED["installPackages"], first):
        place, words = slice(start, start + 1), quoted.replace("'", "").split()
    elif re.fullmatch("apt(-get)? update( -y)?", first) and (
        match := re.fullmatch("apt(-get)? install -y (.+)", second)
    ):
        place, words = slice(start, start + 2), match[2].split()
    else:
        place, words = slice(0), []
    return (place, words) if all(re.fullmatch(_PACKAGE, word) for word in words) else (slice(0), [])
