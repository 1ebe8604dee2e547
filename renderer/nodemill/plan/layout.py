"""The names of generated files and folders."""

from collections import Counter
from collections.abc import Sequence

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map
from nodemill.groups.model import Fleet


def folder_names(fleets: Sequence[Fleet]) -> list[str]:
    uses = Counter(fleet.site.release for fleet in fleets)
    sites = (fleet.site for fleet in fleets)
    return [site.release if uses[site.release] == 1 else f"{site.release}@{site.namespace}" for site in sites]


def file_name(manifest: Map) -> str:
    """A name that survives a change of checksum."""
    metadata = manifest["metadata"]
    is_checksum_named = any(key.endswith("/template-checksum") for key in metadata.get("annotations", ()))
    name = metadata["name"][: -SUFFIX_DIGITS - 1] if is_checksum_named else metadata["name"]
    return f"{name}.{manifest['kind'].lower()}.yaml"
