"""A KubeadmControlPlane as values: what we generate becomes its keys again, and the rest is `kubeadmConfigSpec`."""

import json
from collections.abc import Iterator
from copy import deepcopy
from functools import reduce
from typing import Any

from nodemill.builders.clusterapi.deployment import TIMEOUTS
from nodemill.builders.control_plane.api_server import file, frozen
from nodemill.builders.control_plane.build import PERIODS
from nodemill.builders.control_plane.kubeadm import folder_check, tidied
from nodemill.builders.describe import describe_health_check, duration_in
from nodemill.builders.kubeadm.describe import placeholder, split_labels, take_node_setup
from nodemill.common.checksums import canonical_json
from nodemill.common.durations import spelled
from nodemill.common.merging import compact, merge
from nodemill.common.trees import KeyPath, Map, lookup, nested
from nodemill.groups.labels import route_of
from nodemill.objects.clusterapi import most_replicas, renewal_days
from nodemill.objects.kubeadm import CLUSTER, CONTROL_PLANE_TIMEOUT, HEALTH_TIMEOUT, INIT, JOIN, comparable
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import api_version_of

_API_SERVER = (CLUSTER, "apiServer")
_FLAGS = (*_API_SERVER, "extraArgs")
_LOCAL_ETCD = (CLUSTER, "etcd", "local")
_NOT_COMPARED = ((CLUSTER, "dns"), (CLUSTER, "controlPlaneEndpoint"), CONTROL_PLANE_TIMEOUT)


def copied_keys() -> dict[KeyPath, KeyPath]:
    """The top-level keys that go into a kubeadmConfigSpec as they are, each with its place there."""
    return {
        ("apiServer", "logLevel"): (*_FLAGS, "v"),
        **{("etcd", key): (*_LOCAL_ETCD, key) for key in ("dataDir", "extraArgs")},
        **{("oidc", key): (*_FLAGS, flag) for key, flag in frozen()["oidcFlags"].items()},
    }


def raw_spellings(key: KeyPath) -> Iterator[KeyPath]:
    """Where the control plane's own keys can say the same as a top-level key."""
    if key[:2] == ("etcd", "blockDevice"):
        yield ("additionalBlockDevices", "etcd", *key[2:])
    if place := copied_keys().get(key[:2]):
        yield ("kubeadmConfigSpec", *place, *key[2:])


def config_of(control_plane: Manifest) -> Map:
    """Its kubeadmConfigSpec as the values spell it, whichever version holds it. The caller may change the result."""
    config = deepcopy(comparable(control_plane["spec"].get("kubeadmConfigSpec"), api_version_of(control_plane)))
    for *owner, name in frozen()["flags"]:
        if flags := lookup(config, (*owner, name)):
            lookup(config, owner)[name] = {flag["name"]: flag.get("value", "") for flag in flags}
    timeout, _ = (_take(config, (section, "timeouts", HEALTH_TIMEOUT)) for section in (INIT, JOIN))
    if timeout is not None:
        config = merge(config, nested(CONTROL_PLANE_TIMEOUT, spelled(f"{timeout}s")))
    return tidied(config)


def take_copied(config: Map) -> Map:
    """Takes out the fields that top-level keys are copied to, and gives those keys."""
    keys: Map = {}
    for key, place in copied_keys().items():
        if (value := _take(config, place)) is not None:
            keys = merge(keys, nested(key, value))
    return keys


def take_labels(config: Map) -> dict[str, str]:
    """The kubelet's labels, if every machine gets the same."""
    places = [(section, "nodeRegistration", "kubeletExtraArgs", "node-labels") for section in (INIT, JOIN)]
    if lookup(config, places[0]) != lookup(config, places[1]):
        return {}
    labels, _ = (_take(config, place) for place in places)
    return split_labels(labels)


def describe_config(control_plane: Manifest) -> Map:
    """The part of its kubeadmConfigSpec whose change replaces machines."""
    config = config_of(control_plane)
    for path in _NOT_COMPARED:
        _take(config, path)
    keys = {"apiServer": {}, "etcd": {}, **take_copied(config), "nodeLabels": take_labels(config)}
    if admission := _take_feature(config, frozen()["admission"]):
        plugins = admission.get("plugins", ())
        keys["apiServer"]["admissionConfiguration"] = {item["name"]: item["configuration"] for item in plugins}
    keys["etcd"] |= {"encryption": _take_encryption(config)}
    _take_etcd_disk(config)
    proxy = compact({"kubeProxyConfiguration": _take_kube_proxy(config)})
    keys |= _take_webhook(config) | take_node_setup(config)
    return compact({**keys, "kubeadmConfigSpec": tidied(config) | proxy})


def describe_uncompared(control_plane: Manifest) -> Map:
    """The rest of it."""
    config = config_of(control_plane)
    return {"kubeadmConfigSpec": reduce(merge, (nested(path, lookup(config, path)) for path in _NOT_COMPARED))}


def describe_lifecycle(control_plane: Manifest, health_check: Manifest | None) -> Map:
    """The other keys that change in place."""
    spec = control_plane["spec"]
    template = spec.get("machineTemplate", {})
    timeouts = lookup(template, ("spec", "deletion"), template)
    remediation = spec.get("remediation") or spec.get("remediationStrategy") or {}
    labels = lookup(template, ("metadata", "labels")) or {}
    described = {
        "machineCount": most_replicas(control_plane),
        "nodeLabels": {label: value for label, value in labels.items() if route_of(label) == "synced"},
        **{key: duration_in(timeouts, key) for key in TIMEOUTS},
        "rolloutStrategy": lookup(spec, ("rollout", "strategy")) or spec.get("rolloutStrategy"),
        "remediationStrategy": compact(
            {"maxRetry": remediation.get("maxRetry"), **{key: duration_in(remediation, key) for key in PERIODS}}
        ),
        "certificatesExpiryDays": renewal_days(spec),
        "healthCheck": {
            "enabled": bool(health_check),
            "spec": describe_health_check(lookup(health_check, ("spec",), {})),
        },
    }
    return compact(described)


def _take(config: Map, path: KeyPath) -> Any:
    owner = lookup(config, path[:-1])
    return owner.pop(path[-1], None) if isinstance(owner, dict) else None


def _remove(config: Map, path: KeyPath, entry: object) -> None:
    if entry in (entries := lookup(config, path, [])):
        entries.remove(entry)


def _take_file(config: Map, path: str) -> Map:
    found: Map = next((item for item in config.get("files", ()) if item["path"] == path), {})
    _remove(config, ("files",), found)
    return found


def _document(config: Map, path: str) -> Map:
    """Takes out a file that we have written. Another tool's stays, and is compared as text."""
    found: Map = next((item for item in config.get("files", ()) if item["path"] == path), {})
    text = found.get("content", "")
    try:
        document: Map = json.loads(text.removeprefix("---"))
    except ValueError:
        return {}
    if found != file(path, content=text) or not text.endswith(canonical_json(document) + "\n"):
        return {}
    _take_file(config, path)
    return document


def _take_feature(config: Map, feature: Map) -> Map:
    if document := _document(config, feature["path"]):
        _take(config, (*_FLAGS, feature["flag"]))
        _remove(config, (*_API_SERVER, "extraVolumes"), feature["volume"])
        for commands in ("preKubeadmCommands", "postKubeadmCommands"):
            _remove(config, (commands,), feature.get("command"))
    return document


def _take_encryption(config: Map) -> Map:
    if not (document := _take_feature(config, frozen()["encryption"])):
        return {"enabled": False}
    _take_file(config, frozen()["encryption"]["keyPath"])
    (rule,) = document["resources"]
    return {"enabled": True, "resources": rule["resources"], "provider": next(iter(rule["providers"][0]))}


def _take_etcd_disk(config: Map) -> None:
    """The machine template tells of it."""
    disk = frozen()["etcdDisk"]
    for mount in [mount for mount in config.get("mounts", ()) if mount[0] in disk["sources"].values()]:
        _remove(config, ("mounts",), mount)
        _remove(config, ("diskSetup", "filesystems"), disk["filesystem"])
        for section in (INIT, JOIN):
            _remove(config, (section, "nodeRegistration", "ignorePreflightErrors"), folder_check(mount[1]))


def _take_webhook(config: Map) -> Map:
    own = frozen()["azimuth"]
    if _take_feature(config, frozen()["keystone"]):
        return {"authWebhook": "k8s-keystone-auth"}
    if not (document := _take_feature(config, own)):
        return {"authWebhook": "none"}
    first, *others = document["authorizers"]
    namespaces, *conditions = (item["expression"] for item in first["webhook"]["matchConditions"])
    authority = _take_file(config, own["caPath"]).get("content")
    described = {
        "server": lookup(_document(config, own["kubeconfigPath"]), ("clusters", 0, "cluster", "server")),
        "tls": {"enabled": bool(authority), "cert": authority},
        "timeout": first["webhook"]["timeout"],
        "failurePolicy": first["webhook"]["failurePolicy"],
        "filteredNamespaces": json.loads(placeholder(own["condition"], namespaces) or "[]")[1:],
        "extraPreFilters": conditions,
        "additionalAuthorizers": others,
    }
    return {"authWebhook": "azimuth-authorization-webhook", "azimuthAuthorizationWebhook": described}


def _take_kube_proxy(config: Map) -> Map:
    own = frozen()["kubeProxy"][config.get("format", "cloud-config")]
    if document := _document(config, own["path"]):
        _remove(config, ("preKubeadmCommands",), own["command"])
    return {key: value for key, value in document.items() if key not in frozen()["kubeProxy"]["header"]}
