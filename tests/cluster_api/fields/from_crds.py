"""A case for each field of a spec, made from the CRD that the lab installs."""

import functools

from nodemill.common.trees import lookup
from tests.cluster_api.fields.cases import ABSENT, JUST_NOW, OLD, ROOTS, Case, edited
from tests.cluster_api.fields.other_provider import OTHER_GROUP, OTHER_KIND
from tests.labs.cluster_api.managers import MANAGERS

_SHARING_A_START = 18  # as each start costs a cluster
# Each of these rules out some other field, so they have a start of their own.
_ALTERNATIVES = {"external", "contentFrom", "passwdFrom", "authProvider", "diskLayout", "ignition"}
_PARTITION = "kubeadmConfigSpec.diskSetup.partitions.0.device"
_TOKENS = ["abcdef.0123456789abcdef", "uvwxyz.0123456789abcdef"]
# By the end of a field's path, where its type does not tell a valid value.
_VALUES = {
    "Ref.apiGroup": [OTHER_GROUP],
    "configRef.apiVersion infrastructureRef.apiVersion": [f"{OTHER_GROUP}/v1beta1"],
    "Ref.kind": [OTHER_KIND],
    ".version": ["v1.33.2"],
    ".replicas": [5],
    ".maxSurge": [0],
    "MachineDeployment.strategy.rollingUpdate.maxSurge MachineDeployment.rollout.strategy.rollingUpdate.maxSurge": [2],
    ".maxUnavailable .maxInFlight .divisor": [1],
    "Naming.template NamingStrategy.template": ["node-{{ .random }}"],
    ".after .rolloutAfter": [JUST_NOW],
    ".expires .timeAdded": ["2020-01-01T00:00:00Z"],
    "Timeout .timeout .ttl .timeoutForControlPlane .minHealthyPeriod .retryPeriod": ["7m"],
    ".token": _TOKENS,
    ".imageTag": ["v1.11.1"],
    ".format": ["ignition"],
    ".featureGates": [{"One": True}],
    ".mounts": [[["one", "/one"]]],
    ".certificateAuthorityData": ["b25l"],
    ".partitionType": ["Linux"],
    ".effect": ["NoSchedule", "NoExecute"],
    ".labels": [{"pool": "web", "tier": "back"}],
    ".matchLabels": [{"tier": "front"}],
    "matchExpressions.0.key": ["pool", "tier"],
    "matchExpressions.0.operator": ["In", "NotIn"],
}
# What a webhook or a CEL rule requires besides the schema's lists, by a part of the path.
_NEEDS = {
    ".partitions.": {"kubeadmConfigSpec.diskSetup.partitions.0.layout": True},
    ".diskLayout.": {"kubeadmConfigSpec.diskSetup.partitions.0.layout": ABSENT},
    ".ignition.": {"kubeadmConfigSpec.format": "ignition"},
    ".matchExpressions.": {"selector.matchExpressions.0.values": ["web"]},
    ".kubeConfig.cluster.": {"kubeadmConfigSpec.joinConfiguration.discovery.file.kubeConfig.user.exec.command": "one"},
}


def field_cases(kind, version):
    fields = dict(_leaves(_spec_schema(kind, version)))
    # In v1beta1 a partition needs `layout`, and no machine can be made with both. So no start can have these.
    for path in [path for path in fields if version == OLD and ".diskLayout." in path]:
        before, after = (_start(kind, version, [given]) for given in (_PARTITION, path))
        yield Case(path, [before], [edited(after, {path: _values(kind, path, fields.pop(path))[0]})])
    apart = [path for path in fields if _ALTERNATIVES & set(path.split("."))]
    usual = [path for path in fields if path not in apart]
    for paths in (*(usual[at : at + _SHARING_A_START] for at in range(0, len(usual), _SHARING_A_START)), apart):
        before = _start(kind, version, paths)
        for path in paths:
            values = [value for value in _values(kind, path, fields[path]) if value != _at(before, path)]
            start = before if values else _start(kind, version, [])  # a required field with one valid value
            yield Case(path, [start], [edited(start, {path: (values or fields[path]["enum"])[0]})])


def _start(kind, version, paths):
    """It has all that is required around these fields, so that an edit changes one field alone."""
    root, schema = ROOTS[kind](version), _spec_schema(kind, version)
    needed = {}
    for path in paths:
        for required, field in _required_around(schema, path.split(".")):
            if _at(root, required) is None:
                needed[required] = _values(kind, required, field)[0]
    for part, changes in _NEEDS.items():
        if any(part in f".{path}" for path in paths):
            needed |= changes
    if version == OLD:  # which requires the switch that v1beta2 forbids
        needed = {path: False if value is ABSENT else value for path, value in needed.items()}
    return edited(root, {path: value for path, value in needed.items() if value is not ABSENT})


@functools.cache
def _spec_schema(kind, version):
    (schema,) = (
        served["schema"]["openAPIV3Schema"]["properties"]["spec"]
        for manager in MANAGERS
        for manifest in manager.manifests()
        if lookup(manifest, ("spec", "names", "kind")) == kind
        for served in manifest["spec"]["versions"]
        if served["name"] == version
    )
    return schema


def _parts(schema):
    """A map or list of plain values is one field."""
    return {"0": schema["items"]} if "properties" in schema.get("items", {}) else schema.get("properties", {})


def _leaves(schema, path=()):
    if not _parts(schema):
        yield ".".join(path), schema
    for name, part in _parts(schema).items():
        yield from _leaves(part, (*path, name))


def _required_around(schema, steps, path=()):
    if not _parts(schema):
        return
    for name in schema.get("required", ()):
        part = _parts(schema)[name]
        if _parts(part):
            yield from _required_around(part, [], (*path, name))
        else:
            yield ".".join((*path, name)), part
    if steps:
        yield from _required_around(_parts(schema)[steps[0]], steps[1:], (*path, steps[0]))


def _values(kind, path, schema):
    """Valid ones. The last entry of the table that fits counts."""
    named = [values for ends, values in _VALUES.items() if f"{kind}.{path}".endswith(tuple(ends.split()))]
    by_type = {
        "string": ["one", "two"],
        "integer": [30, 40],
        "boolean": [True, False],
        "array": [["one"], ["two"]],
        "object": [{"one": "1"}],
    }
    return named[-1] if named else schema.get("enum") or by_type[schema["type"]]


def _at(manifest, path):
    return lookup(manifest["spec"], [0 if step == "0" else step for step in path.split(".")])
