"""How warnings are acknowledged, and how they reach a pull request."""

import json
from pathlib import Path

import pytest

from tests.checks.places import findings
from tests.support.engines import BASE, one_group, write_layers

UNIT = {"capacity": {"memory": 8192}}
CODE = {"acknowledge": ["capacity-unit"]}


def test_a_group_acknowledges_for_itself_alone_and_levels_add_up():
    assert findings({"nodeGroups": {"a": UNIT | CODE, "b": UNIT}}) == [
        ("nodeGroups.b.capacity.memory", "capacity-unit")
    ]
    assert findings({"nodeGroupDefaults": UNIT, "nodeGroups": {"a": CODE, "b": {}}}) != []
    assert findings({"nodeGroupDefaults": UNIT, "nodeGroups": {"a": CODE, "b": CODE}}) == []
    assert findings({"nodeGroupDefaults": CODE}, one_group(**UNIT, acknowledge=["never-repaired"])) == []
    assert findings({"acknowledge": ["never-repaired"]}, one_group(**UNIT)) != []


def test_acknowledging_changes_no_object_and_an_unknown_code_is_an_error(engine):
    assert engine.render(CODE, one_group(**UNIT, **CODE)).objects == engine.render(one_group(**UNIT)).objects
    assert "acknowledge" in engine.refusal(one_group(acknowledge=["capacity-units"]))


@pytest.mark.parametrize(
    ("layer", "status"),
    [
        ({"controlPlane": {"machineCount": 3}, "apiServer": {}, "clusterName": "prod"}, 0),
        (one_group(**UNIT), 1),
        (one_group(**UNIT) | CODE, 0),
    ],
    ids=["shared with the other chart", "a warning", "acknowledged"],
)
def test_strict_lint(nodemill, layer, status):
    assert nodemill("lint", "--strict", *write_layers(".", [BASE, one_group(), layer])).status == status


def test_annotations_name_the_file_from_the_workspace_and_escape_its_name(nodemill, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    Path("a:b.yaml").write_text(
        "nodeGroups:\n  web:\n    machineCount: 3\n    healthCheck: {spec: {maxUnhealthy: 25%}}\n"
    )
    arguments = ["lint", "--format", "github", *write_layers(".", [BASE]), "-f", "a:b.yaml"]
    assert nodemill(*arguments).out.splitlines()[0] == (
        f"::warning title=nodemill never-repaired,file={tmp_path.name}/a%3Ab.yaml,line=4::nodeGroups.web.healthCheck.spec.maxUnhealthy: "
        "of 3 machines this allows none to be unhealthy, so none is ever repaired; give a number, such as 1"
    )
    Path("a:b.yaml").write_text('"100%\\n#error": 1\n')
    result = nodemill(*arguments)
    (line,) = result.out.splitlines()
    assert (result.status, line.startswith("::error title=nodemill,file="), "100%25" in line) == (2, True, True)


def test_the_comment_shows_new_warnings_first_and_folds_the_older_ones(repository, nodemill):
    def write(groups, padding=""):
        Path("values.yaml").write_text(padding + json.dumps({**BASE, "nodeGroups": groups}, indent=1))

    def plan(kind):
        return nodemill("plan", "prod", "-f", "values.yaml", "--base-ref", "HEAD", "--format", kind).out

    write({"old": UNIT})
    repository.commit({})
    write({"old": UNIT, "young": {"capacity": {"cpu": 4000}}}, padding="# moves every line\n")
    assert [(item["key"], item["code"], item["new"]) for item in json.loads(plan("json"))["findings"]] == [
        ("nodeGroups.young.capacity.cpu", "capacity-unit", True),
        ("nodeGroups.old.capacity.memory", "capacity-unit", False),
    ]
    shown, folded = plan("markdown").split("<details>", 1)
    assert ("4000 CPUs" in shown, "8192 bytes" in shown) == (True, False)
    assert "1 older warning about the values" in folded.split("8192 bytes")[0]
