"""What a release's values say about the control plane, whose objects its plan does not have."""

from collections.abc import Iterator, Sequence

from nodemill.common.assets import KEYS
from nodemill.common.trees import format_key
from nodemill.common.wording import some
from nodemill.groups.model import Fleet
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.plan.compare import Base
from nodemill.plan.model import Plan, combined, unseen
from nodemill.plan.versions import why_no_machine
from nodemill.trace.differences import differences

_HOW = "To plan them, render that release before and after, and run nodemill plan --base OLD --head NEW."
_MOST_KEYS = 5


def with_blind_spots(plan: Plan, base: Base, fleets: Sequence[Fleet], base_fleets: Sequence[Fleet]) -> Plan:
    old = {(fleet.release.namespace, fleet.release.name): fleet for fleet in base_fleets}
    skipped = [
        warning
        for fleet in fleets
        for warning in _skipped_keys(old.get((fleet.release.namespace, fleet.release.name)), fleet)
    ]
    # The real control plane says more than the values, and a live plan asks for it.
    knows_more = base.running is not None or any(
        kind_of(item).group == kinds.CONTROL_PLANE_API for item in base.objects
    )
    skew = () if knows_more else tuple(_presumed_skew(plan, fleets))
    return combined([plan, Plan((), warnings=skew), unseen(skipped)])


def _skipped_keys(old: Fleet | None, new: Fleet) -> Iterator[str]:
    sides = [fleet.release.settings for fleet in (old, new) if fleet]
    # With the cluster itself in the release, only its add-ons are elsewhere, and they own no machine.
    if new.release.has_cluster or (old and old.release.has_cluster):
        return
    if not (skipped := [key for key in KEYS["clusterLevelKeys"] if any(key in settings for settings in sides)]):
        return
    name = new.release.name
    if old is None:
        keys = some(skipped, _MOST_KEYS)
        yield f"{name}: this plan cannot see changes to keys that only the cluster's own release uses: {keys}. {_HOW}"
        return
    # Values that have such keys also feed the cluster's release, whose control plane inherits the same as our groups.
    shared = (*KEYS["inheritedKeys"], *new.release.node_setup, "registryAuth", "cloudCredentialsSecretName")
    before, after = ({key: settings.get(key) for key in (*skipped, *shared)} for settings in sides)
    if changed := list(dict.fromkeys(format_key(path[:2]) for path, _, _ in differences(before, after))):
        yield (
            f"{name}: keys have changed that the cluster's own release uses: {some(changed, _MOST_KEYS)}. "
            f"They may replace its control plane, which this plan does not cover. {_HOW}"
        )


def _presumed_skew(plan: Plan, fleets: Sequence[Fleet]) -> Iterator[str]:
    """The top-level version is taken for the control plane's, as it is in the cluster's own release."""
    growing = {
        (group.namespace, group.release, group.name): group
        for group in plan.groups
        if group.machines.create or group.machines.replace
    }
    for fleet in (fleet for fleet in fleets if not fleet.release.has_cluster):
        release = fleet.release
        presumed = str(release.settings.get("kubernetesVersion", "")).removeprefix("v")
        for group in (group for group in fleet.groups if not group.has_vnodes):
            planned = growing.get((release.namespace, release.name, group.name))
            if planned and (why := why_no_machine(group.version, presumed)):
                yield f"{planned.title}: {why}. The control plane is taken to have the top-level kubernetesVersion."
