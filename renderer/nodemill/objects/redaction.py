"""Objects with their secrets taken out, for all that gets committed or shown."""

from nodemill.common.trees import KeyPath, lookup, matching_paths, replaced
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest

REDACTED = "<redacted>"


def redact(manifest: Manifest) -> Manifest:
    """The very same object, if it has no secret."""
    for path in _secret_paths(manifest):
        manifest = replaced(manifest, path, REDACTED)
    return manifest


def scrubbed(text: str, manifest: Manifest) -> str:
    """A server's message about the object, which may quote its fields."""
    for secret in filter(None, (lookup(manifest, path) for path in _secret_paths(manifest))):
        text = text.replace(secret, REDACTED)
    return text


def _secret_paths(manifest: Manifest) -> list[KeyPath]:
    # By the kind's name alone, so that a mistyped apiVersion leaks nothing.
    return matching_paths(manifest, kinds.find(manifest["kind"]).secrets)
