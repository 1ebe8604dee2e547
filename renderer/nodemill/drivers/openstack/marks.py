"""How servers, ports and volumes say whose they are. A stored format.

Each is marked in the request that creates it, when its ID is not known yet. The mark `id` follows, and tells the
original from a copy that has inherited its marks. Objects of the first release have no `id` and no custody.
"""

import hashlib
import re

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map
from nodemill.rollout.machine import Custody, Hold, Key, Owner
from nodemill.rollout.target import Desired

PENDING = "pending"  # a volume's `id` until just before it is given to a server, so such a volume holds no data

_PREFIX = "nodemill:"
_RETAINS = f"{_PREFIX}retains="
_HOLD = f"{_PREFIX}hold="
_LONGEST_VALUE = 255


def owner_tag(owner: Owner) -> str:
    """Only narrows a listing: a tag is too short for the names, and Nova may ignore the filter."""
    return _PREFIX + hashlib.sha256("/".join(owner).encode()).hexdigest()[:16]


def metadata(owner: Owner, desired: Desired, **more: str) -> dict[str, str]:
    place = {"group": desired.group, "slot": str(desired.slot), "checksum": desired.checksum}
    marks = {**owner._asdict(), **place, **desired.custody._asdict(), **more}
    return marked(**{name: value for name, value in marks.items() if value})


def server_metadata(owner: Owner, desired: Desired) -> dict[str, str]:
    facts = desired.facts.encode("unicode_escape").decode()  # Nova's database may not hold every character
    pieces = {
        f"facts.{start // _LONGEST_VALUE}": facts[start : start + _LONGEST_VALUE]
        for start in range(0, len(facts), _LONGEST_VALUE)
    }
    return metadata(owner, desired, address=desired.spec.get("staticIP", ""), **pieces)


def mark(resource: Map, name: str) -> str:
    return str((resource.get("metadata") or {}).get(_PREFIX + name, ""))


def marked(**marks: str) -> dict[str, str]:
    return {_PREFIX + name: value for name, value in marks.items()}


def custody(resource: Map) -> Custody:
    return Custody(mark(resource, "manager"), mark(resource, "cluster"))


def has_own_id(resource: Map) -> bool:
    return bool(mark(resource, "id") == resource["id"])


def is_pending(volume: Map) -> bool:
    """Whatever its marks say, a volume that someone has attached may hold data."""
    return mark(volume, "id") == PENDING and not volume["attachments"]


def is_copy(resource: Map) -> bool:
    if mark(resource, "id") not in ("", PENDING):
        return not has_own_id(resource)
    return bool(resource.get("snapshot_id") or resource.get("source_volid") or is_from_backup(resource))


def is_from_backup(volume: Map) -> bool:
    return "src_backup_id" in volume["metadata"]


def hold(server: Map) -> Hold | None:
    ours = Hold.from_note((server.get("description") or "").partition(_HOLD)[2])
    return ours or (Hold("Nova has it locked") if server.get("locked") else None)


def description_with_hold(server: Map, note: str) -> str | None:
    """Unlike its metadata, a server's description can be changed in every status."""
    own_words = (server.get("description") or "").partition(_HOLD)[0].strip()
    return f"{own_words} {_HOLD + note if note else ''}".strip() or None


def halt(why: str) -> dict[str, str]:
    return marked(halt=why.encode("unicode_escape").decode()[:_LONGEST_VALUE])


def retains_tag(disk: str) -> str:
    """Says that a machine was given this retained disk. It is on a port, as that outlives a server deleted by hand."""
    return _RETAINS + disk


def retained_names(ports: list[Map]) -> set[str]:
    return {tag.removeprefix(_RETAINS) for port in ports for tag in port.get("tags", ()) if tag.startswith(_RETAINS)}


def facts(server: Map) -> str:
    pieces = (mark(server, f"facts.{index}") for index in range(len(server["metadata"])))
    return "".join(pieces).encode().decode("unicode_escape", errors="replace")


def key_in_metadata(owner: Owner, resource: Map) -> Key | None:
    if (mark(resource, "namespace"), mark(resource, "release")) != owner or not mark(resource, "slot").isdecimal():
        return None
    return Key(mark(resource, "group"), int(mark(resource, "slot")), mark(resource, "checksum")[:SUFFIX_DIGITS])


def description(owner: Owner, key: Key, own_words: str) -> str:
    """For a port. Neutron drops the tags of a create request."""
    return f"{_PREFIX}{'/'.join(map(str, (*owner, *key)))} {own_words}".strip()[:_LONGEST_VALUE]


def key_in_description(owner: Owner, port: Map) -> Key | None:
    match = re.match(
        re.escape(_PREFIX + "/".join(owner)) + r"/([^/]+)/([0-9]+)/([0-9a-f]+)( |$)", port.get("description") or ""
    )
    return Key(match[1], int(match[2]), match[3]) if match else None
