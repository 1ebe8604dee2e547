"""Today's code against what each release has produced. Never edit a record: users have stored the same."""

import importlib
import json
import shutil

import pytest

from nodemill.common.trees import format_key
from nodemill.values.releases import load_project
from tests.compatibility.record import RELEASES, facts_of, interface, outcome_of_edit, stored_sample
from tests.support.engines import HELMS, parse_objects, run_nodemill

each_release = pytest.mark.parametrize("record", RELEASES, ids=lambda record: record.name)

EDITS = [
    pytest.param(record, edit, id=f"{record.name}-{edit['sample']}-{format_key(edit['path'])}")
    for record in RELEASES
    for edit in map(json.loads, (record / "edits.jsonl").read_text().splitlines())
]


def known_part(now, stored):
    """`now` without the fields that later releases have added. One that is required may not be added."""
    if isinstance(now, dict) and isinstance(stored, dict):
        required = {key for key, value in now.items() if isinstance(value, dict) and value.get("required")}
        return {key: known_part(now[key], stored.get(key)) for key in now if key in stored or key in required}
    if isinstance(now, list) and isinstance(stored, list) and len(now) == len(stored):
        return [known_part(*pair) for pair in zip(now, stored, strict=True)]
    return now


def without_deliberate_changes(manifest):
    """Those that docs/reference/compatibility.md lists."""
    if manifest["kind"] == "Secret":
        manifest["metadata"]["labels"].pop("clusterctl.cluster.x-k8s.io/move", None)
    if manifest["kind"] == "MachineHealthCheck":
        manifest["spec"]["selector"].pop("matchExpressions", None)
    if manifest["kind"] == "MachineDeployment":
        manifest["spec"]["template"]["metadata"]["labels"].pop("virt.dev/no-health-check", None)
    if manifest["kind"] == "VNodeGroup" and manifest["spec"].get("healthCheck", {}).get("maxUnhealthy") == "100%":
        del manifest["spec"]["healthCheck"]["maxUnhealthy"]
    if manifest["kind"] == "Role":
        manifest["rules"] = [rule for rule in manifest["rules"] if rule["resources"] != ["namespaces"]]
        for rule in (rule for rule in manifest["rules"] if rule["resources"] == ["secrets"]):
            rule["verbs"] = [verb for verb in rule["verbs"] if verb != "delete"]
    return manifest


@each_release
def test_updating_golden_files_replaces_nothing_and_changes_only_what_is_meant_to(record, tmp_path):
    copy = shutil.copytree(record, tmp_path / "copy")
    checked = run_nodemill("golden", "check", "--config", copy / "nodemill.yaml")
    assert "Machines: 0 to create, 0 to replace, 0 to delete." in checked.out
    assert run_nodemill("golden", "update", "--config", copy / "nodemill.yaml").status == 0
    stored, updated = (
        {path.relative_to(folder): path.read_text() for path in folder.glob("golden/*/*.yaml")}
        for folder in (record, copy)
    )
    assert updated.keys() == stored.keys()
    for path in (path for path in stored if updated[path] != stored[path]):
        ((before,), (after,)) = parse_objects(stored[path]), parse_objects(updated[path])
        assert before != after, path
        assert without_deliberate_changes(before) == without_deliberate_changes(after), path


@each_release
@pytest.mark.parametrize("helm", HELMS, ids=lambda helm: helm.name)
def test_the_chart_gives_the_stored_objects(record, helm):
    for release in load_project(str(record / "nodemill.yaml")):
        arguments = ["-n", release.namespace, *(f"--values={file.path}" for file in release.files)]
        objects = helm.render(base={}, release=release.name, args=arguments).objects
        rendered = list(map(without_deliberate_changes, objects))
        for path in (record / "golden" / release.name).glob("*.yaml"):
            (stored,) = parse_objects(path.read_text())
            if "<redacted>" in path.read_text():
                assert stored["metadata"] in [item["metadata"] for item in rendered], path
            else:
                assert without_deliberate_changes(stored) in rendered, path


@pytest.mark.parametrize(("record", "edit"), EDITS)
def test_an_edit_gives_the_same_names_and_the_same_plan(record, edit):
    outcome = outcome_of_edit(stored_sample(record, edit["sample"]), tuple(edit["path"]), edit["value"])
    assert outcome["names"] == edit["names"]
    now, stored = without_corrections(outcome["plan"], edit["plan"], edit["path"])
    assert known_part(now, stored) == stored


def without_corrections(now, stored, path):
    """Both plans, without the results that were wrong then."""
    if path == ["projectPrefix"]:  # the new selector abandons the machines
        assert all("selector" in error for error in now["errors"])
        return {**now, "errors": []}, stored
    # A new group gets no machines while it is paused, and resuming one may start a rollout.
    held = [
        index
        for index, group in enumerate(now["groups"])
        if (path[-1] == "paused" and group["effect"] == "unknown")
        or (group["action"] == "create" and not group["maxExisting"])
    ]
    if not held:
        return now, stored
    return (
        {**plan, "totals": {}, "groups": [group for index, group in enumerate(plan["groups"]) if index not in held]}
        for plan in (now, stored)
    )


@each_release
def test_machines_describe_themselves_the_same(record):
    stored = json.loads((record / "facts.json").read_text())
    today = [facts_of(stored_sample(record, number)) for number in range(len(stored))]
    for group in (group for groups in (*stored, *today) for group in groups.values()):
        group["facts"] = json.loads(group["facts"]) | {"+": None}  # spells out digests, and is not compared
    assert today == stored


def test_a_driver_of_the_first_release_finds_its_imports():
    names = "DEFAULT_DRAIN_SECONDS Demand Desired Driver HeldUpError Key Machine Observation Owner RetainedDisk State Target grouped"
    assert set(names.split()) <= vars(importlib.import_module("nodemill.rollout.model")).keys()


@each_release
def test_commands_statuses_and_the_python_api_keep_working(record):
    stored = json.loads((record / "interface.json").read_text())
    stored["commands"]["init"]["argument 1"] |= {"takes": "?", "required": False}  # --existing needs none
    assert known_part(json.loads(json.dumps(interface())), stored) == stored
