"""Naming a machine, listing machines for other tools, and telling a rollout's progress."""

import json
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from nodemill.applying.inventory import ansible_inventory, ssh_config, why_left_out
from nodemill.applying.machines.facts import changed_facts, facts_of
from nodemill.applying.model import MachineStatus
from nodemill.applying.naming import find_machine
from nodemill.cli import progress
from nodemill.common.errors import InputError
from nodemill.objects.writer import to_yaml
from nodemill.rollout.events import Event
from tests.support.engines import run_program


def machine(slot, digits, address, **more):
    fields = {"address": address, "addresses": (address,), "id": f"id-{slot}-{digits}", "current": True} | more
    return MachineStatus("my-lab", "w", slot, f"lab-w-{slot}-{digits}", "libvirt", "ready", **fields)


OLD, NEW = machine(1, "0000aaaa", "192.0.2.1", current=False), machine(1, "0000bbbb", "192.0.2.2")
OTHER = machine(10, "0000cccc", "2001:db8::a", host="{{ lookup('env', 'HOME') }}")


@pytest.mark.parametrize("given", ["lab-w-10-0000cccc", "lab-w-10", "w-10", "2001:DB8::A", "id-10-0000cccc"])
def test_the_ways_to_name_a_machine(given):
    assert find_machine([OLD, NEW, OTHER], given) is OTHER


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("lab-w-1", "may be lab-w-1-0000aaaa or lab-w-1-0000bbbb"),
        ("lab-w", "has no machine"),
        ("w-10", "has no machine"),
    ],
)
def test_a_name_has_to_mean_one_machine_that_exists(given, message):
    with pytest.raises(InputError, match=message):
        find_machine([OLD, NEW, replace(OTHER, state="missing")], given)


def test_ansible_reads_the_inventory_without_a_warning(tmp_path):
    (path := tmp_path / "hosts.yaml").write_text(to_yaml(ansible_inventory([NEW, OTHER], "debian")))
    result = run_program(Path(sys.executable).with_name("ansible-inventory"), "-i", path, "--list")
    listed = json.loads(result.out)
    assert ("[WARNING]" in result.err, listed["my_lab"]["children"]) == (False, ["my_lab_w"])
    assert listed["_meta"]["hostvars"][OTHER.name] == {
        "ansible_host": "2001:db8::a",
        "ansible_user": "debian",
        "nodemill_group": "w",
        "nodemill_slot": 10,
        "nodemill_state": "ready",
        "nodemill_current": True,
        "nodemill_held": False,
    }


@pytest.mark.server  # for Debian's packages
def test_ssh_reads_the_config_and_a_short_name_means_the_current_machine(tmp_path):
    (path := tmp_path / "config").write_text("\n".join(ssh_config([OLD, NEW], "debian")))
    for name, meant in (("lab-w-1", NEW), (OLD.name, OLD)):
        options = run_program("ssh", "-G", "-F", path, name).out.splitlines()
        assert {f"hostname {meant.address}", f"hostkeyalias {meant.name}", "user debian"} <= set(options)


@pytest.mark.parametrize(
    "fields",
    [{"name": "a\n  ProxyCommand x"}, {"name": "{{ a }}"}, {"name": "*"}, {"address": ""}, {"state": "missing"}],
)
def test_what_is_left_out_of_an_inventory(fields):
    assert (why_left_out(NEW), bool(why_left_out(replace(NEW, **fields)))) == ("", True)


def test_a_long_value_is_told_by_its_parts_and_never_as_a_hash():
    def changes(before, after, is_first_release=False):
        was, now = (json.loads(facts_of(side)) for side in (before, after))
        return list(changed_facts({key: was[key] for key in before} if is_first_release else was, now))

    one, two = (
        {"machineSpec": {"securityGroups": [{"name": name} for name in names], "tags": ["a" * 60]}}
        for names in ("a", "ab")
    )
    assert changes(one, two) == [(("machineSpec", "securityGroups"), [{"name": "a"}], [{"name": "a"}, {"name": "b"}])]
    assert changes(one, two, is_first_release=True) == [(("machineSpec",), "…", "…")]
    assert changes(one, one, is_first_release=True) == []
    scripts = [{"kubeadmConfigSpec": {"preKubeadmCommands": [text], "verbosity": 1}} for text in ("login hunter2", "b")]
    assert changes(*scripts) == [(("kubeadmConfigSpec", "preKubeadmCommands"), "…", "…")]
    assert "hunter2" not in facts_of(scripts[0])


def test_a_quiet_rollout_says_now_and_then_what_it_waits_for(monkeypatch):
    lines, has_spoken = [], threading.Event()

    def write(text, **_):
        lines.append(text)
        if "still under way" in text:
            has_spoken.set()

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "print", write, raising=False)
    with progress.progress() as show:
        show(Event("a", "ready", True))
        show(Event("b", "joining", position="2 of 3"))
        assert has_spoken.wait(60)
    assert lines[2].endswith("still under way: b: joining (2 of 3)\n")
