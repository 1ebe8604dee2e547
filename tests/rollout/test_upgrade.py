"""Machines and disks that an earlier release made, under today's code."""

import pytest

from tests.compatibility.machines import each_release, upgraded
from tests.labs.openstack import CLOUDS_YAML
from tools.control_plane import wait_until

pytestmark = pytest.mark.server

DISKS = {"additionalBlockDevices": {"data": {"size": 1}, "kept": {"size": 1, "retain": True}}}


@each_release
@pytest.mark.parametrize(
    "backend", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("libvirt", "openstack")]
)
def test_they_are_left_alone_and_can_be_replaced_and_destroyed(record, backend, request, nodemill, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(CLOUDS_YAML))
    site = request.getfixturevalue(f"{backend}_lab")(number=200 + int(record.name[1:]))
    site.write(machineCount=1, **DISKS)
    upgraded(record, backend, site)
    wait_until(lambda: [machine["state"] for machine in site.machines()] == ["ready"], "the machine is up", 180)
    before, data, kept = site.resources(), site.volume_ids("data"), site.volume_ids("kept")

    assert site.apply() == (0, 0, 0)
    after = site.resources()
    added = set(after["volumes"]) - set(before["volumes"])
    assert all(name.endswith(("_marks.json", ".retained@")) for name in added)  # libvirt keeps marks in volumes
    after["volumes"] = [name for name in after["volumes"] if name not in added]
    assert (after, site.volume_ids("data"), len(data), len(kept)) == (before, data, 1, 1)

    site.write(machineCount=1, machineImage="tiny-2", **DISKS)
    assert "image changes from tiny to tiny-2" in site.run("plan", "--live").out
    assert site.apply() == (0, 1, 0)
    assert (site.volume_ids("kept"), site.resources()["addresses"]) == (kept, before["addresses"])

    site.destroy()
    assert not any(site.resources().values())
