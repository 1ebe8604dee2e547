"""Reading groups from a cluster to adopt them, and preparing their objects for a new owner."""

from contextlib import nullcontext
from http import HTTPStatus

from nodemill.applying.cluster.fields import disowned
from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.builders.cluster.autoscaler import is_of_autoscaler
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import Map
from nodemill.groups.model import Fleet
from nodemill.kube.client import MANAGER, Api, Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.kinds import Purpose
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import HELM_RELEASE, KEPT, RELEASE_LABEL, TRACKING, annotations_of, labels_of, release_of
from nodemill.objects.reference import Reference, secrets_in
from nodemill.rendering.objects import objects

_ADOPTED_FROM = "virt.dev/adopted-from"
_ATTEMPTS = 5


def running_objects(client: Client, namespace: str, with_cluster: bool = False) -> list[Manifest]:
    found = [live for kind in kinds.rendered_for(Purpose.CLUSTER_API) for live in client.api(kind, namespace).all()]
    for kind in (*kinds.rendered_for(Purpose.CLUSTER), *([kinds.DEPLOYMENT] if with_cluster else [])):
        with nullcontext() if with_cluster else unless_forbidden():  # or else they only add to what the groups tell
            found += client.all(kind, namespace)
    return found


def take_over(client: Client, fleet: Fleet) -> list[str]:
    """Changes no machine, and can be run again. Gives the names of the Helm releases that had the objects."""
    release, rendered = fleet.release, {Reference.of(item): item for item in objects(fleet)}
    everything = [(client.api_of(item), Reference.of(item)) for item in objects(fleet, with_pinned=True)]
    found = [(api, live) for api, reference in everything if (live := api.get(reference.name))]
    if any(annotations_of(live).get(HELM_RELEASE) == release.name != release_of(live) for _, live in found):
        fix = "swapping that release's chart would delete all else in it, so give nodemill a release of another name"
        raise InputError(Problem(f"the groups are in the Helm release {release.name}; {fix}"))
    if release.has_cluster:
        _keep_secrets(client, fleet)
    for api, live in found:
        ours = rendered.get(Reference.of(live))
        # Helm 3 writes nothing to a custom resource that it installs over, so what we render has to be there already.
        changes = dict(ours or ()) | {"metadata": _marks(fleet, live, ours)}
        api.patch(live["metadata"]["name"], changes, manager=f"{MANAGER}-adopt")
        if ours:
            _release_fields(api, ours)
    return sorted({name for _, live in found if (name := _former_release(live, release.name))})


def _keep_secrets(client: Client, fleet: Fleet) -> None:
    """The old release is about to drop the Secrets that it made for the cluster, and new machines still need them."""
    api = client.api(kinds.SECRET, fleet.release.namespace)
    for name in sorted({name for item in objects(fleet, with_pinned=True) for name in secrets_in(item.get("spec"))}):
        api.patch(name, {"metadata": {"annotations": KEPT}}, manager=f"{MANAGER}-adopt")


def _former_release(live: Manifest, release: str) -> str:
    name = annotations_of(live).get(HELM_RELEASE, release)
    return annotations_of(live).get(_ADOPTED_FROM, "") if name == release else name


def _marks(fleet: Fleet, live: Manifest, ours: Manifest | None) -> Map:
    release = fleet.release
    labels: Map = {label: None for label in labels_of(live) if label.startswith(TRACKING)}
    annotations: Map = {key: None for key in annotations_of(live) if key.startswith(TRACKING)}
    labels |= {RELEASE_LABEL: release.name}
    annotations |= {_ADOPTED_FROM: _former_release(live, release.name)}
    if not is_of_autoscaler(live):  # which is simply made anew, and once kept could not be switched off under Helm
        annotations |= KEPT
    if ours:  # with what Helm asks of an object that it is to install over
        labels |= {**labels_of(ours), "app.kubernetes.io/managed-by": "Helm"}
        annotations |= annotations_of(ours) | {
            HELM_RELEASE: release.name,
            "meta.helm.sh/release-namespace": release.namespace,
        }
    return {"labels": labels, "annotations": annotations}


def _release_fields(api: Api, rendered: Manifest) -> None:
    """Clears the managers of the fields that we render, so that the next apply meets no conflict.

    The annotation of adoption keeps one manager. With none, the server would invent one for all fields.
    """
    name = rendered["metadata"]["name"]
    for attempt in range(1, _ATTEMPTS + 1):
        metadata = (api.get(name) or {"metadata": {}})["metadata"]
        entries = [
            {**entry, "fieldsV1": fields}
            for entry in metadata.get("managedFields", ())
            if (fields := entry["fieldsV1"] if entry["manager"] == MANAGER else _remaining(entry["fieldsV1"], rendered))
        ]
        try:
            api.patch(
                name, {"metadata": {"managedFields": entries, "resourceVersion": metadata.get("resourceVersion")}}
            )
            return
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT or attempt == _ATTEMPTS:
                raise


def _remaining(fields: Map, rendered: Manifest) -> Map:
    """What a manager keeps. It loses the whole spec, as another API version has other field names."""
    remaining = disowned({key: inner for key, inner in fields.items() if key != "f:spec"}, rendered)
    is_scaling = "f:replicas" in fields.get("f:spec", ()) and "replicas" not in rendered.get("spec", ())
    return {**remaining, "f:spec": {"f:replicas": {}}} if is_scaling else remaining
