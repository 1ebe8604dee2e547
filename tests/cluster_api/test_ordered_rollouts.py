"""`rollout` and `failureDomains` on the real controllers, under Helm with our controller and under `apply`."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nodemill.objects.metadata import is_deleted
from tests.cluster_api.release import web
from tests.labs.cluster_api.booting import boot_machines, set_node
from tests.support.engines import BASE, group_of, run_nodemill
from tests.support.ordered import SURGING, WAVES, Story, groups, policy
from tools.control_plane import wait_until

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]


def serving(namespace):
    found = {name: set() for name in WAVES}
    for machine in namespace.all("Machine"):
        conditions = {item["type"]: item["status"] for item in machine.get("status", {}).get("conditions", ())}
        if conditions.get("Available") == "True" and not is_deleted(machine):
            found[group_of(machine)].add(machine["metadata"]["name"])
    return found


def values(image, is_open, **keys):
    return {**BASE, "nodeGroups": groups(image, machineFlavor="small"), "rollout": policy(is_open), **keys}


@pytest.fixture
def start_controller(lab, release, tmp_path):
    """As its Deployment would, with the rights of its ServiceAccount."""
    processes, namespace, log = [], release.namespace.name, tmp_path / "controller.log"

    def start():
        environment = {**os.environ, "KUBECONFIG": str(lab.kubeconfig_for(namespace, "nodemill-prod"))}
        line = ["controller", "prod", "-n", namespace, "--settings-secret=nodemill-prod", "--port=0"]
        with log.open("a") as output:
            processes.append(
                subprocess.Popen([sys.executable, "-m", "nodemill", *line], env=environment, stderr=output)
            )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
    print(said := log.read_text())
    assert "Traceback" not in said
    assert "forbidden" not in said


@pytest.mark.parametrize("machines", ["bootable"])
def test_under_helm_with_the_controller(release, deploy, arguments, start_controller):
    namespace = release.namespace

    def upgrade(image, is_open, soak="3s"):
        given = values(image, is_open, controller={"enabled": True, "image": "a"}, rollout=policy(is_open, soak))
        deploy("helm4", given, "--skip-crds")
        return given

    def until(condition, what):
        wait_until(lambda: boot_machines(namespace) or condition(), what, seconds=300, pause=0.5)

    def events(reason):
        listed = (item for item in namespace.all("Event") if item.get("reason") == reason)
        return {(item["involvedObject"]["name"], item["message"]) for item in listed}

    upgrade("first", is_open=False)
    until(lambda: sum(map(len, serving(namespace).values())) == 4, "the machines are up")
    story, controller = Story(lambda: serving(namespace)), start_controller()

    closed = upgrade("second", is_open=False)
    until(lambda: events("WaitingForWindow") and len(events("WaitingForGroup")) == 2, "all groups wait")
    status = json.loads(run_nodemill("status", "prod", "--format=json", *arguments(closed)).out)["groups"]
    assert [(item["phase"], bool(item["until"])) for item in status] == [
        ("WaitingForWindow", True),
        *[("WaitingForGroup", False)] * 2,
    ]
    without = json.loads(
        run_nodemill("plan", "prod", "--live", "--format=json", *arguments({**closed, "rollout": None})).out
    )
    assert (without["totals"]["replace"], story.watch(), story.touched) == (4, [], [])

    upgrade("second", is_open=True)
    until(lambda: story.watch() is not None and "general" in story.touched, "the second wave has begun")
    controller.kill()
    start_controller()
    until(story.has_ended, "all waves have rolled")
    assert story.touched == WAVES

    story.restart()
    upgrade("third", is_open=True, soak="1h")
    until(
        lambda: (
            any(name == "prod-canary" and "until" in text for name, text in events("Soaking"))
            and story.watch()
            and serving(namespace)["canary"]
        ),
        "a canary soaks",
    )
    (canary,) = serving(namespace)["canary"]
    set_node(namespace, canary, is_ready=False)
    until(lambda: any("deploy the old values" in text for _, text in events("Halted")), "the canary has failed")
    upgrade("second", is_open=False)
    until(lambda: serving(namespace)["canary"], "the canary is rolled back")
    story.watch()
    assert story.touched == ["canary"]


@pytest.mark.parametrize("machines", ["bootable"])
def test_under_apply(release, arguments):
    namespace = release.namespace

    def apply(given, *flags):
        with ThreadPoolExecutor() as pool:
            line = [sys.executable, "-m", "nodemill", "apply", "prod", "--yes", *flags, *arguments(given)]
            running = pool.submit(subprocess.run, line, capture_output=True, text=True, timeout=300)
            wait_until(lambda: boot_machines(namespace) or running.done(), "apply ends", seconds=300, pause=0.5)
        assert running.result().returncode == 0, running.result().stdout + running.result().stderr
        return running.result().stdout

    def one(**keys):
        return {**web(machineCount=1, **keys), "rollout": {"windows": policy(is_open=False)["windows"]}}

    def names():
        return [item["metadata"]["name"] for item in namespace.all("Machine")]

    apply(web(machineCount=1), "--wait")
    first = names()
    assert "replaces no machine" in apply(one())
    assert "web waits for its window at" in apply(one(rebuild="again"))
    assert names() == first
    assert (
        json.loads(run_nodemill("plan", "prod", "--live", "--format=json", *arguments(one())).out)["totals"]["replace"]
        == 0
    )
    said = apply(one(rebuild="again"), "--now")
    assert ("waits for its turn" in said, "waits for no window" in said) == (True, True)
    assert len(names()) == 1
    assert names() != first
    assert "No changes" in run_nodemill("plan", "prod", "--live", *arguments(one(rebuild="again"))).out


@pytest.mark.parametrize("machines", ["bootable"])
def test_a_detached_machine_outlives_its_set_and_can_still_be_deleted(release, deploy, arguments, start_controller):
    """Cluster API removes the emptied set as soon as the successor is ready, which is long before a drain ends."""
    namespace = release.namespace

    def surging(image, **keys):
        return {**web(machineCount=1, machineImage=image, rolloutStrategy=SURGING), **keys}

    def names(kind):
        return {item["metadata"]["name"] for item in namespace.all(kind)}

    def until(condition, what):
        namespace.wait_until(lambda: boot_machines(namespace) or condition(), what)

    ordered = {"rollout": {"order": [["web"]]}, "controller": {"enabled": True, "image": "a"}}
    deploy("helm4", surging("first", **ordered), "--skip-crds")
    until(lambda: namespace.get("MachineDeployment", "prod-web").get("status", {}).get("availableReplicas"), "it is up")
    (machine,), (old_set,), controller = names("Machine"), names("MachineSet"), start_controller()

    deploy("helm4", surging("second", **ordered), "--skip-crds")
    namespace.wait_until(lambda: len(names("Machine")) == 2, "it has a successor")
    controller.kill()
    until(lambda: old_set not in names("MachineSet"), "its set is gone")
    assert not is_deleted(namespace.get("Machine", machine))
    for keys, is_stranded in ((ordered, False), ({}, True)):
        plan = run_nodemill("plan", "prod", "--live", *arguments(surging("second", **keys))).out
        assert (f"kubectl delete machine -n {namespace.name} {machine}" in plan) == is_stranded

    start_controller()
    until(lambda: machine not in names("Machine"), "it is gone")


@pytest.mark.parametrize("machines", ["created"])
def test_widening_a_zone_keeps_its_remaining_machines(release, deploy, arguments):
    def placed():
        staying = (item for item in release.namespace.all("Machine") if not is_deleted(item))
        return {item["metadata"]["uid"]: item["spec"]["failureDomain"] for item in staying}

    deploy("helm4", web(machineCount=4, failureDomain="az1"))
    release.wait_for_machines(4)
    before, wide = placed(), web(machineCount=4, failureDomains=["az1", "az2", "az3"])
    plan = json.loads(run_nodemill("plan", "prod", "--live", "--format=json", *arguments(wide)).out)
    assert "one zone of web" in run_nodemill("apply", "prod", "--group=web.az2", *arguments(wide)).err
    assert len(deploy("helm4", wide).machine_sets) == 1
    release.namespace.wait_until(lambda: sorted(placed().values()) == ["az1", "az1", "az2", "az3"], "it is spread")
    kept = before.keys() & placed().keys()
    assert plan["totals"] == {"create": 4 - len(kept), "replace": 0, "delete": 4 - len(kept)}
    assert [placed()[uid] for uid in kept] == ["az1", "az1"]
