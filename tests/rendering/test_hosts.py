"""Which libvirt host each slot is on, and the platform of its machine."""

import random
from collections import Counter

import pytest

from tests.support.engines import BASE, HELMS, RENDERER, one_group
from tests.support.plans import fleet_of, plan_between
from tests.support.samples import EVERY_HOST_KEY

HOSTS = "abcdef"


def values(count=6, hosts="ab", added="", **states):
    offered = {name: {"uri": f"qemu+ssh://{name}/system", "state": states.get(name)} for name in HOSTS}
    group = one_group(driver="libvirt", machineCount=count, hosts=list(hosts), addedHosts=list(added))
    return {"drivers": {"libvirt": {"hosts": offered}}, **group}


def placed(*arguments, **states):
    return "".join(slot.own["host"] for slot in fleet_of(BASE, values(*arguments, **states)).groups[0].slots)


def moves(before, after):
    return [(was, now) for was, now in zip(before, after, strict=True) if was != now]


def test_placements_are_a_stored_format(engine):
    vnodes = engine.render(base=EVERY_HOST_KEY).vnodes()
    assert "".join(item["spec"]["host"] for item in vnodes) == "aadaedddaedd"
    assert {(item["spec"]["firmware"], item["spec"]["chipset"]) for item in vnodes} == {("uefi", "q35")}
    assert (placed(6, "abc"), placed(6, "ab", "c"), placed(6, "abc", b="lost")) == ("abcabc", "abcbac", "aacacc")


@pytest.mark.parametrize("seed", range(30))
def test_only_the_slots_that_have_to_move_do(seed):
    chance = random.Random(seed)
    count, first, known = chance.randrange(1, 40), chance.randint(1, 3), chance.randint(3, 5)
    before = placed(count, HOSTS[:first], HOSTS[first:known])
    after = placed(count, HOSTS[:first], HOSTS[first : known + 1])
    assert {now for _, now in moves(before, after)} <= {HOSTS[known]}
    shares = [Counter(after)[host] for host in HOSTS[: known + 1]]
    assert max(shares) - min(shares) <= 2

    one, other = chance.sample(HOSTS[: known + 1], 2)
    spread = (HOSTS[:first], HOSTS[first : known + 1])
    without_one = placed(count, *spread, **{one: "lost"})
    without_both = placed(count, *spread, **{one: "lost", other: "draining"})
    assert [was for was, _ in moves(after, without_one)] == [one] * after.count(one)
    assert [was for was, _ in moves(without_one, without_both)] == [other] * without_one.count(other)
    assert placed(count + 5, *spread, **{one: "lost", other: "draining"}).startswith(without_both)


@pytest.mark.parametrize("helm", HELMS, ids=lambda helm: helm.name)
def test_the_engines_agree(helm):
    given, chance = values(b="lost", e="draining"), random.Random(0)
    given["nodeGroups"] = {}
    for number in range(20):
        hosts, split = ["a", *chance.sample(HOSTS[1:], chance.randrange(6))], chance.randint(1, 4)
        chance.shuffle(hosts)
        spread = {"hosts": hosts[:split] + hosts[: number % 2], "addedHosts": hosts[split:]}
        given["nodeGroups"][f"g{number}"] = {"driver": "libvirt", "machineCount": number, **spread}
    assert helm.render(given).objects == RENDERER.render(given).objects


@pytest.mark.parametrize(
    ("after", "replaced", "key"),
    [
        (values(added="c"), 2, "nodeGroups.web.addedHosts"),
        (values(hosts="abc"), 4, "nodeGroups.web.hosts"),
        (values(b="draining"), 3, "drivers.libvirt.hosts"),
    ],
)
def test_the_plan_names_what_moves_a_slot(after, replaced, key):
    (group,) = plan_between(fleet_of(BASE, values()), fleet_of(BASE, after)).groups
    assert (group.machines.replace, [cause.key for cause in group.causes]) == (replaced, [key])


@pytest.mark.parametrize(("key", "usual", "other"), [("firmware", "bios", "uefi"), ("chipset", "i440fx", "q35")])
def test_only_another_platform_replaces_machines(engine, key, usual, other):
    assert engine.render(values(), one_group(**{key: usual})).objects == RENDERER.render(values()).objects
    (group,) = plan_between(fleet_of(BASE, values()), fleet_of(BASE, values(), one_group(**{key: other}))).groups
    assert (group.machines.replace, [cause.key for cause in group.causes]) == (6, [f"nodeGroups.web.{key}"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (values(added="x"), "names the host 'x'"),
        (values(added="b"), "has 'b' in addedHosts"),
        (values(added="cc"), "has 'c' in addedHosts"),
        (values(hosts="", added="c"), "has 'c' in addedHosts"),
        (values(a="lost", b="draining"), "only hosts that are draining or lost"),
    ],
)
def test_refusals(engine, given, message):
    assert message in engine.refusal(given)
