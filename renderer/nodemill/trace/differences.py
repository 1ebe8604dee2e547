"""Where two descriptions of a group differ, in pieces of the size in which people edit values."""

from collections.abc import Iterator
from typing import Any

from nodemill.common.trees import KeyPath

# We sort these lists, so an index in one does not match an index in the values.
_SORTED_LISTS = {"disks", "nodeTaints", "partitions", "securityGroups"}
# Adding or removing one of their entries is one cause.
_WHOLE_ENTRIES = {"additionalBlockDevices", "registryMirrors"}


def differences(before: Any, after: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    if before == after:
        return
    is_whole_entry = len(path) == 2 and path[0] in _WHOLE_ENTRIES and None in (before, after)
    # An empty map that is added or removed, such as `bridge: {}`, is itself the difference.
    if isinstance(before, dict | None) and isinstance(after, dict | None) and (before or after) and not is_whole_entry:
        before, after = before or {}, after or {}
        if path == ("healthCheck",) and before.get("enabled") != after.get("enabled"):
            yield (*path, "enabled"), before.get("enabled"), after.get("enabled")
            return
        for key in before | after:
            yield from differences(before.get(key), after.get(key), (*path, key))
    elif _line_up(before, after) and path[-1] not in _SORTED_LISTS:
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(*pair, (*path, index))
    else:
        yield path, before, after


def _line_up(before: Any, after: Any) -> bool:
    both_lists = isinstance(before, list) and isinstance(after, list)
    return both_lists and len(before) == len(after) and all(isinstance(item, dict) for item in before + after)
