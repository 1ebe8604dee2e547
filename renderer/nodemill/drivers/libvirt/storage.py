"""Volumes. libvirt has no metadata for them, so their names say whose they are. A stored format."""

import io
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import fromstring

from nodemill.common.errors import BackendError
from nodemill.drivers.libvirt.host import Host, found
from nodemill.drivers.libvirt.xml import xml
from nodemill.rollout.model import Owner, RetainedDisk

GIB = 2**30

_CHUNK_BYTES = 2**18


class Backing(NamedTuple):
    path: str
    format: str
    capacity: int


def volume_name(owner: Owner, machine: str, file: str) -> str:
    # No namespace, release or machine has an underscore in its name.
    return f"{owner.namespace}_{owner.release}_{machine}_{file}"


def retained_name(owner: Owner, group: str, slot: int, disk: str) -> str:
    return volume_name(owner, f"{group}_{slot}", f"{disk}.retained")


def retained_disks(host: Host, owner: Owner) -> Iterator[RetainedDisk]:
    pattern = re.compile(re.escape(f"{owner.namespace}_{owner.release}_") + r"([^_]+)_([0-9]+)_(.+)\.retained")
    pool = found(host.connection.storagePoolLookupByName, host.settings["pool"])
    for name in pool.listVolumes() if pool and pool.isActive() else ():
        if match := pattern.fullmatch(name):
            yield RetainedDisk(name, "libvirt", match[1], int(match[2]), match[3], host.name)


def pool_path(pool: Any) -> str:
    return fromstring(pool.XMLDesc()).findtext("target/path", "")


def volume(pool: Any, name: str) -> Any:
    return found(pool.storageVolLookupByName, name)


def delete_volume(pool: Any, name: str) -> None:
    if existing := volume(pool, name):
        existing.delete()


def create_disk(pool: Any, name: str, capacity: int, backing: Backing | None = None) -> None:
    """A disk that is there already, as a retained one is, keeps its data and may grow."""
    if (existing := volume(pool, name)) is None:
        pool.createXML(xml("volume", name=name, capacity=capacity, format="qcow2", backing=backing))
    elif existing.info()[1] < capacity:
        existing.resize(capacity)


def copy_volume(pool: Any, source: Any, name: str, format_name: str) -> None:
    description = xml("volume", name=name, capacity=source.info()[1], format=format_name, backing=None)
    pool.createXMLFrom(description, source)


def write_volume(host: Host, name: str, content: bytes) -> None:
    _upload(host, name, io.BytesIO(content), len(content))


def base_image(host: Host, owner: Owner, name: str, local_file: str | None) -> Backing:
    """The image in the pool, uploaded first if it is missing. It gets its name only once it is whole."""
    pool, partial = host.pool, volume_name(owner, "upload", name)
    delete_volume(pool, partial)
    if volume(pool, name) is None:
        pool.refresh()  # someone may have copied it into the folder
    if volume(pool, name) is None and local_file:
        try:
            with open(local_file, "rb") as file:
                _upload(host, partial, file, os.fstat(file.fileno()).st_size)
        except OSError as error:
            raise BackendError(f"cannot read {local_file}: {error.strerror}") from None
        pool.refresh()  # which finds out its format
        uploaded = volume(pool, partial)
        copy_volume(pool, uploaded, name, _format(uploaded))
        uploaded.delete()
    image = pool.storageVolLookupByName(name)
    return Backing(image.path(), _format(image), image.info()[1])


def _format(image: Any) -> str:
    element = fromstring(image.XMLDesc()).find("target/format")
    return "raw" if element is None else element.get("type", "raw")


def _upload(host: Host, name: str, source: BinaryIO, size: int) -> None:
    created = host.pool.createXML(xml("volume", name=name, capacity=size, format="raw", backing=None))
    if size:
        stream = host.connection.newStream()
        created.upload(stream, 0, size)
        stream.sendAll(lambda _stream, count, file: file.read(min(count, _CHUNK_BYTES)), source)
        stream.finish()
