"""What a domain's metadata says: whose it is, and what belongs to it. A stored format."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any
from xml.etree.ElementTree import Element

import libvirt

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.wording import printable
from nodemill.drivers.libvirt.host import Host
from nodemill.drivers.libvirt.xml import NAMESPACE, xml
from nodemill.rollout.machine import Key, Note, Owner


@dataclass(frozen=True)
class Marks:
    namespace: str
    release: str
    group: str
    slot: int
    checksum: str
    name: str  # a clone has the metadata too, under another name
    host: str
    pool: str
    created: str
    facts: str
    volumes: dict[str, str]  # those that go with it, by disk
    data_disks: list[str]
    static_ip: str = ""
    mac: str = ""  # of its first interface
    dhcp_network: str = ""  # the libvirt network from which that takes a lease
    old_lease: int = 0  # when the lease expires that this MAC had before the domain was started
    phase: str = "creating"  # then "made", then "deleting"
    # The first release did not write the rest.
    uuid: str = ""  # of its domain
    manager: str = ""
    cluster: str = ""
    retained_disks: list[str] = field(default_factory=list)
    lost_hosts: list[str] = field(default_factory=list)  # when it was made; what they have of its slot is stale

    @property
    def owner(self) -> Owner:
        return Owner(self.namespace, self.release)

    @property
    def key(self) -> Key:
        return Key(self.group, self.slot, self.checksum[:SUFFIX_DIGITS])

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def parse_marks(text: str | bytes) -> Marks | None:
    try:
        given = json.loads(text)
        return Marks(**{item.name: given[item.name] for item in fields(Marks) if item.name in given})
    except (TypeError, ValueError):
        return None


def own_marks(description: Element) -> Marks | None:
    """None also for a clone or a renamed domain, which carries the marks of the original."""
    marks = parse_marks(description.findtext(f"metadata/{{{NAMESPACE}}}machine", ""))
    is_own = marks and marks.name == description.findtext("name") and marks.uuid in ("", description.findtext("uuid"))
    return marks if is_own else None


def write_marks(host: Host, domain: Any, marks: Marks) -> None:
    host.write(_set_metadata, domain, "nodemill", NAMESPACE, xml("marks", marks=marks.to_json()))


def read_note(description: Element, note: Note) -> str:
    return description.findtext(f"metadata/{{{NAMESPACE}/{note}}}note", "")


def write_note(domain: Any, note: Note, text: str) -> None:
    """libvirt keeps one element for each namespace, so this cannot undo another run's write of the marks."""
    _set_metadata(domain, note.value, f"{NAMESPACE}/{note}", xml("note", text=printable(text)) if text else None)


def _set_metadata(domain: Any, prefix: str, namespace: str, element: str | None) -> None:
    # A domain that was undefined while it ran has no stored definition.
    flags = libvirt.VIR_DOMAIN_AFFECT_CONFIG if domain.isPersistent() else 0
    flags |= libvirt.VIR_DOMAIN_AFFECT_LIVE if domain.isActive() else 0
    domain.setMetadata(libvirt.VIR_DOMAIN_METADATA_ELEMENT, element, prefix, namespace, flags)
