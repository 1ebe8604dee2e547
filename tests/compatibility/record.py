"""Records what a release produces, for all later ones to be tested against: python -m tests.compatibility.record v2

A folder is written once, by the release that it stands for. If a test fails against it, the code is wrong.
"""

import argparse
import dataclasses
import inspect
import json
import shutil
import sys
from functools import cache
from pathlib import Path

import nodemill
from nodemill.applying.machines.targets import target_of
from nodemill.builders.vnodes.describe import describe_hardware
from nodemill.cli import Status, make_parser
from nodemill.common.trees import lookup
from nodemill.objects.writer import to_yaml
from nodemill.rendering.objects import objects
from nodemill.reports.data import to_json
from nodemill.rollout.model import Driver
from tests.support.effects import SINGLE_EDITS, before_and_after
from tests.support.engines import ROOT, parse_objects, run_nodemill
from tests.support.plans import fleet_of, plan_between
from tests.support.samples import EVERY_KEY, edited, for_versions

RECORDS = Path(__file__).parent
RELEASES = sorted(RECORDS.glob("v[0-9]*"))


@cache
def stored_sample(record, number):
    return parse_objects((record / f"values/every-key-{number}.yaml").read_text())[0]


def outcome_of_edit(sample, path, value):
    """The names that the edit brings, and its plan without the unchanged groups and the sentences, which may change."""
    if path[0] == "apiVersions":
        sample = for_versions(sample, "v1beta2", "v1alpha6")
    old, new = fleet_of(sample), fleet_of(edited(sample, path, value))
    was, now = ({f"{item['kind']} {item['metadata']['name']}" for item in objects(fleet)} for fleet in (old, new))
    plan = json.loads(to_json(plan_between(old, new)))
    groups = [{**group, "notes": []} for group in plan["groups"] if group["action"] != "none"]
    return {"names": sorted(now - was), "plan": {**plan, "groups": groups, "warnings": []}}


def facts_of(sample):
    """What the machines of each VNode group store about themselves."""
    sample = {key: value for key, value in sample.items() if key != "registryAuthSecretName"}
    fleet = fleet_of(
        sample, {"nodeGroups": {name: _without_secret_references(sample, name) for name in _vnode_groups(sample)}}
    )
    return {
        group.name: {
            "hardware": describe_hardware(group.machine.content),
            "facts": target_of(fleet, group).desired[0].facts,
        }
        for group in fleet.groups
        if group.has_vnodes
    }


def _vnode_groups(sample):
    return [group.name for group in fleet_of(sample).groups if group.has_vnodes]


def _without_secret_references(sample, name):
    """Only a cluster could fill those in."""
    spec = lookup(sample, ("nodeGroups", name, "kubeadmConfigSpec"), {})
    own = {
        key: [entry for entry in spec[key] if "From" not in "".join(entry)] for key in ("files", "users") if key in spec
    }
    return {"kubeadmConfigSpec": own}


def commands():
    """Each command's arguments, by flag or by position."""
    (subcommands,) = [action for action in make_parser()._actions if isinstance(action, argparse._SubParsersAction)]
    return {name: _arguments(parser) for name, parser in subcommands.choices.items()}


def _arguments(parser):
    positions = (f"argument {number}" for number in range(1, 10))
    return {
        name: {
            "takes": action.nargs,
            "required": action.required,
            "default": action.default,
            "choices": dict.fromkeys(action.choices or (), True),
        }
        for action in parser._actions
        for name in action.option_strings or [next(positions)]
    }


def python_api():
    """The parameters of all that a program can call, and the attributes of all that it gets back."""
    from nodemill.plan.model import Action, Cause, GroupPlan, Machines, ObjectPlan

    given = [getattr(nodemill, name) for name in nodemill.__all__]
    described = {item.__name__: _members(item) for item in (Action, Cause, GroupPlan, Machines, ObjectPlan)}
    described[f"{Driver.__module__}.Driver"] = {}  # the guide to adding a driver names it
    for name, item in zip(nodemill.__all__, given, strict=True):
        described[name] = _members(item) if inspect.isclass(item) else {"__call__": _parameters(item)}
    return described


def _members(kind):
    names = [
        name for name in dir(kind) if not name.startswith("_") and name not in (*dir(tuple), *dir(str), *dir(Exception))
    ]
    members = {
        name: _parameters(getattr(kind, name)) if inspect.isfunction(getattr(kind, name)) else {} for name in names
    }
    if dataclasses.is_dataclass(kind):
        members |= {field.name: {} for field in dataclasses.fields(kind)}
    if dataclasses.is_dataclass(kind) or issubclass(kind, tuple) or kind is nodemill.InputError:
        members["__call__"] = _parameters(kind)
    if issubclass(kind, Exception):
        members["is a"] = {base.__name__: True for base in kind.__mro__}
    return members


def _parameters(function):
    return {
        name: {
            "kind": parameter.kind.name,
            "position": None if parameter.kind == parameter.KEYWORD_ONLY else position,
            "required": parameter.default is parameter.empty and "VAR" not in parameter.kind.name,
            "default": None if parameter.default is parameter.empty else repr(parameter.default),
        }
        for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items())
    }


def interface():
    statuses = {status.name: status.value for status in Status}
    return {"commands": commands(), "statuses": statuses, "python": python_api()}


def _write_project(folder):
    """The examples and the samples of every key, with their golden files."""
    shutil.copytree(ROOT / "values", folder / "values")
    project = (ROOT / "nodemill.yaml").read_text().partition("\n")[2]
    for number, sample in enumerate(EVERY_KEY):
        (folder / f"values/every-key-{number}.yaml").write_text(to_yaml(sample))
        project += f"  - {{name: keys-{number}, namespace: keys-{number}, values: [values/every-key-{number}.yaml]}}\n"
    (folder / "nodemill.yaml").write_text(project)
    assert run_nodemill("golden", "update", "--config", folder / "nodemill.yaml").status == 0


def _edits():
    for case in SINGLE_EDITS:
        sample, path = case.values
        value = lookup(before_and_after(sample, path)[1], path)
        yield {"sample": EVERY_KEY.index(sample), "path": path, "value": value, **outcome_of_edit(sample, path, value)}


def record(folder):
    folder.mkdir()
    _write_project(folder)
    (folder / "edits.jsonl").write_text("".join(f"{json.dumps(edit)}\n" for edit in _edits()))
    for name, content in (("interface", interface()), ("facts", [facts_of(sample) for sample in EVERY_KEY])):
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    record(RECORDS / sys.argv[1])
