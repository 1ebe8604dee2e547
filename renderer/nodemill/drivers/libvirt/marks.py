"""What a domain's metadata says: whose it is, and what belongs to it. A stored format."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any
from xml.etree.ElementTree import fromstring

import libvirt

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.drivers.libvirt.host import found
from nodemill.drivers.libvirt.xml import NAMESPACE, xml
from nodemill.rollout.model import Key

_ELEMENT = libvirt.VIR_DOMAIN_METADATA_ELEMENT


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

    @property
    def key(self) -> Key:
        return Key(self.group, self.slot, self.checksum[:SUFFIX_DIGITS])

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def read_marks(domain: Any) -> Marks | None:
    element = found(domain.metadata, _ELEMENT, NAMESPACE)
    try:
        given = json.loads(fromstring(element).text or "") if element else {}
        marks = Marks(**{item.name: given[item.name] for item in fields(Marks) if item.name in given})
    except (TypeError, ValueError):
        return None
    return marks if marks.name == domain.name() else None


def write_marks(domain: Any, marks: Marks) -> None:
    flags = libvirt.VIR_DOMAIN_AFFECT_CONFIG | (libvirt.VIR_DOMAIN_AFFECT_LIVE if domain.isActive() else 0)
    domain.setMetadata(_ELEMENT, xml("marks", marks=marks.to_json()), "nodemill", NAMESPACE, flags)
