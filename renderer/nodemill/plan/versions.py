"""Changes of the Kubernetes version that the server accepts, and that then go wrong."""

from collections.abc import Iterator
from dataclasses import replace

from nodemill.common.trees import lookup
from nodemill.common.versions import minors_between
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.reference import references_in
from nodemill.plan.pools import Pool

_IMAGE_IDS = (("image", "id"), ("imageUUID",), ("ami", "id"))


def leaps(before: Pool, after: Pool) -> Iterator[str]:
    step = minors_between(before.version, after.version)
    if step > 1 or step < 0:
        verb = "skips a minor version" if step > 0 else "goes back to an older minor version"
        yield f"it {verb}, from {before.version} to {after.version}"
    is_baked_in = _uses_kubeadm(after) or after.reference.kind == kinds.VNODE_GROUP
    image = _image_id(after) if before.version and after.version not in (None, before.version) and is_baked_in else None
    if image and image == _image_id(before):
        yield f"it moves to {after.version} on the same image, {image}, which decides the kubelet's real version"


def skew(workers: Pool, control_plane: Pool | None) -> Iterator[str]:
    """Why Cluster API's preflight checks will let these workers have no new machine."""
    if control_plane is None or workers.is_control_plane or workers.reference.kind != kinds.MACHINE_DEPLOYMENT:
        return
    if why := why_no_machine(workers.version, control_plane.version, _uses_kubeadm(workers)):
        yield why


def why_no_machine(workers: str | None, control_plane: str | None, uses_kubeadm: bool = True) -> str | None:
    """kubeadm joins only a control plane of its own minor version. A kubelet may be three behind."""
    if (0 if uses_kubeadm else -3) <= minors_between(control_plane, workers) <= 0:
        return None
    return (
        f"Cluster API creates no machine of {workers} beside a control plane of {control_plane}, "
        "though it may delete some first"
    )


def _uses_kubeadm(pool: Pool) -> bool:
    bootstrap = references_in(pool.root).get("bootstrapTemplate", pool.reference)
    return bootstrap.kind in (kinds.KUBEADM_CONFIG_TEMPLATE, kinds.KUBEADM_CONTROL_PLANE)


def _image_id(pool: Pool) -> object:
    if pool.reference.kind == kinds.VNODE_GROUP:
        return lookup(pool.root, ("spec", "template", "image", "id"))
    machine = lookup(replace(pool, parts=[*pool.parts, *pool.left_out]).linked("machineTemplate"), TEMPLATE_SPEC)
    return next(filter(None, (lookup(machine, path) for path in _IMAGE_IDS)), None)
