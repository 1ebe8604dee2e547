"""How many machines a group has, which version they run, and how they are replaced."""

import re

from nodemill.common.assets import TABLES
from nodemill.common.durations import seconds
from nodemill.common.text import as_text
from nodemill.common.trees import lookup
from nodemill.common.versions import version_numbers
from nodemill.groups.findings import Draft, origin
from nodemill.groups.model import Size

_VERSION = re.compile(TABLES["patterns"]["version"])
_DEFAULT_AUTOSCALE = ("nodeGroupDefaults", "autoscale")
_SHORTEST_STARTUP_SECONDS = 30


def version(draft: Draft, is_needed: bool = True) -> str:
    """The group's Kubernetes version, without `v`."""
    key = ("kubernetesVersion",)
    given = as_text(draft.settings.get("kubernetesVersion"))
    own = given.removeprefix("v")
    cluster = as_text(draft.release.settings.get("kubernetesVersion")).removeprefix("v")
    if not given:
        if is_needed:
            draft.refuse_missing("noVersion", key)
    elif not _VERSION.fullmatch(own):
        draft.refuse("partialVersion", key, given)
    elif own != cluster and _VERSION.fullmatch(cluster) and version_numbers(own) > version_numbers(cluster):
        draft.warn(key, f"version skew: {own} is newer than the cluster's {cluster}; upgrade the control plane first")
    return own


def size(draft: Draft) -> Size:
    settings = draft.settings
    bounds = ("machineCountMin", "machineCountMax")
    if not settings.get("autoscale"):
        if "machineCount" not in settings:
            is_default = lookup(draft.findings.values.data, _DEFAULT_AUTOSCALE)
            has_skipped_autoscale = is_default and "autoscale" not in settings
            draft.refuse_missing("autoscaledVNodes" if has_skipped_autoscale else "noCount", ("machineCount",))
        for bound in bounds:
            if bound in settings and draft.sets(bound) and not draft.sets("autoscale"):
                draft.warn((bound,), "this is not used without autoscale: true")
        count = settings.get("machineCount", 0)
        return Size(count, count, autoscaled=False)

    if settings.get("machineCount") == 0 and draft.sets("machineCount"):
        draft.warn(
            ("machineCount",), "this is not used while the group is autoscaled; to empty it, set autoscale: false"
        )
    for bound in bounds:
        if bound not in settings:
            draft.refuse_missing("noBound", (bound,), bound)
    minimum: int = settings.get("machineCountMin", 0)
    maximum = settings.get("machineCountMax", minimum)
    if minimum > maximum:
        draft.refuse("crossedBounds", ("machineCountMin" if draft.sets(bounds[0]) else bounds[1],), minimum, maximum)
    if settings.get("machineCountMin") == 0 and not {"cpu", "memory"} <= settings.get("capacity", {}).keys():
        message = f"node group '{draft.name}' may not scale up from zero; set capacity.cpu and capacity.memory"
        draft.warn(("machineCountMin",), message)
    return Size(minimum, maximum, autoscaled=True)


def check_budgets(draft: Draft) -> None:
    strategy, health = draft.settings["rolloutStrategy"], draft.settings["healthCheck"]
    limits = (strategy["rollingUpdate"][key] for key in ("maxUnavailable", "maxSurge"))
    if strategy["type"] == "RollingUpdate" and all(limit in (0, "0%") for limit in limits):
        draft.refuse_missing("noBudget", ("rolloutStrategy", "rollingUpdate", "maxUnavailable"))
    if health["enabled"] and 0 < seconds(health["spec"]["nodeStartupTimeout"]) < _SHORTEST_STARTUP_SECONDS:
        draft.refuse("shortStartup", ("healthCheck", "spec", "nodeStartupTimeout"))


def check_drain_limit(draft: Draft) -> None:
    key, roles = ("nodeDrainTimeout",), ("virtualizationRoles",)
    if "workloads" in draft.settings.get(roles[0], ()) and origin(draft.findings.values, draft.path, key) is None:
        fix = "set nodeDrainTimeout to 0 to wait for them, or to the limit that you want"
        draft.warn(roles, f"VMs that are still migrating after {draft.settings[key[0]]} die with their machine; {fix}")
