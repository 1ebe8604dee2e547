"""A control plane's whole kubeadmConfigSpec, in v1beta1 form. Cluster API compares all of it: a stored format."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from nodemill.builders.control_plane.api_server import api_server_parts, file, frozen
from nodemill.builders.kubeadm.build import DEFAULT_NODE_NAME, with_keys
from nodemill.builders.kubeadm.node_setup import node_setup
from nodemill.builders.kubeadm.resolve import GENERATED, authorized_keys, check_spec
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact, prune, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.kubelet_flags import check_flags
from nodemill.groups.labels import joined_labels
from nodemill.groups.model import Labels
from nodemill.objects.kubeadm import CLUSTER, INIT, JOIN

EXTERNAL_ETCD = (CLUSTER, "etcd", "external")

_SPEC = ("kubeadmConfigSpec",)


def kubeadm_spec(draft: Draft, labels: Labels, version: str) -> Map:
    given = dict(draft.settings.get("kubeadmConfigSpec", {}))
    proxy, distro = given.pop("kubeProxyConfiguration", None), draft.release.settings["osDistro"]
    data_format = "ignition" if distro == "flatcar" else given.get("format", "cloud-config")
    setup = node_setup(draft.release.node_setup)
    parts = [
        {"files": setup.files, "preKubeadmCommands": setup.commands},
        *api_server_parts(draft, version),
        *_etcd(draft, data_format),
        *_kube_proxy(proxy, data_format),
    ]
    ours = reduce(_combined, parts)
    own = {**given, "format": "ignition" if data_format == "ignition" else None}
    _check(draft, prune(own), [item["path"] for item in ours["files"]])
    spec = reduce(_combined, [ours, own, {"preKubeadmCommands": GENERATED["distros"][distro]["commands"]}])
    spec["users"] = with_keys(
        spec.get("users", []), GENERATED["distros"][distro]["defaultUser"], authorized_keys(draft)
    )
    for section in (INIT, JOIN):
        registration = _registration(lookup(spec, (section, "nodeRegistration"), {}), labels, distro)
        spec[section] = {**spec.get(section, {}), "nodeRegistration": registration}
    return tidied(spec)


def tidied(spec: Map) -> Map:
    """Without what is unset. An empty flag has a meaning, and so has an empty list of taints."""
    return dict(_tidied(spec))


def folder_check(folder: str) -> str:
    """kubeadm's check that the folder is empty, which a new file system fails with its lost+found."""
    return f"DirAvailable-{folder.replace('/', '-')}"


def _combined(base: Any, part: Any) -> Any:
    """Maps merge and lists add up. Otherwise the later part wins."""
    if isinstance(base, dict) and isinstance(part, dict):
        return base | {key: _combined(base.get(key), value) for key, value in part.items()}
    return base + part if isinstance(base, list) else part


def _etcd(draft: Draft, data_format: str) -> Iterator[Map]:
    given = draft.release.settings["etcd"]
    if lookup(draft.settings, (*_SPEC, *EXTERNAL_ETCD)):
        local = [("etcd", key) for key in ("blockDevice", "dataDir", "extraArgs")]
        for path in (*local, (*draft.path, *_SPEC, CLUSTER, "etcd", "local")):
            if lookup(draft.findings.values.data, path):
                draft.findings.refuse("twoEtcds", path, ".".join(map(str, path)))
        return
    yield {CLUSTER: {"etcd": {"local": {"dataDir": given.get("dataDir"), "extraArgs": given.get("extraArgs")}}}}
    if given.get("blockDevice"):
        disk = frozen()["etcdDisk"]
        folder = lookup(draft.settings, (*_SPEC, CLUSTER, "etcd", "local", "dataDir")) or given.get("dataDir")
        folder = folder or "/var/lib/etcd"  # kubeadm's
        registration = {"nodeRegistration": {"ignorePreflightErrors": [folder_check(folder)]}}
        yield {
            "diskSetup": {"filesystems": [disk["filesystem"]]},
            "mounts": [[disk["sources"][data_format], folder]],
            INIT: registration,
            JOIN: registration,
        }


def _kube_proxy(given: Map | None, data_format: str) -> Iterator[Map]:
    if given:
        own = frozen()["kubeProxy"]
        content = f"---\n{canonical_json(own['header'] | given)}\n"
        yield {
            "files": [file(own[data_format]["path"], content=content)],
            "preKubeadmCommands": [own[data_format]["command"]],
        }


def _check(draft: Draft, own: Map, generated_paths: list[str]) -> None:
    check_spec(draft, own, generated_paths)
    for section in (INIT, JOIN):
        check_flags(draft, section)
    # A change of it would replace the machines, and no plan against redacted files could tell.
    for index, user in enumerate(own.get("users", ())):
        if "passwd" in user:
            draft.findings.refuse("controlPlaneSecret", draft.origin((*_SPEC, "users", index, "passwd")))


def _registration(given: Map, labels: Labels, distro: str) -> Map:
    registration, flags = dict(given), given.get("kubeletExtraArgs", {})
    if given.get("name") == DEFAULT_NODE_NAME:
        registration["name"] = GENERATED["distros"][distro].get("nodeName", DEFAULT_NODE_NAME)
    if labels.kubelet:
        joined = ",".join(filter(None, [joined_labels(labels.kubelet), as_text(flags.get("node-labels"))]))
        registration["kubeletExtraArgs"] = {**flags, "node-labels": joined}
    return registration


def _tidied(value: Any, name: str = "") -> Any:
    if name in ("extraArgs", "kubeletExtraArgs"):
        return text_map(value)
    if name == "taints":
        return [compact({**taint, "value": as_text(taint.get("value"))}) for taint in value]
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {key: _tidied(item, key) for key, item in value.items() if item is not None}
    return compact(fields) | ({"taints": fields["taints"]} if "taints" in fields else {})
