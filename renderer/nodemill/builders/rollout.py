"""The ConfigMap from which the controller and a plan learn a release's `rollout`."""

from nodemill.builders.metadata import metadata
from nodemill.common.checksums import canonical_json
from nodemill.groups.model import Fleet
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import MOVED
from nodemill.objects.policy import policy_name


def policy_config_map(fleet: Fleet) -> Manifest:
    release = fleet.release
    labels = {f"{release.prefix}/cluster": release.cluster, **MOVED}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata(release, policy_name(release.name), labels, {}),
        "data": {name: canonical_json(entry) for name, entry in fleet.policy.items()},
    }
