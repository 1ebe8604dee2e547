"""Images in a pool. One that we upload is flagged as unfinished until it is whole; any other is taken as it is."""

import os
from collections.abc import Iterator

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import lookup
from nodemill.drivers.libvirt.names import unfinished_flag, volume_name
from nodemill.drivers.libvirt.storage import GIB, Backing, Pool
from nodemill.rollout.machine import Owner
from nodemill.rollout.target import Desired


def problems(pool: Pool, owner: Owner, desired: Desired) -> Iterator[str]:
    image = desired.spec["image"]["name"]
    local_file = lookup(pool.host.settings, ("images", image))
    if problem := _unfinished_by_another(pool, owner, image):
        yield problem
    elif (capacity := pool.capacity(image)) is not None and not pool.has(unfinished_flag(_upload_name(owner, image))):
        if (size := desired.spec["devices"]["disks"][0].get("sizeGiB")) and size * GIB < capacity:
            yield f"the image {image} is larger than the root disk of {size} GiB; raise machineRootVolume.diskSize"
    elif not local_file:
        whole = "" if capacity is None else "whole "
        yield f"the pool has no {whole}image {image}; refresh the pool, or name a file under drivers.libvirt.images"
    elif not os.path.isfile(local_file):
        yield f"the pool has no image {image}, and there is no file {local_file} to upload"


def base_image(pool: Pool, owner: Owner, image: str) -> Backing:
    """The image in the pool, uploaded first if it is missing or we have left it unfinished."""
    upload, local_file = _upload_name(owner, image), lookup(pool.host.settings, ("images", image))
    flag = unfinished_flag(upload)
    if not pool.has(image):
        pool.refresh()  # someone may have copied it into the folder
    is_there = pool.has(image)  # before the flags, as a copy sets its flag first
    if problem := _unfinished_by_another(pool, owner, image):
        raise TransientError(f"{pool.host.label}: {problem}")
    if pool.has(flag):
        if is_there and (user := next((name for name in pool.names() if _is_built_on(pool, name, image)), None)):
            fix = f"if the image is whole, delete the volume {flag}"
            raise BackendError(f"the upload of {image} did not finish, but {user} is built on it; {fix}")
        pool.delete(image)
        pool.delete(flag)
        is_there = False
    pool.delete(upload)
    if not is_there and local_file:
        try:
            with open(local_file, "rb") as file:
                pool.upload(upload, file, os.fstat(file.fileno()).st_size)
        except OSError as error:
            raise BackendError(f"cannot read {local_file}: {error.strerror}") from None
        pool.refresh()  # which finds out its format
        if not pool.has(image):  # or someone else has brought it meanwhile
            _give_its_name(pool, upload, image)
        pool.delete(upload)
        return base_image(pool, owner, image)
    return pool.as_backing(image)


def _give_its_name(pool: Pool, upload: str, image: str) -> None:
    """By a copy, as libvirt cannot rename a volume."""
    pool.set_flag(unfinished_flag(upload))
    try:
        pool.copy(upload, image)
    except libvirt.libvirtError as error:
        # Another release was faster. Our flag must not say that its image is unfinished.
        if error.get_error_code() != libvirt.VIR_ERR_STORAGE_VOL_EXIST:
            raise
    pool.delete(unfinished_flag(upload))


def _upload_name(owner: Owner, image: str) -> str:
    return volume_name(owner, "upload", image)


def _is_built_on(pool: Pool, name: str, image: str) -> bool:
    return os.path.basename(pool.backing_file(name)) == image


def _unfinished_by_another(pool: Pool, owner: Owner, image: str) -> str:
    """Only the release that set a flag knows, by its lock, that the copy is no longer under way."""
    for name in (name for name in pool.names() if "_upload_" in name):
        other = Owner(*name.split("_")[:2])
        if other != owner and name == unfinished_flag(_upload_name(other, image)) and pool.has(name):
            fix = f"wait for it or apply it again, or delete the volumes {image} and {name}"
            return f"the release {'/'.join(other)} has not finished uploading the image {image}; {fix}"
    return ""
