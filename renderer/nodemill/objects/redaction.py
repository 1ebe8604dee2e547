"""Objects with their secrets taken out, for all that gets committed or shown.

The table of kinds says where our own objects have secrets. Another tool may put one anywhere, so there we also hide
each value whose name suggests a secret, and all free text: files, scripts and embedded configuration.
"""

import re
from typing import Any, cast

from nodemill.common.checksums import canonical_json, fingerprint
from nodemill.common.trees import KeyPath, lookup, matching_paths, replaced
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of

REDACTED = "<redacted>"

_SECRET = (
    r"token|passw(?:or)?d|passphrase|(?<![a-z])pass|secret|credential|authorization"
    r"|(?:private|api|access|encryption|secret|auth|license)[-_]?key"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET}|\bauth|key-?data)s?$", re.IGNORECASE)
_TEXT_NAME = re.compile(r"^(?:content|data)$|(?:commands?|commandOverride|patches|userData|configJson)$", re.IGNORECASE)
# Several lines, a login in a URL, or an assignment such as --token=abc.
_SECRET_TEXT = re.compile(rf"\n|://[^/\s]*@|(?:{_SECRET})s?[\"']?\s*[=:]", re.IGNORECASE)
_SECRET_QUOTE = re.compile(
    rf"(?s)((?:{_SECRET})s?[\"']?\s*=|\b(?:string)?data[\"']?:|literal sources).*", re.IGNORECASE
)
_SECRET_ASSIGNMENT = re.compile(
    rf"((?:{_SECRET})s?\\?[\"']?\s*[=:]\s*|--[\w-]*(?:{_SECRET}|key)\s+)\S.*", re.IGNORECASE
)
_REFERENCE_KEYS = ("name", "namespace", "key", "kind")  # as in `secret: {name: a, key: b}`
_HIDDEN = re.compile(r"<redacted(?: [0-9a-f]{8})?>")


def redact(manifest: Manifest) -> Manifest:
    """The very same object, if it has no secret."""
    manifest = without_known_secrets(manifest)
    if release_of(manifest) or manifest["kind"] == kinds.CRD.name:
        return manifest
    guarded = {key: _hide_inside(value, key) for key, value in manifest.items()}
    return manifest if guarded == manifest else cast(Manifest, guarded)


def without_known_secrets(manifest: Manifest) -> Manifest:
    """Only those that the table of kinds lists."""
    for path in _secret_paths(manifest):
        manifest = replaced(manifest, path, REDACTED)
    return manifest


def hide(value: Any, name: str = "") -> Any:
    """A part of another tool's object, without what may be secret. Free text leaves a digest, so that edits show."""
    if not value or isinstance(value, bool) or is_hidden(value):
        return value
    if _SECRET_NAME.search(name) and not isinstance(value, dict | list):
        return REDACTED
    if _TEXT_NAME.search(name) or (isinstance(value, str) and _SECRET_TEXT.search(value)):
        return f"<redacted {fingerprint(canonical_json(value).encode())[:8]}>"
    return _hide_inside(value, name)


def is_hidden(value: object) -> bool:
    return isinstance(value, str) and bool(_HIDDEN.fullmatch(value))


def scrubbed(text: str, manifest: Manifest) -> str:
    """A server's message about the object, which may quote its fields."""
    for secret in filter(None, (lookup(manifest, path) for path in _secret_paths(manifest))):
        text = text.replace(secret, REDACTED)
    return text


def without_quoted_secrets(message: str) -> str:
    """Another program's message, up to where it starts to quote what may be secret."""
    return _SECRET_QUOTE.sub(rf"\1 {REDACTED}", re.sub(r"(?<=://)[^/\s]*(?=@)", REDACTED, message))


def without_assigned_secrets(line: str) -> str:
    """A line of a log, up to where it gives a value to a name that suggests a secret."""
    return _SECRET_ASSIGNMENT.sub(rf"\1{REDACTED}", line)


def _hide_inside(value: Any, name: str) -> Any:
    if isinstance(value, list):
        flags = (
            item if isinstance(item, str) and item.startswith("-") and "=" not in item else "" for item in ("", *value)
        )
        return [
            hide(item, flag if _SECRET_NAME.search(flag) else name) for flag, item in zip(flags, value, strict=False)
        ]
    if not isinstance(value, dict):
        return value

    def name_of(key: str) -> str:
        if key == "value":  # flags and variables are lists of names and values
            return str(value.get("name", name))
        return name if _SECRET_NAME.search(name) and key not in _REFERENCE_KEYS else key

    return {key: hide(item, name_of(key)) for key, item in value.items()}


def _secret_paths(manifest: Manifest) -> list[KeyPath]:
    # By the kind's name alone, so that a mistyped apiVersion leaks nothing.
    return matching_paths(manifest, kinds.find(manifest["kind"]).secrets)
