"""Changes of the Kubernetes version that the server accepts, and that then go wrong."""

from collections.abc import Iterator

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
    image = _image_id(after) if before.version != after.version and _uses_kubeadm(after) else None
    if image and image == _image_id(before):
        yield f"it moves to {after.version} on the same image, {image}, which decides the kubelet's real version"


def skew(workers: Pool, control_plane: Pool | None) -> Iterator[str]:
    """Why Cluster API's preflight checks will let these workers have no new machine."""
    if control_plane is None or workers.is_control_plane or workers.reference.kind != kinds.MACHINE_DEPLOYMENT:
        return
    ahead = minors_between(control_plane.version, workers.version)
    if ahead > 0 or ahead < (0 if _uses_kubeadm(workers) else -3):
        yield (
            f"Cluster API creates no machine of {workers.version} beside a control plane of {control_plane.version}, "
            "though it may delete some first"
        )


def _uses_kubeadm(pool: Pool) -> bool:
    bootstrap = references_in(pool.root).get("bootstrapTemplate", pool.reference)
    return bootstrap.kind in (kinds.KUBEADM_CONFIG_TEMPLATE, kinds.KUBEADM_CONTROL_PLANE)


def _image_id(pool: Pool) -> object:
    machine = lookup(pool.linked("machineTemplate"), TEMPLATE_SPEC)
    return next(filter(None, (lookup(machine, path) for path in _IMAGE_IDS)), None)
