"""What the API server will refuse in an object, whatever pool it belongs to."""

import re
from collections.abc import Iterator

from nodemill.common.trees import KeyPath, lookup, matching_paths
from nodemill.common.wording import shown
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import api_version_of
from nodemill.objects.normalize import without_implied
from nodemill.objects.reference import Reference
from nodemill.plan.differences import differences, dotted
from nodemill.plan.openstack_cluster import fixed_settings_changed

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)  # as the API server's `uuid` format
_OPENSTACK_IDS: list[KeyPath] = [
    (*TEMPLATE_SPEC, *path.split("."), "id")
    for path in (
        *("image", "serverGroup", "securityGroups.*"),
        *("ports.*.network", "ports.*.securityGroups.*", "ports.*.fixedIPs.*.subnet"),
    )
]


def refused_edits(before: Manifest, after: Manifest) -> Iterator[str]:
    """`before` and `after` are one object."""
    kind, before, after = kind_of(after), without_implied(before), without_implied(after)
    for path in (*kind.immutable, *(path for path in kind.write_once if lookup(before, path))):
        if path in (TEMPLATE_SPEC, ("spec",)) and before["apiVersion"] != after["apiVersion"]:
            continue  # the server compares converted specs, and only it can convert them
        if found := next(differences(lookup(before, path) or None, lookup(after, path) or None, path), None):
            fix = "; give the template a new name" if kind.name.endswith("Template") else ""
            yield f"{dotted(found.path)} of the {Reference.of(after)} cannot be changed{fix}"
    if kind == kinds.OPENSTACK_CLUSTER and before["apiVersion"] == after["apiVersion"]:
        for path in fixed_settings_changed(before["spec"], after["spec"], api_version_of(after)):
            yield f"{dotted(('spec', *path))} of the {Reference.of(after)} cannot be changed"


def malformed_ids(template: Manifest, accepted: Manifest | None) -> Iterator[str]:
    """An ID that is in the `accepted` template of the same API version has evidently passed."""
    version = api_version_of(template)
    if kind_of(template) != kinds.OPENSTACK_MACHINE_TEMPLATE or version.startswith("v1alpha"):
        return
    for path in matching_paths(template, _OPENSTACK_IDS):
        value = lookup(template, path)
        has_passed = api_version_of(accepted) == version and lookup(accepted, path) == value
        if not (has_passed or _UUID.fullmatch(str(value))):
            yield f"{dotted(path[len(TEMPLATE_SPEC) :])} of the {Reference.of(template)} is no UUID: {shown(value)}"
