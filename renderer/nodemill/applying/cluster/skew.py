"""Whether the control plane's version lets a group have new machines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.common.versions import skew
from nodemill.groups.model import NodeGroup
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.plan.versions import why_no_machine

_SKIPPED_CHECKS = "machineset.cluster.x-k8s.io/skip-preflight-checks"


class ControlPlaneVersions(NamedTuple):
    """Without `v`. They differ during an upgrade."""

    oldest: str
    wanted: str

    @classmethod
    def of(cls, cluster: Manifest | None, control_plane: Manifest | None) -> "ControlPlaneVersions | None":
        given = (
            lookup(control_plane, ("status", "version")),
            lookup(control_plane, ("spec", "version")) or lookup(cluster, ("spec", "topology", "version")),
        )
        known: Sequence[str] = [str(version).removeprefix("v") for version in given if version]
        return cls(known[0], known[-1]) if known else None


def skew_errors(
    group: NodeGroup, live: Manifest | None, gets_machines: bool, control_plane: ControlPlaneVersions
) -> Iterator[str]:
    """`live` is the group's MachineDeployment. A group that is left as it is stops no other."""
    moves = lookup(live, (*TEMPLATE_SPEC, "version")) != f"v{group.version}"
    if (moves or gets_machines) and (newer := list(skew(group.name, group.version, control_plane.oldest))):
        yield from newer
    elif gets_machines and not _skips_the_check(live) and (why := why_no_machine(group.version, control_plane.wanted)):
        yield f"{group.name} needs new machines, but {why}; give the group that minor version in the same change."


def _skips_the_check(live: Manifest | None) -> bool:
    skipped = annotations_of(live).get(_SKIPPED_CHECKS, "") if live else ""
    return any(name.strip() in ("All", "KubeadmVersionSkew") for name in skipped.split(","))
