"""The GitHub Action and the pre-commit hooks, in a test repository."""

import json
import os
import shutil
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
import yaml

from tests.support.charts import serving
from tests.support.engines import BASE, ROOT, one_group, run_program
from tools.binaries import binary

PROJECT = {
    "nodemill.yaml": {"releases": [{"name": "prod", "values": ["values.yaml", "more.yaml"]}]},
    "more.yaml": "",
    "values.yaml": {**BASE, **one_group()},
}


@pytest.fixture
def github():
    """The comments of pull request 7, behind an address as GitHub Enterprise has it. The first page is other people's."""
    comments, issues = ["Looks good"] * 100, "/api/v3/repos/team/fleet/issues"

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}").get("body")
            if body and self.headers["Authorization"] != "Bearer token":
                self.send_error(403)
                return
            listed = [{"id": index, "body": text} for index, text in enumerate(comments)]
            match self.command, self.path.removeprefix(issues).replace("page=", "page/").split("/")[1:]:
                case "GET", ["7", "comments?per_page", "100&page", page]:
                    listed = listed[100 * (int(page) - 1) :][:100]
                case "POST", ["7", "comments"]:
                    comments.append(body)
                case "PATCH", ["comments", index]:
                    comments[int(index)] = body
                case _:
                    self.send_error(404)
                    return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(listed).encode())

        do_GET = do_POST = do_PATCH = answer  # noqa: N815

    with serving(Handler) as url:
        yield f"{url}/api/v3", comments


@pytest.fixture
def pull_request(repository, github, tmp_path, monkeypatch):
    """Runs the Action's last step in a shallow checkout. Gives its result and our comments.

    The pull request changes a flavor. Since it left main, main has changed a count.
    """
    repository.commit(PROJECT)
    repository.git("switch", "--create", "head")
    repository.commit({"values.yaml": {**BASE, **one_group(machineFlavor="big")}})
    head = repository.git("rev-parse", "HEAD").strip()
    repository.git("switch", "main")
    repository.commit({"more.yaml": one_group(machineCount=2)})
    repository.git("switch", "--create", "merge")
    repository.git("merge", "--no-edit", "head")
    repository.git("clone", "--depth=1", tmp_path.as_uri(), "clone")
    Path("runner/nodemill").mkdir(parents=True)
    Path("runner/nodemill/bin").symlink_to(Path(sys.executable).parent)
    monkeypatch.chdir("clone")
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]

    def run(labels=(), **changed):
        inputs = {
            "CONFIG": "nodemill.yaml",
            "BASE_REF": "",
            "MAX_DISRUPTED": "",
            "TOKEN": "token",
            "PULL_REQUEST": "7",
            "HEAD_COMMIT": head,
            "BASE_BRANCH": "main",
            "LABELS": json.dumps(labels, indent=2),
        }
        assert inputs.keys() == step["env"].keys()
        runner = {
            **{name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ},
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": github[0],
            "GITHUB_REPOSITORY": "team/fleet",
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
            "RUNNER_TEMP": str(tmp_path / "runner"),
        }
        result = run_program("bash", "-c", step["run"], env=runner | inputs | changed)
        assert set(github[1][:100]) == {"Looks good"}
        return result, github[1][100:]

    return run


def test_the_action_keeps_one_comment_and_applies_the_gate(pull_request):
    result, (comment,) = pull_request()
    assert (result.status, "`flavor` changes from `small` to `big`" in comment) == (0, True)

    result, (comment,) = pull_request(MAX_DISRUPTED="0")
    assert (result.status, "the limit is 0" in comment, "`nodemill-approve-2`" in comment) == (1, True, True)

    Path("values.yaml").write_text("typo: 1\n")
    result, (comment,) = pull_request()
    assert (result.status, "There is no plan for this commit" in comment) == (2, True)


@pytest.mark.parametrize(
    ("label", "status"), [("nodemill-approve-2", 0), ("nodemill-approve-1", 1), ('a"nodemill-approve-2', 1)]
)
def test_a_label_approves_as_many_machines_as_it_names(pull_request, label, status):
    assert pull_request([label, "bug"], MAX_DISRUPTED="0")[0].status == status


@pytest.mark.parametrize(
    ("checkout", "base", "summary"),
    [
        ("merge", "", "0 to create, 2 to replace, 0 to delete"),
        ("head", "", "0 to create, 1 to replace, 0 to delete"),
        ("merge", "head", "1 to create, 0 to replace, 0 to delete"),
        ("main", "", "There is no plan"),
    ],
)
def test_the_action_compares_with_what_is_merged_into(pull_request, repository, checkout, base, summary):
    repository.git("fetch", "--depth=1", "origin", checkout)
    repository.git("switch", "--detach", "FETCH_HEAD")
    result, (comment,) = pull_request(BASE_REF=base)
    assert summary in comment, result.err


def test_without_the_right_to_comment_the_plan_is_in_the_summary(pull_request, tmp_path):
    result, comments = pull_request(TOKEN="read-only")
    assert (result.status, comments, "::warning::" in result.out) == (0, [], True)
    assert "prod/web" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize(("checkout", "target", "replaced"), [("merge", "main", 2), ("head", "", 1)])
def test_the_gitlab_job_compares_with_what_is_merged_into(
    pull_request, repository, tmp_path, checkout, target, replaced
):
    """GitLab names the target's commit only in a pipeline for the merged result."""
    job = yaml.safe_load(
        (ROOT / "docs/guides/pull-requests.md").read_text().partition("```yaml\nplan:")[2].partition("```")[0]
    )
    commits = {
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target and repository.git("-C", tmp_path, "rev-parse", target).strip(),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": repository.git("-C", tmp_path, "merge-base", "main", "head").strip(),
    }
    repository.git("fetch", "--depth=1", "origin", checkout)
    repository.git("switch", "--detach", "FETCH_HEAD")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    result = run_program("bash", "-ec", "\n".join(job["script"][1:]), env={**os.environ, **commits, **path})
    assert (result.status, f"0 to create, {replaced} to replace" in Path("plan.md").read_text()) == (0, True)


@pytest.mark.parametrize(("input_name", "status"), [("max-disrupted", 0), ("max-disruptd", 1)])
def test_actionlint_passes_the_example_workflow(repository, nodemill, input_name, status):
    nodemill("init", "prod", "-o", "new")
    example = Path("new/.github/workflows/nodemill.yml").read_text().replace("max-disrupted", input_name)
    # Against a local action, actionlint checks the inputs too.
    repository.write(
        {".github/workflows/a.yml": example, ".github/workflows/b.yml": example.replace("OWNER/nodemill@main", "./")}
    )
    shutil.copy(ROOT / "action.yml", ".")
    result = run_program(binary("actionlint"))
    assert result.status == status, result.out


def test_the_pre_commit_hooks_pass_and_then_fail(repository, nodemill):
    hooks = [hook["entry"].split()[1:] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())]
    repository.write(PROJECT)
    nodemill("golden", "update")
    assert [nodemill(*hook).status for hook in hooks] == [0, 0]
    repository.write({"values.yaml": {**BASE, **one_group(machineFlavour="big")}})
    assert [nodemill(*hook).status for hook in hooks] == [2, 2]
