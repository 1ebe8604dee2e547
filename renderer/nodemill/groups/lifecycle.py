"""How many machines a group has, which version they run, and how they are replaced."""

import re

from nodemill.common.assets import TABLES
from nodemill.common.durations import seconds
from nodemill.common.text import as_text
from nodemill.common.trees import lookup
from nodemill.common.versions import version_numbers
from nodemill.groups.findings import Draft
from nodemill.groups.inheritance import reads_only
from nodemill.groups.model import NodeGroup, ReleaseSettings, Size

_VERSION = re.compile(TABLES["patterns"]["version"])
_DEFAULT_AUTOSCALE = ("nodeGroupDefaults", "autoscale")
_SHORTEST_STARTUP_SECONDS = 30


def version(draft: Draft, is_needed: bool = True) -> str:
    """The group's Kubernetes version, without `v`."""
    if as_text(draft.settings.get("kubernetesVersion")):
        return _given_version(draft)
    if is_needed:
        draft.refuse_missing("noVersion", ("kubernetesVersion",))
    return ""


@reads_only("kubernetesVersion")
def _given_version(draft: Draft) -> str:
    key, given = ("kubernetesVersion",), as_text(draft.settings["kubernetesVersion"])
    own = given.removeprefix("v")
    cluster = cluster_version(draft.release)
    if not _VERSION.fullmatch(own):
        draft.refuse("partialVersion", key, given)
    elif own != cluster and _VERSION.fullmatch(cluster) and version_numbers(own) > version_numbers(cluster):
        draft.warn("version-skew", key, version=own, cluster=cluster)
    return own


def cluster_version(release: ReleaseSettings) -> str:
    own = release.has_cluster and release.settings["controlPlane"].get("kubernetesVersion")
    return as_text(own or release.settings.get("kubernetesVersion")).removeprefix("v")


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
                draft.warn("unused-key", (bound,), when="without autoscale: true")
        count = settings.get("machineCount", 0)
        return Size(count, count, autoscaled=False)

    if settings.get("machineCount") == 0 and draft.sets("machineCount"):
        draft.warn("unused-count", ("machineCount",))
    for bound in bounds:
        if bound not in settings:
            draft.refuse_missing("noBound", (bound,), bound)
    minimum: int = settings.get("machineCountMin", 0)
    maximum = settings.get("machineCountMax", minimum)
    if minimum > maximum:
        draft.refuse("crossedBounds", ("machineCountMin" if draft.sets(bounds[0]) else bounds[1],), minimum, maximum)
    return Size(minimum, maximum, autoscaled=True)


def must_surge(group: NodeGroup) -> bool:
    """Whether none of its machines may go before a new one is ready."""
    strategy, count = group.settings["rolloutStrategy"], group.size.maximum
    limit, surge = strategy["rollingUpdate"].get("maxUnavailable", 0), strategy["rollingUpdate"]["maxSurge"]
    spare = int(limit.removesuffix("%")) * count // 100 if isinstance(limit, str) else limit
    return strategy["type"] == "RollingUpdate" and count > 0 and not spare and surge not in (0, "0%")


@reads_only("healthCheck", "rolloutStrategy")
def check_budgets(draft: Draft) -> None:
    strategy = draft.settings["rolloutStrategy"]
    limits = (strategy["rollingUpdate"][key] for key in ("maxUnavailable", "maxSurge"))
    if strategy["type"] == "RollingUpdate" and all(limit in (0, "0%") for limit in limits):
        draft.refuse_missing("noBudget", ("rolloutStrategy", "rollingUpdate", "maxUnavailable"))
    check_startup_timeout(draft)


def check_startup_timeout(draft: Draft) -> None:
    health = draft.settings["healthCheck"]
    if health["enabled"] and 0 < seconds(health["spec"]["nodeStartupTimeout"]) < _SHORTEST_STARTUP_SECONDS:
        draft.refuse("shortStartup", ("healthCheck", "spec", "nodeStartupTimeout"))
