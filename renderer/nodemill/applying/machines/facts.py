"""What a machine stores of the keys that shaped it, so that a later plan can say what changed. A stored format."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nodemill.common.checksums import canonical_json, checksum
from nodemill.common.trees import KeyPath, Map
from nodemill.trace.differences import differences

_LONGEST_FACT, _LONGEST_DETAIL, _ROOM_FOR_DETAILS = 60, 200, 4000  # OpenStack's metadata has little room
_DETAILS = "+"  # the keys that are too long, each as far down as is short. The first release had none
_MAY_BE_SECRET = "kubeadmConfigSpec"
_UNTOLD = "…"


def facts_of(keys: Map) -> str:
    """Each key with its value if that is short, or else with a hash."""
    brief = {key: value if _is_short(key, value, _LONGEST_FACT) else _hashed(value) for key, value in keys.items()}
    details = {key: _detailed(key, value) for key, value in keys.items() if brief[key] != value}
    return canonical_json(brief | ({_DETAILS: details} if 0 < len(json.dumps(details)) - 2 < _ROOM_FOR_DETAILS else {}))


def changed_facts(before: Map, after: Map) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Where only a hash tells of a change, both sides are the same placeholder."""
    for key in (key for key in after | before if key != _DETAILS and before.get(key) != after.get(key)):
        was, now = (side.get(_DETAILS, {}).get(key, side.get(key)) for side in (before, after))
        for path, *sides in differences(was, now, (key,)):
            yield (path, _UNTOLD, _UNTOLD) if any(map(_has_hash, sides)) else (path, sides[0], sides[1])


def _detailed(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _detailed(key, item) for name, item in value.items()}
    return value if _is_short(key, value, _LONGEST_DETAIL) else _hashed(value)


def _is_short(key: str, value: Any, limit: int) -> bool:
    return key != _MAY_BE_SECRET and len(json.dumps(value)) <= limit


def _hashed(value: Any) -> str:
    return f"#{checksum(value, 'sha256')[:8]}"


def _has_hash(value: Any) -> bool:
    return bool(re.search(r'"#[0-9a-f]{8}"', json.dumps(value)))
