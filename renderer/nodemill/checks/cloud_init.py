"""The files and users that cloud-init is asked for, and what Cluster API does to their text on the way."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import yaml

from nodemill.checks.machines import SPEC, runs_cloud_init
from nodemill.common.trees import KeyPath, Map, lookup, matching_paths
from nodemill.groups.findings import Draft
from nodemill.groups.model import NodeGroup

# Cluster API's templates put these into the YAML as they are.
_UNQUOTED = [
    tuple(key.split("."))
    for key in (
        *(f"users.*.{field}" for field in ("name", "gecos", "groups", "homeDir", "passwd", "primaryGroup")),
        *("users.*.shell", "users.*.sudo"),
        *("users.*.sshAuthorizedKeys.*", "files.*.path", "files.*.owner", "mounts.*.*", "ntp.servers.*"),
        *("diskSetup.filesystems.*.label", "diskSetup.filesystems.*.extraOpts.*"),
    )
]
_PUBLIC_KEYS = [("sshAuthorizedKeys", "*"), (*SPEC, "users", "*", "sshAuthorizedKeys", "*")]


def check(draft: Draft, group: NodeGroup) -> None:
    spec = draft.settings.get(SPEC[0], {})
    for key in matching_paths(draft.settings, _PUBLIC_KEYS):
        if not _is_public_key(lookup(draft.settings, key)):
            draft.warn("not-a-public-key", key)
    if not runs_cloud_init(group):
        return
    users = {user["name"] for user in spec.get("users", ())}
    for index, file in enumerate(spec.get("files", ())):
        _check_file(draft, group, (*SPEC, "files", index), file, users)
    if group.has_vnodes:
        return
    for key in _unquoted_keys(draft, spec):
        if not _stays_text(lookup(draft.settings, key).strip(" \r\n")):
            draft.warn("unquoted-text", key)
    # A worker gets that user from us. To give it to a control plane would replace its machines.
    if group.is_control_plane and "sshKeyName" in group.machine.content:
        rendered = {user["name"] for user in group.bootstrap.content.get("users", ())}
        if rendered and "default" not in rendered:
            draft.warn("no-default-user", (*SPEC, "users"))


def _check_file(draft: Draft, group: NodeGroup, key: KeyPath, file: Map, users: set[str]) -> None:
    content, encoding = file.get("content") or "", file.get("encoding")
    if late := sorted((users - {"root"}).intersection((file.get("owner") or "").split(":"))):
        draft.warn("file-owner", (*key, "owner"), name=late[0])
    if encoding and content and not _is_encoded(content, encoding):
        draft.warn("file-encoding", (*key, "encoding"), encoding=encoding)
    if not encoding and not group.has_vnodes and re.match(r"\n* +\S", content):
        draft.warn("indented-file", (*key, "content"))


def _is_encoded(content: str, encoding: str) -> bool:
    try:
        decoded = b64decode("".join(content.split()), validate=True)
    except ValueError:
        return "{{" in content
    return encoding == "base64" or (encoding == "gzip+base64" and decoded.startswith(b"\x1f\x8b"))


def _is_public_key(line: str) -> bool:
    """After any options come the key's type, and then base64 that starts with that type again."""
    for kind, encoded in pairwise(line.split()):
        with suppress(ValueError):
            if b64decode(encoded, validate=True)[4:].startswith(kind.encode()):
                return True
    return "{{" in line


def _unquoted_keys(draft: Draft, spec: Map) -> Iterator[KeyPath]:
    yield from (("sshAuthorizedKeys", index) for index, _ in enumerate(draft.settings.get("sshAuthorizedKeys", ())))
    yield from ((*SPEC, *path) for path in matching_paths(spec, [key for key in _UNQUOTED if key[0] in spec]))


def _stays_text(text: str) -> bool:
    """A list is allowed, as that is how people give one user several rules for sudo."""
    if "{{" in text or "\n" in text:
        return True  # only the machine can tell, or the author has written the YAML on purpose
    try:
        return not isinstance(yaml.load(f"key: {text}", yaml.CSafeLoader)["key"], dict)
    except (yaml.YAMLError, ValueError):
        return False
