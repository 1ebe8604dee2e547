"""What else changes when groups leave the openstack-cluster chart.

That chart merges each group's `machineMetadata` into the top-level value while it renders, so the entries reach the
templates of later groups and of the control plane. Without the group, those templates get new names.
"""

import json
from collections.abc import Iterator, Sequence

from nodemill.builders.openstack.describe import describe_machine
from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.metadata import annotations_of, release_of
from nodemill.plan.pools import Pool


def leaked_metadata(adopted: Sequence[Pool], staying: Sequence[Pool]) -> Iterator[str]:
    """The objects cannot tell a leaked entry from a top-level one. Repeating the latter does no harm."""
    leaving = [entry for pool in adopted for entry in _metadata(pool).items()]
    for pool in staying:
        if shared := {key: value for key, value in _metadata(pool).items() if (key, value) in leaving}:
            place = "controlPlane" if pool.is_control_plane else f"the group {pool.name}"
            yield (
                f"The {pool.reference} has server metadata that the openstack-cluster chart may have copied from an "
                "adopted group. Taking that group out would then replace its machines. In the same upgrade of the old "
                f"release, add this to {place}: machineMetadata: {json.dumps(shared, sort_keys=True)}"
            )


def _metadata(pool: Pool) -> Map:
    """Empty unless that chart made the template."""
    template = pool.part(kinds.OPENSTACK_MACHINE_TEMPLATE)
    if template is None or release_of(template):
        return {}
    is_peers = any(key.endswith("/template-checksum") for key in annotations_of(template))
    return describe_machine(lookup(template, TEMPLATE_SPEC) or {}).get("machineMetadata", {}) if is_peers else {}
