import subprocess
import sys
from pathlib import Path

import pytest

import nodemill as api
from nodemill.cli import main
from tests.support.engines import BASE, ROOT, Rendered, one_group, run_program, write_layers

MINIMAL = ROOT / "values/minimal.yaml"
CONFIG_MAP = """\
kind: HelmRelease
---
kind: ConfigMap
data:
  values.yaml: |
    nodeGroups:
      general:
        machineCount: {count}
"""
PROJECT = f"""\
releases:
  - name: east
    namespace: clusters
    values: [{MINIMAL}, {{file: flux/configmap.yaml, key: 'data.values\\.yaml'}}]
    set: [clusterName=big]
    setFile: [machineSSHKeyName=flux/key]
  - name: west
    values: [{MINIMAL}]
"""


@pytest.fixture
def project(nodemill):
    Path("repo/flux").mkdir(parents=True)
    Path("repo/nodemill.yaml").write_text(PROJECT)
    Path("repo/flux/configmap.yaml").write_text(CONFIG_MAP.format(count=7))
    Path("repo/flux/key").write_text("ops")
    return ["--config", "repo/nodemill.yaml"]


def test_all_renders_every_release(nodemill, project):
    rendered = Rendered(nodemill("render", "--all", *project))
    deployments = rendered.all("MachineDeployment")
    found = [
        (item["metadata"]["namespace"], item["metadata"]["name"], item["spec"]["replicas"]) for item in deployments
    ]
    assert found == [("clusters", "big-general", 7), ("default", "west-general", 3)]


def test_a_release_without_files_comes_from_the_project(nodemill, project):
    rendered = Rendered(nodemill("render", "east", *project, "--set", "nodeGroups.general.machineCount=9"))
    assert (rendered.deployment()["spec"]["replicas"], rendered.machine()["sshKeyName"]) == (9, "ops")


@pytest.mark.parametrize("which", [["--all"], ["east", "--set", "machineImage=a"]])
def test_a_namespace_without_the_release_is_an_error(nodemill, project, which):
    result = nodemill("lint", *which, "-n", "typo", *project)
    assert result.status == 2
    assert "pass -n with one of the listed namespaces: clusters" in result.err


def test_lines_inside_a_config_map_are_the_files(nodemill, project):
    Path("repo/flux/configmap.yaml").write_text(CONFIG_MAP.format(count="many"))
    assert "repo/flux/configmap.yaml:8: nodeGroups.general.machineCount" in nodemill("lint", "--all", *project).err


def test_two_releases_cannot_own_one_name(nodemill):
    entries = [f"{{name: {name}, values: [{MINIMAL}], set: [clusterName=big]}}" for name in ("one", "two")]
    Path("nodemill.yaml").write_text(f"releases: [{', '.join(entries)}]\n")
    result = nodemill("render", "--all")
    assert (result.status, result.out) == (2, "")
    assert "the releases one and two would both own the name big-general" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "releases:\n  - name: a\n    value: [a.yaml]\n",
            "nodemill.yaml:3: releases[0].value: unknown key; did you mean values?",
        ),
        ("releases:\n  - name: a\n  - name: a\n", "nodemill.yaml:3: releases[1].name: the release a is listed twice"),
        ("releases:\n  - name: ../a\n", "'../a' cannot name a release"),
        ("", "nodemill.yaml: releases: this key is required"),
    ],
)
def test_a_bad_project_file(nodemill, content, message):
    Path("nodemill.yaml").write_text(content)
    assert message in nodemill("render", "--all").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prod", "-f", "absent.yaml"], "absent.yaml: cannot read this file: No such file or directory"),
        (["prod", "-f", "a\nb"], r"a\nb: cannot read this file"),
        (["prod", "-f", "."], ".: cannot read this file: Is a directory"),
        (["prod", "-f", MINIMAL, "--values-key", "a.b"], "a.b: this file has no values under that key"),
        (["Prod", "-f", MINIMAL], "'Prod' cannot name a release"),
        (["prod", "-n", "a.b", "-f", MINIMAL], "'a.b' cannot name a namespace"),
        (["prod", "-f", "a\0b"], "cannot read this file: embedded null"),
        ([MINIMAL], f"pass -f {MINIMAL}"),
        (["prod"], "no values for prod; pass -f FILE"),
        (["-f", MINIMAL], "name one release, or pass --all"),
    ],
)
def test_bad_arguments(nodemill, arguments, message):
    result = nodemill("render", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_files_may_be_joined_by_commas(nodemill, tmp_path):
    _, base, _, groups = write_layers(tmp_path, [BASE, one_group()])
    assert Rendered(nodemill("render", "prod", "-f", f"{base},{groups}")).machine()["flavor"] == "small"


def test_a_comma_in_a_name_is_quoted_as_for_helm(nodemill):
    Path("a,b.yaml").write_text(MINIMAL.read_text())
    assert nodemill("render", "prod", "-f", '"a,b.yaml"').out == nodemill("render", "prod", "-f", MINIMAL).out


@pytest.mark.parametrize(
    "command", ["render -o", "render -f", "render -n", "init -o", "plan --base", "plan --base-ref", "apply --context"]
)
def test_an_unset_variable_is_no_default(capsys, command):
    with pytest.raises(SystemExit, match="2"):
        main([*command.split(), "", "prod"])
    assert "is a variable unset?" in capsys.readouterr().err


def test_a_mistyped_release_is_not_an_empty_one(nodemill, project):
    assert "no values for eats" in nodemill("render", "eats", *project, "--set", "clusterName=a").err


@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [(">/dev/full", 2, "No space left"), ("-f - <&-", 2, "input is closed"), (">&-", 0, "UUID"), ("2>&-", 0, "")],
)
def test_streams_that_fail(rest, status, message):
    command = f'"$0" -m nodemill render prod -f "$1" --set machineImageId=x {rest}'
    result = run_program("env", "-u", "PYTHONUNBUFFERED", "sh", "-c", command, sys.executable, MINIMAL)
    assert (result.status, message in result.err) == (status, True), result.err
    assert "Traceback" not in result.err
    assert "warning" not in result.out


def test_piped_values_are_on_both_sides_of_a_plan(repository):
    repository.commit({"values.yaml": MINIMAL.read_text()})
    plan = '"$0" -m nodemill plan prod --base-ref main -f '
    overlaid = run_program("bash", "-c", plan + "values.yaml -f <(echo machineSSHKeyName: k)", sys.executable)
    assert overlaid.out.endswith("What it can see of 1 node group stays the same.\n")
    piped = run_program("bash", "-c", plan + "<(cat values.yaml)", sys.executable)
    assert "taken to be unchanged: /dev/fd/" in piped.out


def test_lint(nodemill):
    assert nodemill("lint", "-f", MINIMAL, "--strict").out == "1 release, 1 node group, 0 warnings\n"
    warned = ["lint", "-f", MINIMAL, "--set", "machineImageId=x"]
    assert (nodemill(*warned).status, nodemill(*warned, "--strict").status) == (0, 1)
    assert nodemill("lint", "-f", MINIMAL, "--set", "a=1").status == 2


def test_as_a_process_it_reads_standard_input_and_imports_no_sdk(nodemill):
    command = [sys.executable, "-X", "importtime", "-m", "nodemill", "render", "prod", "-f", "-"]
    result = run_program(*command, stdin=MINIMAL.read_text())
    assert result.out == nodemill("render", "prod", "-f", MINIMAL).out
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.err.splitlines()}
    assert "yaml" in imported
    assert imported.isdisjoint({"openstack", "kubernetes", "libvirt", "jinja2", "rich"})


def test_a_closed_pipe_gives_no_traceback(tmp_path):
    arguments = write_layers(tmp_path, [BASE, {"nodeGroups": {f"g{index}": {} for index in range(200)}}])
    command = [sys.executable, "-m", "nodemill", "render", "prod", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_python_api(nodemill):
    values = api.load_values(MINIMAL, set=["machineImageId=x"])
    objects = api.render(values, "prod", "north")
    assert (
        api.to_yaml(objects)
        == nodemill("render", "prod", "-n", "north", "-f", MINIMAL, "--set", "machineImageId=x").out
    )
    assert [(warning.source, warning.key) for warning in api.lint(values, "prod")] == [("--set", "machineImageId")]

    objects[2]["metadata"]["annotations"].clear()
    assert api.render(values, "prod", "north")[2]["metadata"]["annotations"]
    with pytest.raises(api.InputError) as raised:
        api.render(api.load_values(MINIMAL, set="a=1,b=2"), "prod")
    assert [problem.key for problem in raised.value.problems] == ["a", "b"]


def test_editing_a_plans_objects_changes_no_later_render():
    def empty(value):
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                empty(item)
            value.clear()

    before = api.render(api.load_values(MINIMAL), "prod")
    (group,) = api.make_plan(api.load_values(MINIMAL), "staging", base=[]).groups
    empty(list(group.after))
    assert api.render(api.load_values(MINIMAL), "prod") == before
