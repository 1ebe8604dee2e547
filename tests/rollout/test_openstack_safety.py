"""Bad days on real OpenStack services: nothing that may hold data goes on a guess."""

import contextlib
import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from nodemill.common import moments
from nodemill.common.errors import BackendError
from nodemill.drivers.openstack import lease
from nodemill.drivers.openstack.driver import OpenStackDriver
from nodemill.drivers.openstack.writer import Writer
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import Owner, RetainedDisk
from tests.labs.openstack.actions import (
    act,
    attached,
    ids,
    launched,
    remove,
    restored,
    servers,
    set_volume_status,
    until_status,
    use_clouds_yaml,
    volumes,
)
from tests.labs.openstack.switches import soft_delete
from tests.support.markers import MARKER, assert_no_marker
from tools.control_plane import wait_until

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("openstack"),
    pytest.mark.parametrize("site", ["openstack"], indirect=True),
]

DATA = {"machineCount": 1, "additionalBlockDevices": {"data": {"size": 1}}}
RETAINED = {"machineCount": 1, "additionalBlockDevices": {"data": {"size": 1, "retain": True}}}


def applied(site, *flags, **keys):
    """Cheaper than `site.apply`, which also plans and asks for the status."""
    site.write(**keys)
    result = site.run("apply", "--yes", *flags)
    assert result.status == 0, result.out + result.err
    return result


def refused(site, message, *command):
    """Runs a command that has to fail with the message, and to leave every server and volume as it was."""
    before = ids(site)
    result = site.run(*(command or ["apply"]), "--yes")
    assert (result.status in (1, 3), message in result.out + result.err) == (True, True), result.out + result.err
    assert ids(site) == before
    return result.out + result.err


def planned_deletions(site):
    (group,) = json.loads(site.run("plan", "--live", "--format", "json").out)["groups"]
    return [(item["name"], item["disks"]) for item in group["deletions"]]


def driver_of(site):
    return contextlib.closing(OpenStackDriver(Owner("default", site.release), {"cloud": "demo"}, Clock()))


def test_marks_hold_the_id_and_the_custody_and_wait_for_a_locked_server(site):
    applied(site, **DATA)
    (server,), (volume,), compute = servers(site), volumes(site), site.demo.compute
    for item in (server, volume):
        assert (item.metadata["nodemill:id"], item.metadata["nodemill:manager"]) == (item.id, "apply")

    compute.set_server_metadata(server.id, **{"nodemill:manager": "controller/1234"})
    refused(site, "is run by a controller")
    applied(site, "--take-over", **DATA)
    assert servers(site)[0].metadata["nodemill:manager"] == "apply"

    # As the first release left them.
    compute.delete_server_metadata(server.id, ["nodemill:id", "nodemill:manager"])
    site.demo.block_storage.delete_volume_metadata(volume.id, ["nodemill:id", "nodemill:manager"])
    act(site.demo, server, {"lock": None})
    assert "No changes" in applied(site, **DATA).out
    act(site.demo, server, {"unlock": None})
    applied(site, **DATA)
    assert {item.metadata["nodemill:id"] for item in (*servers(site), *volumes(site))} == {server.id, volume.id}


def test_a_copy_of_a_server_is_never_taken_for_the_original(site):
    applied(site, machineCount=1)
    (server,), compute = servers(site), site.demo.compute
    copy = launched(site, server.name, metadata=server.metadata, tags=server.tags)
    assert "No changes" in applied(site, machineCount=1).out

    for item in (server, copy):
        compute.delete_server_metadata(item.id, ["nodemill:id"])
    refused(site, "each claim to be this machine")
    refused(site, "each claim to be this machine", "destroy")
    assert not any("nodemill:id" in item.metadata for item in servers(site))
    remove(compute, f"/servers/{server.id}")
    refused(site, "may be a copy", "destroy")

    compute.set_server_metadata(copy.id, **{"nodemill:id": server.id})
    site.destroy()
    assert ids(site) == {copy.id}
    remove(compute, f"/servers/{copy.id}")


def test_a_volume_whose_id_was_never_marked_is_known_to_be_empty(site, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    site.write(**RETAINED)
    with monkeypatch.context() as patched, contextlib.suppress(SystemExit):
        patched.setattr(Writer, "mark_volume", die)
        site.run("apply", "--yes")
    (unfinished,) = volumes(site)
    assert (unfinished.metadata["nodemill:id"], planned_deletions(site)) == ("pending", [])
    applied(site, **RETAINED)
    (volume,) = volumes(site)
    assert attached(servers(site)[0]) == [volume.metadata["nodemill:id"]] != [unfinished.id]


def test_servers_that_ran_and_turn_error_stay(site):
    keys = {**DATA, "machineCount": 3}
    applied(site, **keys)
    for server in servers(site):
        act(site.admin, server, {"os-resetState": {"state": "error"}}, "ERROR")
    assert planned_deletions(site) == []
    refused(site, "but may hold data; repair it on the backend, or run nodemill replace")


def test_a_rescued_resized_or_moved_server_is_left_alone(site):
    applied(site, machineCount=1)
    (server,) = servers(site)
    site.write(machineCount=1, rebuild="1")
    act(site.demo, server, {"rescue": {}}, "RESCUE")
    refused(site, "is left alone while it is being rescued")
    act(site.demo, server, {"unrescue": None}, "ACTIVE")
    act(site.demo, server, {"resize": {"flavorRef": site.demo.compute.find_flavor("large").id}}, "VERIFY_RESIZE")
    refused(site, "is left alone while it is being resized")
    act(site.demo, server, {"confirmResize": None}, "ACTIVE")
    act(site.admin, server, {"migrate": None}, "VERIFY_RESIZE")
    refused(site, "is left alone while it is being resized or moved")
    act(site.demo, server, {"confirmResize": None}, "ACTIVE")
    assert planned_deletions(site) == [(server.name, [])]


def test_a_volume_restored_from_a_backup_is_left_alone(site):
    storage = site.demo.block_storage
    disks = {"machineCount": 1, "additionalBlockDevices": {"data": {"size": 1}, "kept": {"size": 1, "retain": True}}}
    applied(site, **disks)
    data, kept = sorted(volumes(site), key=lambda volume: volume.metadata["nodemill:disk"])
    storage.delete_volume_metadata(data.id, ["nodemill:id"])  # as in a backup from before the upgrade
    copies = {restored(site, data), restored(site, kept)}
    applied(site, **disks, rebuild="1")
    assert (kept.id in attached(servers(site)[0]), copies & set(attached(servers(site)[0]))) == (True, set())
    site.destroy()
    assert ids(site) == copies
    for copy in copies:
        remove(storage, f"/volumes/{copy}")


def test_a_restored_volume_that_the_first_release_attached_stays_the_retained_disk(site):
    applied(site, **RETAINED)
    (server,), (volume,), compute, storage = servers(site), volumes(site), site.demo.compute, site.demo.block_storage
    storage.delete_volume_metadata(volume.id, ["nodemill:id"])
    copy = restored(site, volume)
    compute.create_volume_attachment(server.id, volume=copy)
    until_status(storage, f"/volumes/{copy}", "in-use")
    site.write(**RETAINED, rebuild="1")
    assert planned_deletions(site) == [(server.name, [])]  # beside its original, it is only a copy

    compute.delete_volume_attachment(server.id, volume.id)
    until_status(storage, f"/volumes/{volume.id}", "available")
    refused(site, "each claim to be the disk data")
    remove(storage, f"/volumes/{volume.id}")
    applied(site, **RETAINED, rebuild="1")
    assert attached(servers(site)[0]) == [copy]


def test_two_volumes_without_an_id_for_one_disk_are_a_doubt(site):
    applied(site, **RETAINED)
    (volume,), storage = volumes(site), site.demo.block_storage
    storage.delete_volume_metadata(volume.id, ["nodemill:id"])
    twin = storage.create_volume(name=volume.name, size=1, metadata=volumes(site)[0].metadata)
    until_status(storage, f"/volumes/{twin.id}", "available")
    site.write(**RETAINED, rebuild="1")
    refused(site, "each claim to be the disk data")
    refused(site, "each claim to be the disk data", "destroy", "--delete-retained")
    remove(storage, f"/volumes/{twin.id}")


def test_the_disks_of_a_server_deleted_by_hand_are_named_or_retained(site):
    applied(site, **DATA)
    (server,), (volume,) = servers(site), volumes(site)
    remove(site.demo.compute, f"/servers/{server.id}")
    assert planned_deletions(site) == [(server.name, ["data"])]
    site.write(**RETAINED)
    assert planned_deletions(site) == [(server.name, [])]
    applied(site, **RETAINED)
    assert attached(servers(site)[0]) == [item.id for item in volumes(site)] == [volume.id]


def test_cinder_is_found_on_the_internal_interface_and_never_taken_for_empty(site, monkeypatch):
    applied(site, **RETAINED)
    (volume,), identity = volumes(site), site.admin.identity
    (public,) = identity.endpoints(service_id=identity.find_service("cinder").id, interface="public")
    identity.update_endpoint(public, is_enabled=False)
    try:
        site.write(**RETAINED, rebuild="1")
        refused(site, "endpoint for block-storage")
        with monkeypatch.context() as patched:
            use_clouds_yaml(patched, lambda entry: entry.update(interface="internal"))
            applied(site, **RETAINED, rebuild="1")
            assert attached(servers(site)[0]) == [volume.id]
            applied(site, machineCount=0)
        site.write(**RETAINED)
        refused(site, "endpoint for block-storage")
        applied(site, machineCount=1)  # a machine without volumes needs no Cinder
    finally:
        identity.update_endpoint(public, is_enabled=True)


def test_a_retained_disk_that_is_broken_elsewhere_or_gone_stops_its_slot(site):
    applied(site, **RETAINED)
    (server,), (volume,), compute, storage = servers(site), volumes(site), site.demo.compute, site.demo.block_storage
    site.write(**RETAINED, rebuild="1")
    set_volume_status(site, volume, "error")
    assert "has the status error" in refused(site, "its retained disk data cannot be found")
    set_volume_status(site, volume, "in-use")

    remove(compute, f"/servers/{server.id}")
    other = launched(site, "other")
    compute.create_volume_attachment(other.id, volume=volume.id)
    until_status(storage, f"/volumes/{volume.id}", "in-use")
    refused(site, f"is attached to the server {other.id}")
    refused(site, f"is attached to the server {other.id}", "replace", server.name)

    remove(compute, f"/servers/{other.id}")
    remove(storage, f"/volumes/{volume.id}")
    refused(site, "its retained disk data cannot be found")
    result = site.run("replace", server.name, "--yes")
    assert (result.status, len(attached(servers(site)[0]))) == (0, 1), result.err


def test_what_would_stop_a_deletion_is_refused_before_any_change(site):
    keys = {"additionalBlockDevices": {"data": {"size": 1}, "kept": {"size": 1, "retain": True}}}
    applied(site, **keys)
    storage, last = site.demo.block_storage, max(servers(site), key=lambda server: server.name)
    data, kept = sorted(map(storage.get_volume, attached(last)), key=lambda volume: volume.metadata["nodemill:disk"])

    @contextlib.contextmanager
    def snapshot_of(volume):
        snapshot = storage.create_snapshot(volume_id=volume.id, force=True)
        until_status(storage, f"/snapshots/{snapshot.id}", "available")
        yield
        remove(storage, f"/snapshots/{snapshot.id}")

    site.write(**keys, rebuild="1")
    with snapshot_of(data):
        refused(site, f"({data.id}) has a snapshot")
    with snapshot_of(kept):
        assert site.run("apply", "--dry-run").status == 0
        refused(site, f"({kept.id}) has a snapshot", "destroy", "--delete-retained")

    act(site.demo, last, {"lock": None})
    assert f"Leaves {last.name} as it is, because it is held" in site.run("plan", "--live").out
    refused(site, "is held (Nova has it locked); unlock it first", "replace", last.name)
    assert "unlock it first" in site.run("unhold", last.name).err
    act(site.demo, last, {"unlock": None})

    attachment = {"volumeAttachment": {"volumeId": kept.id, "delete_on_termination": True}}
    path = f"/servers/{last.id}/os-volume_attachments/{kept.id}"
    site.demo.compute.put(path, json=attachment, microversion="2.85", raise_exc=True)
    refused(site, f"Nova would delete the volume {kept.id} with it")
    attachment["volumeAttachment"]["delete_on_termination"] = False
    site.demo.compute.put(path, json=attachment, microversion="2.85", raise_exc=True)


def test_a_retained_disk_neither_shrinks_nor_changes_its_type(site):
    def keys(**disk):
        return {"machineCount": 1, "additionalBlockDevices": {"data": {"size": 2, "retain": True, **disk}}}

    fast = site.admin.block_storage.create_type(name=f"{site.release}-fast")
    applied(site, **keys(retain=False))
    (volume,) = volumes(site)
    site.write(**keys(size=1))
    refused(site, "it has 2 GiB, and a volume cannot shrink")
    applied(site, **keys())
    site.write(**keys(volumeType=fast.id))
    refused(site, f"it has the type __DEFAULT__, not {fast.id}")

    site.demo.block_storage.retype_volume(volume.id, fast.id)
    until_status(site.demo.block_storage, f"/volumes/{volume.id}", "in-use")
    result = site.run("apply", "--dry-run")
    assert result.status == 0, result.err


def test_a_cloud_with_soft_delete(site):
    applied(site, **RETAINED)
    (first,), (volume,), compute = servers(site), volumes(site), site.demo.compute
    with soft_delete():
        applied(site, **RETAINED, rebuild="1")
        (second,) = servers(site)
        compute.delete_server(second.id)
        until_status(compute, f"/servers/{second.id}", "SOFT_DELETED")
        assert planned_deletions(site) == [(second.name, [])]
        applied(site, **RETAINED, rebuild="1")
    for server in (first, second):
        assert compute.get(f"/servers/{server.id}", raise_exc=False).status_code == 404
    assert attached(servers(site)[0]) == [volume.id]


def test_a_hidden_community_image_is_found_by_its_id(site):
    glance = site.admin.image
    fields = {"disk_format": "raw", "container_format": "bare", "visibility": "community", "os_hidden": True}
    image = glance.post("/images", json=fields).json()["id"]
    site.write(machineCount=1, machineImageId=image)
    refused(site, f"no active image with id {image}")
    glance.put(f"/images/{image}/file", data=b"image", headers={"Content-Type": "application/octet-stream"})
    applied(site, machineCount=1, machineImageId=image)
    assert servers(site)[0].image.id == image


def test_an_anti_affinity_group_is_filled_one_server_at_a_time(site, monkeypatch):
    """The race is lost only half the time, so this also looks at what the scheduler is given."""
    group = site.demo.compute.create_server_group(name=site.release, policies=["anti-affinity"])
    write, earlier = Writer.write, []

    def watched(writer, service, method, path, body=None):
        if path == "/servers":
            earlier.append([server.status for server in servers(site)])
        return write(writer, service, method, path, body)

    monkeypatch.setattr(Writer, "write", watched)
    applied(site, machineCount=3, serverGroupId=group.id)
    assert earlier == [[], ["ACTIVE"], ["ACTIVE", "ACTIVE"]]
    assert len({server.host_id for server in servers(site)}) == 3


def test_rotated_credentials_are_picked_up_unless_they_are_another_projects(site, monkeypatch, caplog):
    def log_in_with(**auth):
        use_clouds_yaml(patched, lambda entry: entry["auth"].update(auth))

    identity = site.admin.identity
    user = identity.create_user(name=site.release, password="first", domain_id="default")
    successor = identity.create_user(name=f"{site.release}-2", password=MARKER, domain_id="default")
    for project in (site.demo.current_project_id, site.admin.current_project_id):
        for member in (user, successor):
            identity.assign_project_role_to_user(project, member, identity.find_role("member"))
    with monkeypatch.context() as patched, driver_of(site) as driver:
        log_in_with(username=user.name, password="first")
        driver.observe({})
        identity.delete_user(user)
        # The services remember a token that they have checked, so have the driver log in as it would on expiry.
        driver._cloud._connection.session.invalidate()
        with pytest.raises(BackendError, match="401"):
            driver.observe({})
        log_in_with(username=successor.name, password=MARKER, project_name="admin")
        with pytest.raises(BackendError, match="now names another project"):
            driver.observe({})
        text = Path("clouds.yaml").read_text()
        Path("clouds.yaml").write_text(text.replace(f'"{MARKER}"', f"*{MARKER}"))
        with pytest.raises(BackendError) as raised:
            driver.observe({})
        assert_no_marker(caplog.text + str(raised.value))
        Path("clouds.yaml").write_text(text)
        log_in_with(project_name="demo")
        assert driver.observe({}).machines == ()


@pytest.mark.parametrize(("mishap", "message"), [("removed", "was removed"), ("sleep", "renewed in time")])
def test_nothing_is_written_once_the_lock_is_lost(site, monkeypatch, mishap, message):
    storage, slept = site.demo.block_storage, []
    volume = storage.create_volume(name=f"{site.release}-disk", size=1)
    disk = RetainedDisk(volume.id, "openstack", "web", 0, "disk")
    monkeypatch.setattr(lease, "_RENEW_SECONDS", 0.1)
    monkeypatch.setattr(moments, "time", SimpleNamespace(monotonic=lambda: 0.0, time=lambda: time.time() + sum(slept)))

    def has_stopped_looking():
        try:
            driver.observe({})
        except BackendError as error:
            return message in str(error)

    with driver_of(site) as driver:
        with driver.lock():
            if mishap == "sleep":
                slept.append(3600)
            else:
                (lock,) = site.demo.network.security_groups(name=Owner("default", site.release).lock_name)
                site.demo.network.delete_security_group(lock)
            wait_until(has_stopped_looking, "the loss is noticed")
            for write in (driver.require_lock, lambda: driver.delete_disk(disk)):
                with pytest.raises(BackendError, match=message):
                    write()
        assert storage.get_volume(volume.id).status == "available"
        with driver.lock():
            driver.delete_disk(disk)
    assert ids(site) == set()
