"""How servers, ports and volumes say whose they are. Each is marked in the request that creates it. A stored format."""

import hashlib
import re

from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map
from nodemill.rollout.model import Desired, Key, Owner

_PREFIX = "nodemill:"
_LONGEST_VALUE = 255


def owner_tag(owner: Owner) -> str:
    """Only narrows a listing: a tag is too short for the names, and Nova may ignore the filter."""
    return _PREFIX + hashlib.sha256("/".join(owner).encode()).hexdigest()[:16]


def metadata(owner: Owner, desired: Desired, **more: str) -> dict[str, str]:
    marks = {**owner._asdict(), "group": desired.group, "slot": str(desired.slot), "checksum": desired.checksum, **more}
    return {_PREFIX + key: value for key, value in marks.items() if value}


def server_metadata(owner: Owner, desired: Desired) -> dict[str, str]:
    facts = desired.facts.encode("unicode_escape").decode()  # Nova's database may not hold every character
    pieces = {
        f"facts.{start // _LONGEST_VALUE}": facts[start : start + _LONGEST_VALUE]
        for start in range(0, len(facts), _LONGEST_VALUE)
    }
    return metadata(owner, desired, address=desired.spec.get("staticIP", ""), **pieces)


def mark(resource: Map, name: str) -> str:
    return str((resource.get("metadata") or {}).get(_PREFIX + name, ""))


def marked(name: str, value: str) -> dict[str, str]:
    return {_PREFIX + name: value}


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
