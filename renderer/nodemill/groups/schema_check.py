"""Validates values and removes what the schema refuses, so that one run can report every problem."""

from functools import cache
from typing import NamedTuple

from nodemill.common.codes import Finding
from nodemill.common.errors import Problem
from nodemill.common.trees import KeyPath, Map, holds, lookup, without
from nodemill.values.layers import Values
from nodemill.values.schema import VALUES_SCHEMA
from nodemill.values.validation import Fault, Validator


class CheckedValues(NamedTuple):
    data: Map  # valid under the schema
    rejected: set[KeyPath]
    problems: list[Problem]
    warnings: list[Finding]


@cache
def _validator(has_cluster: bool) -> Validator:
    """The keys of a whole cluster are a third of the schema, and most releases need not compile them."""
    return Validator(VALUES_SCHEMA if has_cluster else without(VALUES_SCHEMA, ("then",)))


def check_schema(values: Values) -> CheckedValues:
    validator = _validator(lookup(values.data, ("cluster", "enabled")) is True)
    faults = validator.faults(values)
    rejected = {_setting(fault) for fault in faults}
    problems = [fault.problem for fault in faults]
    data = values.data
    while faults:  # taking out a required key makes its parent invalid in turn
        for fault in faults:
            data = _set_aside(data, fault.path)
        faults = validator.faults(Values(data))
    return CheckedValues(data, rejected, problems, list(validator.respellings(values)))


def _setting(fault: Fault) -> KeyPath:
    """The top-level or group-level key that a fault is in, or that a typo stands for."""
    path = (*fault.path[:-1], fault.meant) if fault.meant else fault.path
    return path[: {"nodeGroups": 3, "nodeGroupDefaults": 2, "controlPlane": 2}.get(str(path[0]), 1)]


def _set_aside(data: Map, path: KeyPath) -> Map:
    """Takes out the value at `path`. No entry of a list moves, so that paths stay true."""
    match path:
        case ("nodeGroups", int(index)) | ("nodeGroups", int(index), "name"):
            groups = list(data["nodeGroups"])
            groups[index] = {"name": f"set-aside-{index}", "enabled": False}
            return {**data, "nodeGroups": groups}
    inner_lists = [
        depth for depth, step in enumerate(path) if isinstance(step, int) and path[:depth] != ("nodeGroups",)
    ]
    if inner_lists:
        path = path[: inner_lists[0]]
    elif not holds(lookup(data, path[:-1]), path[-1]):
        path = path[:-1]  # a required key is missing, so its map has to go
    remaining: Map = without(data, path)
    return remaining
