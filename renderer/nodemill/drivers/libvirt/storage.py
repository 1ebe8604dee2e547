"""A storage pool and its volumes."""

import io
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import fromstring

import libvirt

from nodemill.common.errors import TransientError
from nodemill.drivers.libvirt.host import Host, found
from nodemill.drivers.libvirt.xml import xml

GIB = 2**30

_CHUNK_BYTES = 2**18


class Backing(NamedTuple):
    path: str
    format: str
    capacity: int


class Pool:
    def __init__(self, host: Host, handle: Any = None) -> None:
        """Without a handle, it is the pool that the host's settings name."""
        self.host = host
        self._handle = handle or host.connection.storagePoolLookupByName(host.settings["pool"])
        self.name: str = self._handle.name()
        self.place = host.settings["uri"], self.name

    def __str__(self) -> str:
        return f"the pool {self.name} of {self.host.label}"

    @cached_property
    def path(self) -> str:
        return fromstring(self._handle.XMLDesc()).findtext("target/path", "")

    def names(self) -> frozenset[str]:
        """As libvirt remembers them. It learns only from a refresh what a person or another host has done."""
        return frozenset(volume.name() for volume in self._handle.listAllVolumes())

    def refresh(self) -> None:
        with self.host.pool_lock:
            try:
                self.host.write(self._handle.refresh)
            except libvirt.libvirtError as error:
                if "asynchronous jobs" not in str(error):
                    raise
                raise TransientError(f"someone else is making a volume in {self}") from None

    def capacity(self, name: str) -> int | None:
        """None if there is no such volume. For this libvirt opens the file, so a deleted one does not count."""
        return found(lambda: self._volume(name).info()[1])

    def has(self, name: str) -> bool:
        return self.capacity(name) is not None

    def has_room_for_copy(self, name: str) -> bool:
        return bool(self._volume(name).info()[2] <= self._handle.info()[3])

    def backing_file(self, name: str) -> str:
        return self._detail(name, "backingStore/path")

    def has_same(self, name: str, other: "Pool") -> bool:
        """Whether both pools show one file, as on shared storage. A guest may write to it between the looks."""
        before, theirs, after = (pool._modified(name) for pool in (self, other, self))
        return self.place == other.place or (bool(before) and before <= theirs <= after)

    def is_open_elsewhere(self, name: str) -> bool:
        """Whether any QEMU has the disk open, even on a host that we cannot see. It then holds a lock on the file."""
        try:
            self._reopen(name)
        except libvirt.libvirtError as error:
            return '"write" lock' in str(error) or '"resize" lock' in str(error)
        return False

    def as_backing(self, name: str) -> Backing:
        volume = self._volume(name)
        return Backing(volume.path(), _format(volume), volume.info()[1])

    def read(self, name: str, limit: int, offset: int = 0) -> bytes:
        chunks: list[bytes] = []
        stream = self.host.connection.newStream()
        self._volume(name).download(stream, offset, limit)
        while chunk := stream.recv(_CHUNK_BYTES):
            chunks.append(chunk)
        stream.finish()
        return b"".join(chunks)

    def create_disk(self, name: str, capacity: int, backing: Backing | None = None) -> None:
        self._create(name, capacity, "qcow2", backing)

    def grow(self, name: str, capacity: int) -> None:
        if (volume := self._volume(name)).info()[1] < capacity:
            self.host.write(volume.resize, capacity)

    def copy(self, source: str, name: str) -> None:
        volume = self._volume(source)
        description = xml("volume", name=name, capacity=volume.info()[1], format=_format(volume), backing=None)
        with self.host.pool_lock:
            self.host.write(self._handle.createXMLFrom, description, volume)
        with suppress(libvirt.libvirtError):
            self._reopen(name)  # which syncs it to the disk, as the copying does not

    def upload(self, name: str, source: BinaryIO, size: int) -> None:
        created = self._create(name, size, "raw")
        if size:
            stream = self.host.connection.newStream()
            self.host.write(created.upload, stream, 0, size)
            stream.sendAll(lambda _stream, count, file: file.read(min(count, _CHUNK_BYTES)), source)
            stream.finish()

    def write(self, name: str, content: bytes) -> None:
        self.upload(name, io.BytesIO(content), len(content))

    def set_flag(self, name: str) -> None:
        with self.host.pool_lock:
            if not self.has(name):
                self.refresh()  # a host that shares the pool may have set or removed it
            if not self.has(name):
                self.write(name, b"")

    def delete(self, name: str) -> None:
        if volume := found(self._volume, name):
            self.host.write(found, volume.delete)

    def _volume(self, name: str) -> Any:
        return self._handle.storageVolLookupByName(name)

    def _create(self, name: str, capacity: int, format_name: str, backing: Backing | None = None) -> Any:
        description = xml("volume", name=name, capacity=capacity, format=format_name, backing=backing)
        with self.host.pool_lock:
            return self.host.write(self._handle.createXML, description)

    def _reopen(self, name: str) -> None:
        """A resize to the same size is the one harmless way to have libvirt open a disk for writing."""
        volume = self._volume(name)
        self.host.write(volume.resize, volume.info()[1])

    def _detail(self, name: str, path: str) -> str:
        description = found(lambda: self._volume(name).XMLDesc())
        return fromstring(description).findtext(path, "") if description else ""

    def _modified(self, name: str) -> tuple[int, ...]:
        """In seconds and nanoseconds."""
        return tuple(int(part) for part in self._detail(name, "target/timestamps/mtime").split(".") if part)


def _format(volume: Any) -> str:
    element = fromstring(volume.XMLDesc()).find("target/format")
    return "raw" if element is None else element.get("type", "raw")
