"""Values that render, and then give a machine that does not work. A module for each program that would trip."""

from collections.abc import Sequence

from nodemill.checks import autoscaler, cloud_init, containerd, health, host_names, jinja, kubelet, nova, release
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.model import NodeGroup, ReleaseSettings

_OF_EACH_GROUP = (host_names, jinja, cloud_init, kubelet, health, autoscaler, nova)


def check(settings: ReleaseSettings, resolved: Sequence[tuple[Draft, NodeGroup]], findings: Findings) -> None:
    """For values that have no errors."""
    release.check(settings, [group for _, group in resolved], findings)
    containerd.check(settings, findings)
    nova.check_addresses(resolved)
    for draft, group in resolved:
        for subject in _OF_EACH_GROUP:
            subject.check(draft, group)
