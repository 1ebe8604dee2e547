"""What a person sees and does on the lab's cloud, without nodemill."""

import json
import os
from pathlib import Path

from tools.control_plane import wait_until


def servers(site):
    return list(site.demo.compute.servers(name=f"^{site.release}-"))


def volumes(site):
    return [volume for volume in site.demo.block_storage.volumes() if volume.name.startswith(f"{site.release}-")]


def ids(site):
    return {item.id for item in (*servers(site), *volumes(site))}


def attached(server):
    return [volume["id"] for volume in server.attached_volumes]


def until_status(proxy, path, status):
    def has_come():
        response = proxy.get(path, raise_exc=False)
        return status == ("gone" if response.status_code == 404 else next(iter(response.json().values()))["status"])

    wait_until(has_come, f"{path} is {status}")


def act(connection, server, action, status=None):
    connection.compute.post(f"/servers/{server.id}/action", json=action, raise_exc=True)
    if status:
        until_status(connection.compute, f"/servers/{server.id}", status)


def remove(proxy, path):
    proxy.delete(path, raise_exc=True)
    until_status(proxy, path, "gone")


def set_volume_status(site, volume, status):
    action = {"os-reset_status": {"status": status}}
    site.admin.block_storage.post(f"/volumes/{volume.id}/action", json=action, raise_exc=True)


def launched(site, name, **more):
    image, flavor = site.demo.image.find_image("tiny"), site.demo.compute.find_flavor("small")
    server = site.demo.compute.create_server(name=name, image_id=image.id, flavor_id=flavor.id, networks="none", **more)
    until_status(site.demo.compute, f"/servers/{server.id}", "ACTIVE")
    return server


def restored(site, volume):
    """The ID of a new volume, restored from a backup of this one."""
    storage = site.demo.block_storage
    backup = storage.create_backup(volume_id=volume.id, force=True)
    until_status(storage, f"/backups/{backup.id}", "available")
    until_status(storage, f"/volumes/{volume.id}", "in-use")
    copy = storage.post(f"/backups/{backup.id}/restore", json={"restore": {}}).json()["restore"]["volume_id"]
    until_status(storage, f"/volumes/{copy}", "available")
    assert storage.get_volume(copy).metadata["nodemill:release"] == site.release
    return copy


def use_clouds_yaml(monkeypatch, change):
    """From now on nodemill reads a copy of the lab's file, whose entry `change` has edited."""
    clouds = json.loads(Path(os.environ["OS_CLIENT_CONFIG_FILE"]).read_text())
    change(clouds["clouds"]["demo"])
    Path("clouds.yaml").write_text(json.dumps(clouds))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "clouds.yaml")
