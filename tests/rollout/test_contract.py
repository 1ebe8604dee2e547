"""What every driver has to do, on real libvirt with booting guests and on real OpenStack services."""

import itertools
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.engines import run_program

pytestmark = pytest.mark.server

SPY = Path(__file__).with_name("spy.py")
NOTHING = {"machines": [], "volumes": [], "addresses": [], "locks": []}
DATA_DISK = {"additionalBlockDevices": {"data": {"size": 1}}}


def names(site):
    return [machine["name"] for machine in site.machines()]


def calls_of(site, *arguments, **environment):
    Path("calls").write_text("")
    result = run_program(sys.executable, SPY, "calls", "-", *site.arguments(*arguments), env=os.environ | environment)
    assert result.status == 0, result.err
    return Path("calls").read_text().splitlines()


def test_a_groups_whole_life(site):
    site.write(**DATA_DISK)
    assert site.run("apply").status == 2  # no terminal, and no --yes
    assert (site.run("apply", "--dry-run").status, site.resources()) == (0, NOTHING)
    assert site.apply() == (2, 0, 0)
    first = site.resources()
    assert [address for address, _ in first["addresses"]] == [site.address(10), site.address(11)]

    site.write(**DATA_DISK, nodeDrainTimeout="1h", rolloutStrategy={"rollingUpdate": {"maxUnavailable": "50%"}})
    assert all(call.startswith("read") for call in calls_of(site, "apply", "--yes"))

    site.write(**DATA_DISK, machineCount=3)
    assert site.apply() == (1, 0, 0)
    site.write(**DATA_DISK)
    assert (site.apply(), site.resources()) == ((0, 0, 1), first)

    site.write(**DATA_DISK, rebuild="1")
    plan = site.run("plan", "--live").out
    assert (
        "replaces 2 machines, one at a time\n    because rebuild is set to 1 (nodeGroups.web.rebuild at values.yaml:"
        in plan
    )
    assert "destroys the data disks of each machine that goes: data" in plan
    assert site.apply() == (0, 2, 0)
    second = site.resources()
    assert second["addresses"] == first["addresses"]
    assert set(second["machines"]).isdisjoint(first["machines"])

    broken, timeout, why = site.never_ready
    site.write(**DATA_DISK, **broken)
    for _ in range(2):
        result = site.run("apply", "--yes", "--timeout", timeout)
        assert (result.status, why in result.err) == (3, True), result.err
        assert len(set(names(site)) & set(second["machines"])) == 1
    site.write(**DATA_DISK, rebuild="1")
    assert (site.apply(), site.resources()) == ((0, 1, 0), second)

    site.destroy()
    assert site.resources() == NOTHING


def test_surging_pausing_and_pruning(site):
    surging = {
        "machineCount": 1,
        "staticIPs": [],
        "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}},
    }
    site.write(**surging)
    site.apply()
    (old,) = names(site)

    site.write(**surging, rebuild="1", paused=True)
    assert "paused" in site.run("apply", "--yes").out
    assert names(site) == [old]
    site.write(**surging, rebuild="1")
    events = site.run("apply", "--yes").err
    assert events.index(": ready at") < events.index(f"{old}: deleting")

    site.write(enabled=False)
    report = site.run("apply", "--yes").out
    assert "leaves the group running, with 1 machine" in report
    assert f"A prune deletes {names(site)[0]}" in report
    assert len(site.resources()["machines"]) == 1
    assert (site.apply("--prune"), site.resources()) == ((0, 0, 1), NOTHING)


def test_a_stopped_machine_and_a_retained_disk(site):
    site.write(machineCount=1, **DATA_DISK)
    site.apply()
    (name,), before = names(site), site.resources()
    site.stop(name)
    assert (site.machines()[0]["state"], site.resources()) == ("stopped", before)
    assert (site.apply(), site.resources()) == ((0, 0, 0), before)

    retaining = {"machineCount": 1, "additionalBlockDevices": {"data": {"size": 2, "retain": True}}}
    site.write(**retaining)
    assert "destroys" not in site.run("plan", "--live").out
    site.apply()
    (disk,) = site.volume_ids("data")
    result = site.run("replace", names(site)[0], "--yes")
    assert (result.status, "0 created, 1 replaced" in result.out, site.volume_ids("data")) == (0, True, {disk})

    site.write(**retaining | {"machineCount": 2})
    assert "has other machines to create or delete" in site.run("replace", names(site)[0], "--yes").err
    site.write(machineCount=1, rolloutStrategy={"type": "OnDelete"})
    site.stop(names(site)[0])
    assert (site.run("apply", "--yes", "--delete-retained").status, site.volume_ids("data")) == (0, {disk})

    assert "--delete-retained removes them" in site.run("destroy", "--yes").out
    assert (site.resources()["machines"], site.volume_ids("data")) == ([], {disk})
    site.destroy()
    assert site.resources() == NOTHING


def test_checks_come_before_the_first_change(site):
    site.write(machineCount=1)
    site.apply()
    site.take_address(site.address(11))
    before = site.resources()
    for keys, status, message in (
        ({"machineImage": "tpyo"}, 3, "tpyo"),
        ({"staticIPs": ["192.0.2.1"]}, 3, "192.0.2.1 is outside the network"),
        ({"staticIPs": [site.address(1)]}, 3, "is the gateway"),
        ({"machineCount": 2, "rebuild": "1"}, 3, f"{site.address(11)} is taken"),
        ({"machineCount": 2, "staticIPs": [site.address(12), site.address(10)]}, 1, "from slot 0 of"),
    ):
        site.write(**{"machineCount": 1, **keys})
        result = site.run("apply", "--yes")
        assert (result.status, message in result.out + result.err, site.resources()) == (status, True, before), (
            result.err
        )


def test_a_look_alike_is_never_touched(site):
    site.write(machineCount=1)
    (name,) = names(site)
    site.add_look_alike(name)
    assert site.machines()[0]["state"] == "missing"
    result = site.run("apply", "--yes")
    assert result.status == 0 or "exists and is not this release's" in result.err  # OpenStack allows one name twice
    site.destroy()
    assert site.resources() == {**NOTHING, "machines": [name]}


def test_a_second_apply_is_turned_away_and_ctrl_c_stops_cleanly(site):
    site.write(machineCount=3)
    interruptible = ["env", "--default-signal=INT"]  # tests run as a background job inherit it ignored
    command = [*interruptible, sys.executable, "-m", "nodemill", *site.arguments("apply", "--yes")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as first:
        assert "creating" in first.stderr.readline()
        first.send_signal(signal.SIGSTOP)
        second = site.run("apply", "--yes")
        first.send_signal(signal.SIGCONT)
        first.send_signal(signal.SIGINT)
        assert (first.wait(), "Traceback" in first.stderr.read()) == (130, False)
    assert (second.status, "another nodemill is changing this release" in second.err) == (3, True)
    assert re.search(rf"process {first.pid}, since 20\S+Z", second.err), second.err
    assert site.resources()["locks"] == []
    site.apply()
    assert len(site.resources()["machines"]) == 3


def test_killed_after_each_kind_of_write_a_rerun_converges(site):
    site.write(machineCount=1, **DATA_DISK)
    site.apply()
    kinds = []
    for generation in itertools.count():
        site.write(machineCount=1, rebuild=str(generation), **DATA_DISK)
        Path("kinds").write_text("\n".join(kinds))
        Path("calls").write_text("")
        killed = run_program(sys.executable, SPY, "calls", "kinds", *site.arguments("apply", "--yes"))
        if killed.status == 0:
            break
        assert killed.status == -signal.SIGKILL, killed.err
        calls = Path("calls").read_text().splitlines()
        kinds.append(next(call for call in calls if call not in kinds and not call.startswith("read")))

        result = site.run("apply", "--yes")
        assert result.status == 0, (kinds[-1], result.err)
        (machine,) = site.machines()
        assert (machine["current"], machine["state"]) == (True, "ready")
        counts = {kind: len(found) for kind, found in site.resources().items()}
        expected = {"machines": 1, "volumes": site.volumes_each(data_disks=1), "addresses": 1, "locks": 0}
        assert counts == expected, kinds[-1]
    assert len(kinds) >= 8, kinds
