"""Git as people really use it."""

import os
import sys
from pathlib import Path

import pytest

from nodemill.objects.writer import to_yaml
from tests.support.engines import BASE, one_group, run_program
from tests.support.repository import effects, planned

PROD = ["prod", "-f", "values.yaml"]
ROLLED = {"web": ("rollout", 3)}


def web(**keys):
    return to_yaml({**BASE, **one_group(machineCount=3, **keys)})


def test_the_change_that_removes_an_unknown_key_has_a_plan(repository):
    repository.commit({"values.yaml": web(machineFlavour="big")})
    repository.write({"values.yaml": web(machineFlavor="big")})
    plan = repository.plan(*PROD)
    assert (effects(plan), "machineFlavour: unknown key" in plan["warnings"][0]) == (ROLLED, True)


def test_any_other_fault_in_the_base_makes_its_groups_unknown(repository):
    repository.commit({"values.yaml": web(machineFlavor=["big"])})
    repository.write({"values.yaml": web()})
    plan = repository.plan(*PROD)
    assert (effects(plan), plan["partial"]) == ({"web": ("unknown", 3)}, True)


def test_a_main_that_has_moved_on(repository):
    repository.commit({"values.yaml": web()})
    repository.git("branch", "mine")
    repository.commit({"values.yaml": web(machineFlavor="big")})
    repository.git("switch", "mine")
    assert "pass --base-ref main...HEAD" in repository.plan(*PROD)["warnings"][0]
    plan = planned(*PROD, "--base-ref", "main...HEAD")
    assert (effects(plan), plan["warnings"]) == ({}, [])


@pytest.mark.parametrize("place", ["absolute", "outside", "ignored"])
def test_a_link_is_the_same_as_a_plain_file(repository, tmp_path, tmp_path_factory, place):
    target = tmp_path_factory.mktemp("outside") / "real.yaml" if place == "outside" else tmp_path / "real.yaml"
    target.write_text(web())
    Path("values.yaml").symlink_to(target if place == "absolute" else os.path.relpath(target))
    repository.commit({".gitignore": "real.yaml" if place == "ignored" else ""})
    clean = repository.plan(*PROD)
    assert (effects(clean), clean["partial"]) == ({}, place != "absolute")
    target.write_text(web(machineFlavor="big"))
    assert effects(repository.plan(*PROD)) == (ROLLED if place == "absolute" else {})


def test_values_that_git_does_not_have_are_listed(repository, nodemill):
    repository.commit({".gitignore": "charts/", "charts/values.yaml": web(), "values.yaml": ""})
    report = nodemill("plan", *PROD, "-f", "charts/values.yaml", "--base-ref", "main").out
    assert ("taken to be unchanged: charts/values.yaml." in report, "No changes" in report) == (True, False)


def test_line_ends_are_those_of_a_checkout(repository):
    repository.git("config", "core.autocrlf", "true")
    release = {"name": "prod", "values": ["values.yaml"], "setFile": ["kubeadmConfigSpec.preKubeadmCommands[0]=run"]}
    release["setFile"] = [f"nodeGroups.web.{text}" for text in release["setFile"]]
    repository.commit({"nodemill.yaml": {"releases": [release]}, "values.yaml": web(), "run": "one\ntwo\n"})
    repository.write({"run": None})
    repository.git("checkout", "run")
    assert (Path("run").read_bytes(), effects(repository.plan("--all"))) == (b"one\r\ntwo\r\n", {})


def test_a_filter_decodes_the_base(repository):
    repository.git("config", "filter.coded.clean", "base64")
    repository.git("config", "filter.coded.smudge", "base64 -d")
    repository.commit({".gitattributes": "values.yaml filter=coded\n", "values.yaml": web()})
    assert effects(repository.plan(*PROD)) == {}
    repository.write({"values.yaml": web(machineFlavor="big")})
    assert effects(repository.plan(*PROD)) == ROLLED


def test_a_clone_that_cannot_get_its_old_files_gives_the_reason_of_git(repository, nodemill, tmp_path, monkeypatch):
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.commit({"values.yaml": web()})
    repository.commit({"values.yaml": web(machineFlavor="big")})
    repository.git("clone", "--filter=blob:none", tmp_path.as_uri(), "clone")
    monkeypatch.chdir("clone")
    repository.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    result = nodemill("plan", *PROD, "--base-ref", "HEAD~")
    assert (result.status, "git: " in result.err, "could not fetch" in result.err.lower()) == (2, True, True)


def test_a_repository_of_another_user_gives_the_reason_of_git(repository, nodemill, monkeypatch):
    repository.commit({"values.yaml": web()})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for scope in ("GLOBAL", "SYSTEM"):
        monkeypatch.setenv(f"GIT_CONFIG_{scope}", os.devnull)
    result = nodemill("plan", *PROD, "--base-ref", "main")
    assert (result.status, "dubious ownership" in result.err) == (2, True)


def test_a_crash_does_not_look_like_a_failed_gate():
    program = "import nodemill.cli, runpy; nodemill.cli.main = lambda *_: [][0]; runpy.run_module('nodemill', run_name='__main__')"
    result = run_program(sys.executable, "-c", program)
    assert (result.status, "IndexError" in result.err) == (2, True)


@pytest.mark.parametrize(("gate", "status"), [([], 0), (["--max-disrupted=5"], 2)])
def test_an_empty_base_passes_no_gate(repository, gate, status):
    repository.write({"values.yaml": web()})
    result = run_program(sys.executable, "-m", "nodemill", "plan", *PROD, "--base", "-", *gate, stdin="")
    assert (result.status, "holds no objects" in result.out + result.err) == (status, True)


def test_an_unknown_ref_gets_the_advice_that_fits_the_clone(repository, nodemill, tmp_path, monkeypatch):
    def advice():
        return nodemill("plan", *PROD, "--base-ref", "master").err.partition("; ")[2].strip()

    repository.write({"values.yaml": web()})
    assert advice() == "the repository has no branch yet, so commit first"
    repository.commit({})
    assert advice() == "fetch it, or name a branch such as main"
    repository.commit({})
    repository.git("clone", "--depth=1", tmp_path.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    assert advice() == "this clone is shallow, so fetch it"
