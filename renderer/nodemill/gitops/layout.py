"""The folder that each release gets, among golden files and in trees. A stored format."""

from collections import Counter
from collections.abc import Sequence

from nodemill.groups.model import ReleaseSettings
from nodemill.values.releases import Release


def folder_names(releases: Sequence[ReleaseSettings | Release]) -> list[str]:
    uses = Counter(release.name for release in releases)
    return [release.name if uses[release.name] == 1 else f"{release.name}@{release.namespace}" for release in releases]
