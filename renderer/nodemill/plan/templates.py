"""Following a pool's references: what differs between its old and new templates, of any provider."""

from collections.abc import Iterator
from typing import Any

from nodemill.common.trees import KeyPath, lookup, without
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC, kind_of
from nodemill.objects.kubeadm import comparable
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import api_version_of
from nodemill.objects.normalize import without_implied
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.differences import Change, differences
from nodemill.plan.model import Effect
from nodemill.plan.pools import Pool


def followed(change: Change, before: Pool, after: Pool) -> list[Change]:
    """In place of a template's new name, the fields in which it differs, if both sides have it and there are any."""
    role = change.cause.field
    old, new = before.linked(role), after.linked(role)
    if not (old and new and _is_template(new)) or kind_of(old) != kind_of(new):
        return [change]
    return [found.as_change(change.effect) for found in differences(_spec(old), _spec(new), (role,))] or [change]


def edits(before: Pool, after: Pool) -> Iterator[Change]:
    """Changes to a template that keeps its name. Cluster API never rolls for those."""
    for role in references_in(after.root):
        old, new = before.linked(role), after.linked(role)
        if old and new and _is_template(new) and Reference.of(old) == Reference.of(new):
            kind = kind_of(new)
            is_open = kind not in kinds.ALL or (kind.immutable and old["apiVersion"] != new["apiVersion"])
            effect = Effect.UNKNOWN if is_open else Effect.NEW_MACHINES_ONLY
            yield from (found.as_change(effect) for found in differences(_spec(old), _spec(new), (role,)))


def missing_templates(before: Pool, after: Pool) -> Iterator[str]:
    """Only where the old template was among the objects, or the new one would be expected elsewhere too."""
    for role, reference in references_in(after.root).items():
        if before.linked(role) and not after.linked(role) and reference != references_in(before.root)[role]:
            yield f"it now names the {reference}, which is not among the objects. Without it, no new machine is made"


def other_changes(before: Pool, after: Pool) -> Iterator[Change]:
    """All that differs in the spec of the pool itself, apart from its references."""
    old, new = (_without_links(pool.root) for pool in (before, after))
    return (found.as_change(Effect.IN_PLACE) for found in differences(old, new))


def _is_template(manifest: Manifest) -> bool:
    return manifest["kind"].endswith("Template")


def _spec(template: Manifest) -> Any:
    spec = lookup(without_implied(template), TEMPLATE_SPEC)
    return comparable(spec, api_version_of(template)) if kind_of(template) == kinds.KUBEADM_CONFIG_TEMPLATE else spec


def _without_links(root: Manifest) -> Any:
    paths: list[KeyPath] = [link.path for link in kind_of(root).links]
    for path in paths:
        root = without(root, path)
    return root["spec"]
