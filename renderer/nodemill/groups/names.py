"""Object names. A stored format, like the checksums in them."""

from nodemill.common.checksums import checksum
from nodemill.common.names import MAX_NAME, SUFFIX_DIGITS, shorten
from nodemill.common.trees import Map
from nodemill.groups.model import ReleaseSettings, Template


def vnode_name(release: ReleaseSettings, group: str, slot: int, digest: str) -> str:
    suffix = f"-{slot}-{digest[:SUFFIX_DIGITS]}"
    return shorten(f"{release.cluster}-{group}", MAX_NAME - len(suffix)) + suffix


def template(release: ReleaseSettings, group: str, content: Map, covered: Map) -> Template:
    """`content`, named after the checksum of `covered`."""
    digest = checksum(covered, release.settings["checksum"]["algorithm"])
    stem = shorten(f"{release.cluster}-{group}", MAX_NAME - SUFFIX_DIGITS - 1)
    return Template(f"{stem}-{digest[:SUFFIX_DIGITS]}", digest, content)


def pinned(ours: Template, pin: Map | None) -> Template:
    """The pinned template while its checksum matches ours, and ours from then on."""
    if pin and pin["checksum"] == ours.checksum:
        return Template(pin["name"], ours.checksum, ours.content, is_pinned=True)
    return ours
