"""How a Node says whose machine it is, and what we have done to it. A stored format."""

from datetime import datetime

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, NAMESPACE_LABEL, RELEASE_LABEL, SLOT_LABEL, annotations_of, labels_of
from nodemill.rollout.machine import Key, Owner

DRIVER_LABEL = "virt.dev/driver"
DRAINING_SINCE = "virt.dev/draining-since"
CORDONED = "virt.dev/cordoned"  # by us, and so ours to take back
SYNCED_LABELS = "virt.dev/synced-labels"

_DIGITS_LABEL = "virt.dev/checksum"


def owner_labels(owner: Owner, key: Key, driver: str) -> dict[str, str]:
    return {
        NAMESPACE_LABEL: owner.namespace,
        RELEASE_LABEL: owner.release,
        GROUP_LABEL: key.group,
        SLOT_LABEL: str(key.slot),
        _DIGITS_LABEL: key.digits,
        DRIVER_LABEL: driver,
    }


def key_of(owner: Owner, node: Manifest) -> Key | None:
    labels = labels_of(node)
    if (labels.get(NAMESPACE_LABEL), labels.get(RELEASE_LABEL)) != owner or not labels.get(SLOT_LABEL, "").isdecimal():
        return None
    return Key(labels.get(GROUP_LABEL, ""), int(labels[SLOT_LABEL]), labels.get(_DIGITS_LABEL, ""))


def is_draining(node: Manifest) -> bool:
    return DRAINING_SINCE in annotations_of(node)


def draining_seconds(node: Manifest, now: datetime) -> float:
    since = annotations_of(node).get(DRAINING_SINCE)
    return (now - datetime.fromisoformat(since)).total_seconds() if since else 0


def synced_labels(node: Manifest) -> list[str]:
    return list(filter(None, annotations_of(node).get(SYNCED_LABELS, "").split(",")))
