"""An edit of each key of a whole cluster, and what it is expected to do."""

import pytest

from nodemill.common.trees import format_key, lookup
from tests.support.samples import CLUSTER_KEYS_BY_EFFECT, EVERY_CLUSTER_KEY, another_value, edited, leaves

# With engines.BASE, the least that renders.
CLUSTER = {"cluster": {"enabled": True}, "controlPlane": {"machineFlavor": "medium"}}

_EFFECT_OF = {key: effect for effect, keys in CLUSTER_KEYS_BY_EFFECT.items() for key in keys.split()}
# Where the next value would be refused as malformed.
_OTHER_VALUES = {
    "controlPlane.machineCount": 7,
    "controlPlane.kubeadmDefaults": False,
    "azimuthAuthorizationWebhook.additionalAuthorizers[0].type": "AlwaysDeny",
    "azimuthAuthorizationWebhook.additionalAuthorizers[1].type": "AlwaysDeny",
    "controlPlane.kubeadmConfigSpec.clusterConfiguration.apiServer.extraVolumes[0].pathType": "DirectoryOrCreate",
    "clusterNetworking.internalNetwork.nodeCidr": "192.168.0.0/21",
    "clusterNetworking.disableExternalNetwork": False,
    "autoscaler.tolerations[0].operator": "Equal",
    "autoscaler.topologySpreadConstraints[0].whenUnsatisfiable": "DoNotSchedule",
}
# No other value goes with the rest of their sample, or they have tests of their own.
_LEFT_OUT = {"cluster", "nodeGroups", "nodeGroupDefaults", "osDistro", "format", "pinnedNames", "webhookVersion"}


def expected_effect(path):
    keys = (format_key(path[:length]) for length in range(len(path), 0, -1))
    return next(_EFFECT_OF[key] for key in keys if key in _EFFECT_OF)


def with_edit(sample, path):
    key = format_key(path)
    return edited(sample, path, _OTHER_VALUES.get(key, another_value(path, lookup(sample, path))))


def _edits():
    """Each key once, in the first sample that has it."""
    seen = {"controlPlane.rolloutStrategy.type"}
    for sample in EVERY_CLUSTER_KEY:
        for path in leaves(sample):
            if format_key(path) not in seen and _LEFT_OUT.isdisjoint(path):
                seen.add(format_key(path))
                yield pytest.param(sample, path, id=format_key(path))


CLUSTER_EDITS = list(_edits())
