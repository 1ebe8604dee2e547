import base64
import json
import os
import pty
import subprocess
import sys
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from nodemill.objects.writer import to_stream, to_yaml
from nodemill.plan.gates import with_gate
from nodemill.reports.markdown import to_markdown
from tests.support.engines import BASE, RENDERER, one_group
from tests.support.pools import control_plane, deployment, plan_of
from tests.support.samples import EVERY_KEY

PLAN = ["plan", "prod", "-f", "values.yaml", "--base-ref", "main"]
MARKDOWN = MarkdownIt("commonmark").enable("table")
OVERVIEW = """\
### nodemill plan

**5 of 5 node groups changed. Machines: 0 to create, 10 to replace, 10 to delete. It replaces machines in 2 control planes.**

| Cluster | Control plane | Worker groups | Create | Replace | Delete | Extra at peak |
|---|---|---|--:|--:|--:|--:|
| `a` | **replaced** | 1 **replaced** | 0 | 5 | 0 | 2 |
| `b` | **replaced** | 1 **replaced** | 0 | 5 | 0 | 2 |
| `c` |  | 1 **scaled** | 0 | 0 | 10 | 0 |

- `a-control-plane`, `b-control-plane` and 2 more: `version` changes from `1.33.1` to `1.33.2`
- `c-web`: `replicas` changes from `20` to `10`

"""


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(repository, nodemill, no_color, is_coloured):
    repository.commit({"values.yaml": {**BASE, **one_group()}})
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([sys.executable, "-m", "nodemill", *PLAN], stdout=theirs, env=environment, check=True)
    output = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (b"No changes to 1 node group." in output, b"\x1b[" in output) == (True, is_coloured)
    assert "\x1b" not in nodemill(*PLAN).out


@pytest.mark.parametrize("shape", ["many groups", "one large group", "large values"])
def test_markdown_fits_a_comment(repository, nodemill, shape):
    files = [{"path": f"/f{index}", "content": "😀" * 2000 + "\n" * 900} for index in range(20)]
    groups = {
        "many groups": {f"g{index}": {} for index in range(1500)},
        "one large group": {"web": {"driver": "kwok", "machineCount": 3000}},
        "large values": {f"g{index}": {"kubeadmConfigSpec": {"files": files}} for index in range(20)},
    }[shape]
    text = to_yaml({**BASE, "nodeGroups": {**groups, "worst": {"machineCount": 4000}}})
    repository.commit({"values.yaml": text})
    repository.write({"values.yaml": text.replace("ubuntu", "debian").replace("😀", "é")})

    report = nodemill(*PLAN, "--format", "markdown").out
    assert len(report.encode()) < 65_000
    html = MARKDOWN.render(report)
    assert html.index("<table>") < html.index("prod/worst") < html.index("<details>")
    assert html.count("<details>") == html.count("</details>")
    assert ("more groups did not fit" in report) == (shape == "many groups")


def test_the_overview_has_each_cause_once_and_control_planes_first():
    def fleet(version, workers):
        return [
            *(
                item
                for name in ("a", "b")
                for item in (control_plane(name, version=version), deployment(name, version))
            ),
            deployment("c", replicas=workers),
        ]

    report = to_markdown(plan_of(fleet("v1.33.1", 20), fleet("v1.33.2", 10)))
    assert report.partition("<details>")[0] == OVERVIEW


def test_the_overview_of_any_fleet_has_at_most_40_lines():
    def fleet(step):
        for number in range(300):
            yield control_plane(f"c{number}", version=f"v1.{30 + 2 * step}.{number}")
            yield deployment(f"c{number}", f"v1.{30 + 3 * step}.{number}")

    plan = with_gate(plan_of(list(fleet(0)), list(fleet(1))), 0)
    plan = replace(plan, groups=tuple(replace(group, destroyed_disks=("data",)) for group in plan.groups))
    report = to_markdown(plan)
    overview = report.partition("<details>")[0]
    assert all(f"more {noun}" in overview for noun in ("clusters", "causes", "errors", "warnings"))
    assert overview.count("\n") < 40  # the Action adds one
    assert len(report.encode()) < 65_000


@pytest.mark.parametrize(
    "text", ["` <img src=x> ``` @team | #1 [a](b)", "a\n```\n</details>\n# b\n", "\x1b[2J", "$x$ *a*"]
)
def test_values_stay_text(repository, nodemill, text):
    def report(value, *arguments):
        repository.write(
            {"values.yaml": {**BASE, **one_group(rebuild=value, kubeadmConfigSpec={"preKubeadmCommands": [value]})}}
        )
        return nodemill(*PLAN, *arguments).out

    def markup(value):
        tokens = MARKDOWN.parse(report(value, "--format", "markdown"))
        inline = [child for token in tokens for child in token.children or ()]
        return [token.type for token in tokens], [
            (child.type, child.content) for child in inline if child.type != "code_inline"
        ]

    repository.commit({"values.yaml": {**BASE, **one_group()}})
    assert markup(text) == markup("plain")
    assert report(text).count("\n") == report("plain").count("\n")
    assert "\x1b" not in report(text)


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_no_report_shows_a_secret(repository, nodemill, form):
    values = to_yaml(EVERY_KEY[0])
    stored = RENDERER.render(base=EVERY_KEY[0]).objects
    for item in stored:
        item["metadata"].setdefault("annotations", {})["kubectl.kubernetes.io/last-applied-configuration"] = json.dumps(
            item
        )
    encoded = [value for item in stored if item["kind"] == "Secret" for value in item["data"].values()]
    repository.commit({"values.yaml": values, "base.yaml": to_stream(stored)})

    for after in (
        values.replace("hunter2", "hunter3"),
        to_yaml({**BASE, "clusterName": "full", "nodeGroups": {"booted": {}}}),
    ):
        repository.write({"values.yaml": after})
        for base in (["--base-ref", "main"], ["--base", "base.yaml"]):
            result = nodemill(*PLAN[:4], *base, "--format", form)
            assert "prod-cloud-credentials" in result.out
            assert not any(
                secret[:60] in result.out + result.err
                for secret in ["hunter", base64.b64encode(b"hunter").decode(), *encoded]
            )


def test_golden_check_prints_the_plan_above_its_diff(repository, nodemill):
    repository.write(
        {
            "nodemill.yaml": {"releases": [{"name": "prod", "values": ["values.yaml"]}]},
            "values.yaml": {**BASE, **one_group()},
        }
    )
    nodemill("golden", "update")
    repository.commit({})
    repository.write({"values.yaml": {**BASE, **one_group(machineFlavor="big")}})
    assert nodemill("golden", "check").out.startswith(nodemill(*PLAN).out + "\nchanged: golden/prod/")

    repository.write({"golden/prod/prod-web.machinedeployment.yaml": "<<<<<<< ours\na: 1\n=======\n"})
    result = nodemill("golden", "check")
    assert (result.status, "-<<<<<<< ours" in result.out) == (1, True)


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_login_in_another_tools_mirror_file_stays_hidden(repository, nodemill, form):
    values = {**BASE, **one_group(), "registryMirrors": {"ghcr.io": ["https://m.example.org"]}}
    base = RENDERER.render(base=values).text.replace("//m.example", "//robot:hunter2@m.example")
    repository.write(
        {
            "values.yaml": values,
            "base.yaml": base.replace("skip_verify = false", 'header = {authorization = "hunter2"}'),
        }
    )
    report = nodemill(*PLAN[:4], "--base", "base.yaml", "--format", form).out
    assert ("redacted" in report, "hunter2" in report) == (True, False)
