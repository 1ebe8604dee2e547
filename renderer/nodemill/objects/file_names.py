"""The file that holds an object, in golden files, trees and diffs. A stored format."""

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.objects.manifest import Manifest


def file_name(manifest: Manifest) -> str:
    """The name leaves out the checksum, so that a change reads as a diff of one file."""
    metadata = manifest["metadata"]
    is_checksum_named = any(key.endswith("/template-checksum") for key in metadata.get("annotations", ()))
    name = metadata["name"][: -SUFFIX_DIGITS - 1] if is_checksum_named else metadata["name"]
    return f"{name}.{manifest['kind'].lower()}.yaml"
