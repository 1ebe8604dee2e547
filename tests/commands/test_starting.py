"""What a new user meets first: init, help, completion and the version."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from nodemill.cli import COMMANDS, main, make_parser
from nodemill.common.assets import chart_data
from tests.support.engines import Rendered, run_helm, run_program
from tools.binaries import binary


@pytest.mark.parametrize(
    "kind", ["--cluster", *(f"--driver={name}" for name in ("clusterapi", "libvirt", "openstack", "kwok"))]
)
def test_init_gives_a_repository_that_passes_every_check(repository, nodemill, kind):
    result = nodemill("init", "no", "-n", "007", kind, "--action", "team/nodemill@v1")
    assert (result.status, result.err) == (0, "")
    checks = [nodemill("lint", "--all", "--strict"), nodemill("golden", "check")]
    assert [(check.status, check.err) for check in checks] == [(0, "")] * 2
    assert run_program(binary("actionlint")).status == 0
    for path in (Path("nodemill.yaml"), Path("values/no.yaml")):
        assert (path.parent / re.match(r"# yaml-language-server: \$schema=(.+)", path.read_text())[1]).is_file()
    by_helm = run_helm("helm4", "template", "no", nodemill("chart").out.strip(), "-n", "007", "-f", "values/no.yaml")
    assert Rendered(by_helm).objects == Rendered(nodemill("render", "no")).objects

    repository.commit({})
    values = Path("values/no.yaml")
    values.write_text(values.read_text().replace("  general:\n", "  general:\n    rebuild: now\n"))
    plan = nodemill("plan", "--all", "--base-ref", "HEAD")
    assert "replaces 3 machines" in plan.out


def test_init_overwrites_nothing(nodemill):
    Path("fleet/values").mkdir(parents=True)
    Path("fleet/values/prod.yaml").write_text("mine")
    result = nodemill("init", "prod", "-o", "fleet")
    assert (result.status, "fleet/values/prod.yaml: this exists already" in result.err) == (2, True)
    assert [path.read_text() for path in Path().rglob("*") if path.is_file()] == ["mine"]
    assert "replace OWNER" in nodemill("init", "other", "-o", "fleet").err


@pytest.mark.parametrize(
    ("arguments", "message"), [(["../up"], "cannot name a release"), (["prod", "-o", "file"], "cannot write here")]
)
def test_init_refuses(nodemill, arguments, message):
    Path("file").touch()
    result = nodemill("init", *arguments)
    assert (result.status, message in result.err, os.listdir()) == (2, True, ["file"])


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_has_examples_that_parse(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    examples = re.findall(r"nodemill (?:[^|&>)\n])+", capsys.readouterr().out.partition("examples:")[2])
    assert command in [shlex.split(example)[1] for example in examples]
    for example in examples:
        assert make_parser().parse_args(shlex.split(example, comments=True)[1:]).run


def test_the_version_is_the_charts(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"nodemill {chart_data('Chart.yaml')['version']}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("pr", "prune-templates"), ("plan --base-", "--base-ref"), ("render pro", "prod"), ("init a --driver k", "kwok")],
)
def test_bash_completes(nodemill, typed, offered):
    nodemill("init", "prod")
    script = """eval "$(nodemill completion bash)"
        COMP_LINE="nodemill $1" COMP_TYPE=9; COMP_POINT=${#COMP_LINE}
        $(complete -p nodemill | sed 's/.*-F //'); echo $COMPREPLY"""
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    assert run_program("bash", "-c", script, "bash", typed, env=environment).out.split() == [offered]


@pytest.mark.parametrize("blocked", [".github", "golden"])
def test_init_runs_again_after_a_failed_write(nodemill, blocked):
    Path(blocked).write_text("in the way")
    assert nodemill("init", "prod").status == 2
    assert [path.name for path in Path().rglob("*") if path.is_file()] == [blocked]
    Path(blocked).unlink()
    assert nodemill("init", "prod").status == 0


def test_init_adds_only_the_values_to_a_project(nodemill):
    nodemill("init", "prod")
    project = Path("nodemill.yaml").read_text()
    result = nodemill("init", "lab", "--driver=libvirt")
    assert (result.status, result.out, Path("nodemill.yaml").read_text()) == (0, "wrote values/lab.yaml\n", project)
    Path("nodemill.yaml").write_text(f"{project}  - {re.search('{.*}', result.err)[0]}\n")
    assert nodemill("lint", "--all", "--strict").out.startswith("2 releases")


@pytest.mark.parametrize("arguments", [["--all"], ["prod"]])
def test_a_project_in_a_folder_above_is_named(nodemill, monkeypatch, arguments):
    assert "nodemill init writes one" in nodemill("lint", "--all").err
    nodemill("init", "prod")
    monkeypatch.chdir("values")
    result = nodemill("lint", *arguments)
    assert (result.status, "pass --config ../nodemill.yaml" in result.err) == (2, True)
    assert nodemill("lint", *arguments, "--config", "../nodemill.yaml").status == 0
