"""A VNodeGroup as the engine's target, whether it comes from a cluster or straight from the values."""

import json
from dataclasses import replace

from nodemill.applying.machines.facts import facts_of
from nodemill.builders.kubeadm.node_setup import node_setup
from nodemill.builders.secrets import secrets
from nodemill.builders.vnodes.build import vnode_group
from nodemill.builders.vnodes.cloud_init import cloud_init_config_map
from nodemill.builders.vnodes.describe import describe_hardware
from nodemill.common.checksums import checksum
from nodemill.common.durations import seconds
from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import compact
from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map, lookup
from nodemill.groups.model import Fleet, NodeGroup
from nodemill.objects.cloud_config import JOIN_KEY, USER_DATA_KEY
from nodemill.objects.vnodes import DEFAULT_ROLLOUT, Member, retained_disks, slot_spec
from nodemill.plan.budget import Strategy
from nodemill.rollout.console import secret_parts
from nodemill.rollout.target import Desired, Target
from nodemill.rollout.user_data import SecretReader, with_secrets

_STARTUP_SECONDS = 1800  # for a group with no health check to say


def target_of(fleet: Fleet, group: NodeGroup, from_cluster: SecretReader | None = None) -> Target:
    """Without a cluster, `contentFrom` can read only the Secrets that this release renders."""
    available = {item["metadata"]["name"]: item["data"] for item in secrets(fleet.release)}

    def read_secret(name: str, key: str) -> str:
        if (encoded := lookup(available, (name, key))) is None:
            message = f"node group '{group.name}' needs the Secret {name}, which only a cluster has; give its value"
            raise InputError(Problem(message, fleet.values.source(group.path)))
        return str(encoded)

    cloud_init = cloud_init_config_map(fleet.release, group, node_setup(fleet.release.node_setup))["data"]
    spec = vnode_group(fleet.release, group)["spec"]
    target = target_from(group.object_name, spec, cloud_init, from_cluster or read_secret, group.bootstrap.content)
    return replace(target, ready_seconds=seconds(group.settings["healthCheck"]["spec"]["nodeStartupTimeout"]) or None)


def target_from(name: str, spec: Map, cloud_init: Map, read_secret: SecretReader, inputs: Map | None = None) -> Target:
    """`spec` is a VNodeGroup's, `cloud_init` its ConfigMap's data, and `inputs` what that was made from, if known."""
    budget = DEFAULT_ROLLOUT | spec["rollout"]
    unavailable, surge = Strategy(budget["maxUnavailable"], budget["maxSurge"]).budget(len(spec["members"]))
    hidden: set[str] = set()

    def read_and_remember(secret: str, key: str) -> str:
        hidden.update(secret_parts(encoded := read_secret(secret, key)))
        return encoded

    text = with_secrets(cloud_init.get(USER_DATA_KEY, "#cloud-config\n"), read_and_remember)
    join = json.loads(cloud_init[JOIN_KEY]) if JOIN_KEY in cloud_init else None
    keys = describe_hardware(spec["template"]) | (inputs or ({} if join is None else {"join": True}))
    zones = {member.get("failureDomain") for member in spec["members"]}
    facts = {zone: facts_of(keys | compact({"failureDomain": zone})) for zone in zones}

    def desired(member: Member) -> Desired:
        own, zone = slot_spec(spec["template"], member), member.get("failureDomain")
        digest = _checksum(member["name"], own)
        return Desired(member["name"], name, member["slot"], digest, own, text, facts[zone], join, zone=zone or "")

    return Target(
        name=name,
        desired=tuple(map(desired, spec["members"])),
        max_unavailable=unavailable,
        max_surge=surge,
        delete_policy=budget["deletePolicy"],
        paused=spec.get("paused", False),
        on_delete=budget["type"] == "OnDelete",
        ready_port=spec.get("readyPort"),
        ready_seconds=lookup(spec, ("healthCheck", "nodeStartupTimeoutSeconds"), _STARTUP_SECONDS) or None,
        pause_seconds=spec.get("pauseBetweenBatchesSeconds", 0),
        drain_seconds=spec.get("nodeDrainTimeoutSeconds", 0),
        gpus=spec.get("gpus", 0),
        node_labels=spec.get("nodeLabels", {}),
        health_check=spec.get("healthCheck"),
        retained_disks=retained_disks(spec["template"]),
        secrets=frozenset(hidden),
    )


def _checksum(name: str, spec: Map) -> str:
    """The checksum that the name ends in. For a name that a user chose, one that also covers the name."""
    digests = (checksum(spec, algorithm) for algorithm in ("sha256", "xxh3"))
    named = (digest for digest in digests if name.endswith(digest[:SUFFIX_DIGITS]))
    return next(named, None) or checksum([name, spec], "sha256")
