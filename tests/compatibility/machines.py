"""Machines as a release has left them on each backend: read off a lab once, and put back on one for each test.

To record them, run the tests that use `upgraded` with NODEMILL_TEST_RECORD naming the release's folder.
"""

import json
import os
from xml.etree.ElementTree import fromstring, tostring

import pytest

from tests.compatibility.record import RECORDS, RELEASES
from tests.labs.libvirt import guest_image
from tools.control_plane import wait_until

_RECORDING = os.environ.get("NODEMILL_TEST_RECORD")
_POOL = "%POOL%"

each_release = pytest.mark.parametrize(
    "record", [RECORDS / _RECORDING] if _RECORDING else RELEASES, ids=lambda record: record.name
)


def upgraded(record, backend, site):
    """Gives `site` the machines that the release made for the values that it has written."""
    path = record / f"{backend}.json"
    read, restore = _BACKENDS[backend]
    if _RECORDING:
        site.apply()
        path.write_text(json.dumps(read(site), indent=1) + "\n")
    else:
        restore(site, json.loads(path.read_text()))


def _read_libvirt(site):
    resources = site.resources()
    domains = [site.connection.lookupByName(name).XMLDesc(2) for name in resources["machines"]]
    reservations = fromstring(site.network.XMLDesc()).iterfind("ip/dhcp/host")
    return {
        "domains": [text.replace(str(site.host.pool_path), _POOL) for text in domains],
        "volumes": resources["volumes"],
        "reservations": [tostring(entry, "unicode").strip() for entry in reservations],
    }


def _restore_libvirt(site, stored):
    for name in stored["volumes"]:
        kind = "raw" if name.endswith((".iso", ".log")) else "qcow2"
        image = f"<backingStore><path>{guest_image()}</path><format type='qcow2'/></backingStore>"
        site.pool.createXML(
            f"<volume><name>{name}</name><capacity>{2**20 if kind == 'raw' else 2**30}</capacity><allocation>0</allocation>"
            f"<target><format type='{kind}'/></target>{image if '_root.' in name else ''}</volume>"
        )
    for entry in stored["reservations"]:
        site.network.update(3, 4, -1, entry, 3)
    for text in stored["domains"]:
        site.connection.defineXML(text.replace(_POOL, str(site.host.pool_path))).create()


def _read_openstack(site):
    def machine(server):
        volumes = [site.demo.block_storage.get_volume(volume["id"]) for volume in server.attached_volumes]
        (port,) = site.demo.network.ports(device_id=server.id)
        return {
            "server": {"name": server.name, "metadata": server.metadata, "tags": server.tags},
            "port": {
                "name": port.name,
                "description": port.description,
                "mac_address": port.mac_address,
                "fixed_ips": [{"ip_address": port.fixed_ips[0]["ip_address"]}],
            },
            "volumes": [{"name": volume.name, "size": volume.size, "metadata": volume.metadata} for volume in volumes],
        }

    return [machine(site.server(name)) for name in site.resources()["machines"]]


def _restore_openstack(site, stored):
    cloud = site.demo
    image, flavor = cloud.image.find_image("tiny"), cloud.compute.find_flavor("small")
    for machine in stored:
        port = cloud.network.create_port(network_id=site.network.id, **machine["port"])
        volumes = [cloud.block_storage.create_volume(**volume).id for volume in machine["volumes"]]
        for volume in volumes:
            wait_until(lambda volume=volume: cloud.block_storage.get_volume(volume).status == "available", "it is made")
        cloud.compute.create_server(
            image_id=image.id,
            flavor_id=flavor.id,
            networks=[{"port": port.id}],
            block_device_mapping=[
                {"uuid": image.id, "source_type": "image", "destination_type": "local", "boot_index": 0},
                *({"uuid": volume, "source_type": "volume", "destination_type": "volume"} for volume in volumes),
            ],
            **machine["server"],
        )


def _read_nodes(release):
    return [
        {"metadata": {key: node["metadata"][key] for key in ("name", "labels", "annotations")}}
        for node in release.nodes().values()
    ]


def _restore_nodes(release, stored):
    release.cluster.apply([{"apiVersion": "v1", "kind": "Node", **node} for node in stored])


_BACKENDS = {
    "libvirt": (_read_libvirt, _restore_libvirt),
    "openstack": (_read_openstack, _restore_openstack),
    "kwok": (_read_nodes, _restore_nodes),
}
