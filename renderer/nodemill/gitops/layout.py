"""The names of generated files and folders."""

from collections import Counter
from collections.abc import Sequence

from nodemill.groups.model import Fleet


def folder_names(fleets: Sequence[Fleet]) -> list[str]:
    uses = Counter(fleet.site.release for fleet in fleets)
    sites = (fleet.site for fleet in fleets)
    return [site.release if uses[site.release] == 1 else f"{site.release}@{site.namespace}" for site in sites]
