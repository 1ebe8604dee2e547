"""What each type of GpuJob stands for: its pod, where that may run, and the most that it may ask for."""

import math
from collections.abc import Sequence

from nodemill.common.merging import compact
from nodemill.common.quantities import amount_of
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Findings
from nodemill.groups.labels import selector_of, tolerations_of
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects.vnodes import cpu_count

_MOST = 2**31 - 1


def job_types(release: ReleaseSettings, groups: Sequence[NodeGroup], findings: Findings) -> Map:
    by_name, types = {group.name: group for group in groups}, {}
    for name, given in sorted(lookup(release.settings, ("gpuJobs", "types"), {}).items()):
        path = ("gpuJobs", "types", name, "nodeGroup")
        if (group := by_name.get(given["nodeGroup"])) is None:
            findings.refuse("unknownJobGroup", path, name, given["nodeGroup"])
        elif (most := _one_machine(group)) is None:
            findings.refuse("unknownJobCapacity", path, name, group.name)
        else:
            pod = {"image": given["image"], "command": given.get("command"), "tolerations": tolerations_of(group)}
            own = {"nodeSelector": selector_of(release, group), "resourceName": group.settings["gpus"]["resourceName"]}
            types[name] = {**compact(pod), **own, "most": most}
    if types and not release.settings["controller"]["enabled"]:
        findings.warn("no-controller", ("gpuJobs",))
    return types


def _one_machine(group: NodeGroup) -> Map | None:
    """The size of one machine, in whole CPUs and GiB. None if only a flavor's name is known."""
    settings, hardware = group.settings, group.machine.content
    topology = cpu_count(hardware["cpu"]) if "cpu" in hardware else None
    cpu = as_text(lookup(settings, ("capacity", "cpu"))) or as_text(topology)
    memory = as_text(lookup(settings, ("capacity", "memory"))) or lookup(hardware, ("memory", "guest"))
    if not cpu or not memory:
        return None
    return {
        "cpu": min(math.floor(amount_of(cpu)), _MOST),
        "memory": min(math.floor(amount_of(memory) / 2**30), _MOST),
        "gpu": settings["gpus"].get("count", 0),
    }
