"""What a command asks of the controller beyond the spec: annotations, which it removes when it is done.

A stored format. A retained disk is named as slot/name, as in its VNodeGroup's status.
"""

from collections.abc import Iterable

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of

TAKE_OVER = "virt.dev/take-over"
DELETE_RETAINED = "virt.dev/delete-retained"  # such as 4:0/data,1/data
HOLD, UNHOLD = "virt.dev/hold", "virt.dev/unhold"  # on a VNode; the first has the reason

LONGEST_REASON = 200  # so that it fits into a server's description


def disk_name(slot: int, name: str) -> str:
    return f"{slot}/{name}"


def disk_approval(generation: int, disks: Iterable[str]) -> str:
    """It holds for one generation of the spec, so that it cannot cover what a later change leaves unwanted."""
    return f"{generation}:{','.join(disks)}"


def approved_disks(group: Manifest) -> list[str]:
    generation, _, disks = annotations_of(group).get(DELETE_RETAINED, "").partition(":")
    return disks.split(",") if generation == str(group["metadata"]["generation"]) else []


def is_approval_early(group: Manifest) -> bool:
    """Whether it is for the next generation, which the group's deletion is about to begin."""
    return annotations_of(group).get(DELETE_RETAINED, "").startswith(f"{group['metadata']['generation'] + 1}:")
