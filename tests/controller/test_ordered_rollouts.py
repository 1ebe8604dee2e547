"""`rollout` for VNodes on kwok, under Helm with the controller and under `apply`."""

import json
import re
import subprocess
import sys

import pytest

from nodemill.objects import kinds
from nodemill.objects.metadata import GROUP_LABEL, labels_of
from tests.support.controller import is_available
from tests.support.ordered import WAVES, Story, groups, policy
from tools.control_plane import wait_until

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("controller")]


def serving(release):
    found = {name: set() for name in WAVES}
    for name, node in release.nodes().items():
        if is_available(node):
            found[labels_of(node)[GROUP_LABEL].removeprefix(f"{release.name}-")].add(name)
    return found


def writes(release):
    counts = re.findall(r'nodemill_api_requests_total\{method="(?:POST|DELETE)"\} (\S+)', release.http("/metrics"))
    return counts, [
        item["metadata"]["resourceVersion"] for kind in ("VNodeGroup", "VNode") for item in release.all(kind)
    ]


def test_under_helm_with_the_controller(controlled):
    def upgrade(image, is_open, soak="3s"):
        controlled.write(groups(image, driver="kwok"), rollout=policy(is_open, soak))
        controlled.helm()

    controlled.run_groups(groups("first", driver="kwok"))
    story = Story(lambda: serving(controlled))
    upgrade("second", is_open=False)
    controlled.wait_for("canary", "Scheduled", "waits for its window at", story.watch)
    controlled.wait_for("last", "Scheduled", "waits for canary", story.watch)
    assert 'nodemill_rollout_phase{group="canary",phase="WaitingForWindow"} 1' in controlled.http("/metrics")
    wait_until(
        lambda: sum(item["reason"] == "Scheduled" for item in controlled.all("Event")) >= 3, "each has its Event"
    )
    before = writes(controlled)
    assert f"{controlled.name}/canary waits for its window at" in controlled.run("status").out
    assert controlled.plan()["totals"]["replace"] == 4
    assert (story.touched, writes(controlled)) == ([], before)

    assert "waits for no window" in controlled.apply("--now").out
    wait_until(lambda: story.watch() is not None and "general" in story.touched, "the second wave has begun")
    controlled.processes.pop().kill()
    controlled.start_controller()
    wait_until(story.has_ended, "all waves have rolled", 240)
    assert story.touched == WAVES
    wait_until(lambda: "virt.dev/now" not in json.dumps(controlled.all("ConfigMap")), "--now is used up")

    story.restart()
    upgrade("third", is_open=True, soak="1h")
    wait_until(lambda: story.watch() and serving(controlled)["canary"], "a canary is ready")
    wait_until(lambda: 'group="canary",phase="Soaking"} 1' in controlled.http("/metrics"), "it soaks")
    (canary,) = serving(controlled)["canary"]
    nodes = controlled.client.api(kinds.NODE)
    nodes.patch(canary, {"metadata": {"annotations": {"kwok.x-k8s.io/node": None}}})
    nodes.patch(canary, {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, "status")
    controlled.wait_for("canary", "Halted", "deploy the old values", story.watch)
    controlled.wait_for("general", "Scheduled", "canary, which has halted", story.watch)
    upgrade("second", is_open=False)
    wait_until(lambda: serving(controlled) == story.original, "the canary is rolled back", 240)
    assert story.touched == ["canary"]


def test_under_apply(controlled):
    def write(image, **rollout):
        zoned = groups(image, driver="kwok", failureDomains=["az1", "az2"])
        controlled.write(zoned, rollout={**policy(is_open=False, soak="2s"), **rollout}, controller={"enabled": False})

    write("first")
    controlled.apply()
    zones = [labels_of(node)["topology.kubernetes.io/zone"] for node in controlled.nodes().values()]
    assert sorted(zones) == ["az1", "az1", "az1", "az2"]
    story = Story(lambda: serving(controlled))

    write("second")
    assert "canary waits for its window at" in controlled.apply().out
    assert (story.watch(), story.touched) == ([], [])
    line = [sys.executable, "-m", "nodemill", *controlled.arguments("apply", "--yes")]
    with subprocess.Popen(
        [*line, "--wait"], stderr=subprocess.PIPE, text=True
    ) as waiting:  # it holds no lock meanwhile
        assert any("waits for its window" in text for text in waiting.stderr)
        with subprocess.Popen([*line, "--now"]) as process:
            wait_until(lambda: story.watch() is not None and process.poll() is not None, "apply ends", 240)
        assert waiting.poll() is None
        waiting.kill()
    assert (process.returncode, story.has_ended(), story.touched) == (0, True, WAVES)

    before = controlled.uids()
    aging = {"canary": {**groups("second")["canary"], "driver": "kwok", "failureDomains": ["az1"]}}
    aging["canary"]["rollout"] = {"maxMachineAge": "1s"}
    controlled.write(aging, controller={"enabled": False})
    assert "older than rollout.maxMachineAge" in controlled.apply().out
    assert [name.split("-")[1] for name, uid in controlled.uids().items() if before[name] != uid] == ["canary"]
