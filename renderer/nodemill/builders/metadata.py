"""The labels and annotations of our objects."""

from nodemill.common.assets import TABLES
from nodemill.common.memo import shared
from nodemill.common.merging import text_map
from nodemill.groups.model import CONTROL_PLANE, NodeGroup, ReleaseSettings, Slot, Template
from nodemill.groups.policy import revision
from nodemill.objects.manifest import Metadata
from nodemill.objects.metadata import (
    GROUP_LABEL,
    KEPT,
    NODE_GROUP,
    PINNED_ANNOTATION,
    REBUILD_ANNOTATION,
    RELEASE_LABEL,
)
from nodemill.objects.policy import REVISION


@shared
def machine_selector(release: ReleaseSettings, group: NodeGroup) -> dict[str, str]:
    return text_map(group.pins.get("selector")) or group_labels(release, group)


@shared
def group_labels(release: ReleaseSettings, group: NodeGroup) -> dict[str, str]:
    """The group's labels, which are also its selector unless one is pinned. A stored format."""
    owner = {GROUP_LABEL: group.object_name} if group.has_vnodes else {"cluster.x-k8s.io/cluster-name": release.cluster}
    return {
        **owner,
        f"{release.prefix}/cluster": release.cluster,
        f"{release.prefix}/component": CONTROL_PLANE if group.is_control_plane else "worker",
        release.prefix + NODE_GROUP: group.name,
    }


def metadata(release: ReleaseSettings, name: str, labels: dict[str, str], annotations: dict[str, str]) -> Metadata:
    fields: Metadata = {"name": name, "namespace": release.namespace, "labels": _with_release(release, labels)}
    return {**fields, "annotations": annotations} if annotations else fields


@shared
def _with_release(release: ReleaseSettings, labels: dict[str, str]) -> dict[str, str]:
    return {**labels, RELEASE_LABEL: release.name}


def group_metadata(release: ReleaseSettings, group: NodeGroup, annotations: dict[str, str]) -> Metadata:
    return metadata(release, group.object_name, group_labels(release, group), annotations)


def pool_metadata(release: ReleaseSettings, group: NodeGroup, annotations: dict[str, str]) -> Metadata:
    """For the object that owns the group's machines."""
    return group_metadata(release, group, annotations | ({REVISION: revision(group)} if group.is_scheduled else {}))


def template_metadata(release: ReleaseSettings, group: NodeGroup, template: Template | Slot) -> Metadata:
    annotations = {**KEPT, **TABLES["supersededAnnotations"], f"{release.prefix}/template-checksum": template.checksum}
    if template is group.bootstrap and "rebuild" in group.bootstrap.content:
        annotations[REBUILD_ANNOTATION] = group.bootstrap.content["rebuild"]
    return metadata(release, template.name, group_labels(release, group), annotations)


def protection(group: NodeGroup) -> dict[str, str]:
    """Keeps a group running when it falls out of the values, unless it is empty or has opted out."""
    return KEPT if group.settings["deletionProtection"] and group.size.maximum else {}


def pinned_templates(group: NodeGroup) -> dict[str, str]:
    """Protects pinned templates from pruning, since undoing a change makes the group use them again."""
    names = [group.pins[key]["name"] for key in ("machineTemplate", "bootstrapTemplate") if key in group.pins]
    return {PINNED_ANNOTATION: ",".join(names)} if names else {}
