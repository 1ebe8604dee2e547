"""A kubeadm config spec of any API version, in the one form in which Cluster API compares it."""

from typing import Any

from nodemill.common.durations import seconds
from nodemill.common.trees import KeyPath, Map, lookup, without

INIT, JOIN, CLUSTER = "initConfiguration", "joinConfiguration", "clusterConfiguration"

# Only v1beta1 has these, and its conversion drops them.
_DROPPED: tuple[KeyPath, ...] = (
    *((section, field) for section in (INIT, JOIN, CLUSTER) for field in ("apiVersion", "kind")),
    *((CLUSTER, field) for field in ("clusterName", "kubernetesVersion", "networking")),
    (CLUSTER, "apiServer", "timeoutForControlPlane"),
    (JOIN, "discovery", "timeout"),
    ("useExperimentalRetryJoin",),
)
_DEFAULTS = {"format": "cloud-config", "imagePullPolicy": "IfNotPresent"}
_FLAGS = ("extraArgs", "kubeletExtraArgs")
_FALSE_IS_UNSET = ("append", "readOnly", "strict")  # in v1beta1, where these are no pointers


def comparable(spec: Map | None, api_version: str) -> Map:
    """In the form of v1beta2, without what is empty or has its default."""
    spec = spec or {}
    is_old = api_version != "v1beta2"
    if is_old:
        timeout = lookup(spec, (JOIN, "discovery", "timeout"))
        for path in _DROPPED:
            spec = without(spec, path)
        if timeout is not None:
            spec[JOIN] = {**spec[JOIN], "timeouts": {"tlsBootstrapSeconds": seconds(timeout)}}
    normal: Map = _normal(spec, "", is_old)
    return normal


def _normal(value: Any, name: str, is_old: bool) -> Any:
    if name in _FLAGS and isinstance(value, dict):
        return [_normal({"name": flag, "value": value[flag]}, "", is_old) for flag in sorted(value)]
    if isinstance(value, list):
        return [_normal(item, "", is_old) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {key: _normal(item, key, is_old) for key, item in value.items()}
    return {key: item for key, item in fields.items() if _is_set(key, item, is_old)}


def _is_set(name: str, value: Any, is_old: bool) -> bool:
    if name == "taints" and value == []:
        return True  # which takes the control plane's usual taint away
    if value is False:
        return not (is_old and name in _FALSE_IS_UNSET)
    return value not in (None, "", [], {}, _DEFAULTS.get(name))
