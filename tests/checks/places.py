"""The places where values can give a key of a group."""

import re

from nodemill.common.merging import merge
from tests.support.clusters import CLUSTER
from tests.support.engines import RENDERER

CA = "-----BEGIN CERTIFICATE-----\n" + ("A" * 64 + "\n") * 28 + "-----END CERTIFICATE-----\n"
_JOINING = {"join": {"enabled": True}}

# The values for a group's keys, and what then comes before those keys in a warning.
PLACES = {
    "group": (lambda keys: {"nodeGroups": {"web": keys}}, "nodeGroups.web."),
    "listed": (lambda keys: {"nodeGroups": [{"name": "web", **keys}]}, "nodeGroups[0]."),
    "defaults": (lambda keys: {"nodeGroupDefaults": keys, "nodeGroups": {"web": {}, "db": {}}}, "nodeGroupDefaults."),
    "control plane": (lambda keys: merge(CLUSTER, {"controlPlane": keys, "nodeGroups": {}}), "controlPlane."),
    "VNodes": (lambda keys: {**_JOINING, "nodeGroups": {"web": {"driver": "openstack", **keys}}}, "nodeGroups.web."),
}


def spec(**keys):
    return {"kubeadmConfigSpec": keys}


def registration(**keys):
    return spec(joinConfiguration={"nodeRegistration": keys})


def flags(args):
    return registration(kubeletExtraArgs=args)


def findings(*layers, **options):
    """The key and the code of each. Every one must have its line."""
    lines = RENDERER.render(*layers, **options).warnings.splitlines()
    found = [re.fullmatch(r"(?:warning|note): \d\.yaml:\d+: (\S+): .+; .+ \[([a-z0-9-]+)]", line) for line in lines]
    assert all(found), lines
    return [match.groups() for match in found]
