"""The folder that each release gets, among golden files and in trees. A stored format."""

from collections import Counter
from collections.abc import Sequence

from nodemill.groups.model import Fleet


def folder_names(fleets: Sequence[Fleet]) -> list[str]:
    uses = Counter(fleet.release.name for fleet in fleets)
    releases = (fleet.release for fleet in fleets)
    return [release.name if uses[release.name] == 1 else f"{release.name}@{release.namespace}" for release in releases]
