"""A kubeadm config spec of any API version, in the forms in which Cluster API stores and compares it."""

from typing import Any

from nodemill.common.durations import seconds
from nodemill.common.trees import KeyPath, Map, lookup, without

INIT, JOIN, CLUSTER = "initConfiguration", "joinConfiguration", "clusterConfiguration"
HEALTH_TIMEOUT = "controlPlaneComponentHealthCheckSeconds"

CONTROL_PLANE_TIMEOUT = (CLUSTER, "apiServer", "timeoutForControlPlane")
_DISCOVERY_TIMEOUT = (JOIN, "discovery", "timeout")
# Only v1beta1 has these.
_DROPPED: tuple[KeyPath, ...] = (
    *((section, field) for section in (INIT, JOIN, CLUSTER) for field in ("apiVersion", "kind")),
    *((CLUSTER, field) for field in ("clusterName", "kubernetesVersion", "networking")),
    CONTROL_PLANE_TIMEOUT,
    _DISCOVERY_TIMEOUT,
    ("useExperimentalRetryJoin",),
)
_FLAGS = ("extraArgs", "kubeletExtraArgs")
# v1beta1 cannot tell these from `false`. Each comes with the field by which its entry in a list is known.
_PLAIN_SWITCHES = {"append": "path", "readOnly": "hostPath", "strict": None}
# By the end of their path.
_DEFAULTS: dict[tuple[str, ...], object] = {
    ("format",): "cloud-config",
    ("nodeRegistration", "imagePullPolicy"): "IfNotPresent",
    ("fileKeyRef", "optional"): False,
    ("resourceFieldRef", "divisor"): "0",
    ("localAPIEndpoint", "bindPort"): 0,
    (JOIN, "controlPlane"): {},
}


def stored(spec: Map | None, api_version: str, previous: Map | None = None) -> Map:
    """In the form of v1beta2, without what is empty.

    `previous` is the stored spec that this one is written over. A write in v1beta1 keeps what only v1beta2 can say.
    """
    spec = spec or {}
    if api_version != "v1beta2":
        spec = _converted(_with_timeouts(spec, previous or {}), previous)
    result: Map = _pruned(spec, {})
    return result


def comparable(spec: Map | None, api_version: str = "v1beta2") -> Map:
    """As it is stored, and without what has its default."""
    result: Map = _pruned(stored(spec, api_version), _DEFAULTS)
    return result


def as_join(init: Map) -> Map:
    """The join configuration that would have made the same machine."""
    shared = {name: init.get(name) for name in ("nodeRegistration", "patches", "skipPhases", "timeouts")}
    join = {**shared, "controlPlane": {"localAPIEndpoint": init.get("localAPIEndpoint")}}
    return dict(comparable({JOIN: join}).get(JOIN, {}))


def _with_timeouts(spec: Map, previous: Map) -> Map:
    """Moves the two timeouts of v1beta1 to their new places, and drops what has none."""
    health, discovery = (lookup(spec, path) for path in (CONTROL_PLANE_TIMEOUT, _DISCOVERY_TIMEOUT))
    timeouts = {section: dict(lookup(previous, (section, "timeouts"), {})) for section in (INIT, JOIN)}
    if health:
        timeouts[INIT][HEALTH_TIMEOUT] = timeouts[JOIN][HEALTH_TIMEOUT] = seconds(health)
    if discovery:
        timeouts[JOIN]["tlsBootstrapSeconds"] = seconds(discovery)
    for path in _DROPPED:
        spec = without(spec, path)
    return spec | {section: {**(spec.get(section) or {}), "timeouts": own} for section, own in timeouts.items()}


def _converted(value: Any, previous: Any) -> Any:
    if isinstance(value, list):
        return [_converted(item, _same_entry(item, previous)) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {name: _converted(item, lookup(previous, (name,))) for name, item in value.items()}
    for name in _FLAGS:
        if isinstance(flags := value.get(name), dict):
            fields[name] = [{"name": flag, "value": flags[flag]} for flag in sorted(flags)]
    for name in _PLAIN_SWITCHES:
        if not fields.get(name):
            fields[name] = False if lookup(previous, (name,)) is False else None
    if "token" in fields and (lifetime := fields.pop("ttl", None)):
        fields["ttlSeconds"] = seconds(lifetime)
    return fields


def _same_entry(entry: Any, entries: Any) -> Any:
    for key in filter(None, _PLAIN_SWITCHES.values()):
        if known_as := lookup(entry, (key,)):
            return next((other for other in entries or () if lookup(other, (key,)) == known_as), None)
    return None


def _pruned(value: Any, defaults: dict[tuple[str, ...], object], path: tuple[str, ...] = ()) -> Any:
    if isinstance(value, list):
        return [_pruned(item, defaults, path) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {name: _pruned(item, defaults, (*path[-1:], name)) for name, item in value.items()}
    return {name: item for name, item in fields.items() if _is_set(name, item, defaults.get((*path[-1:], name)))}


def _is_set(name: str, value: Any, default: object) -> bool:
    if name == "taints" and value == []:
        return True  # which takes the control plane's usual taint away
    if name == "controlPlane":
        return value not in (None, default)  # it is stored even if empty
    return value not in (None, "", [], {}, default)
