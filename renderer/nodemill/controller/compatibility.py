"""Whether a cluster's CRDs have every field that this nodemill knows. Helm never upgrades them."""

from collections.abc import Iterator
from http import HTTPStatus

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects.crds import crd_of
from nodemill.objects.kinds import Kind
from nodemill.rollout.clock import Clock

_PUBLISHING_SECONDS = 5  # the schema of a CRD that has just changed takes a moment to show
_FIELDS_SHOWN = 3


def require_current_crds(client: Client, kinds: list[Kind]) -> None:
    """The kinds are of one API group."""
    if not Clock().wait_for(lambda: not _missing_fields(client, kinds), _PUBLISHING_SECONDS):
        lacking = ", ".join(_missing_fields(client, kinds)[:_FIELDS_SHOWN])
        fix = "run nodemill crds | kubectl apply --server-side --force-conflicts -f -"
        raise BackendError(f"the cluster's CRDs are missing or outdated, as they lack {lacking}; {fix}")


def _missing_fields(client: Client, kinds: list[Kind]) -> list[str]:
    """From the published schema, which needs no right to read CRDs."""
    spec = crd_of(kinds[0])["spec"]
    try:
        published = client.transport.request("GET", f"/openapi/v3/apis/{spec['group']}/{spec['versions'][0]['name']}")
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        return [kind.name for kind in kinds]
    schemas = published["components"]["schemas"].values()
    served = {lookup(schema, ("x-kubernetes-group-version-kind", 0, "kind")): schema for schema in schemas}
    ours = {kind.name: crd_of(kind)["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for kind in kinds}
    return [field for kind, schema in ours.items() for field in _lacking(schema, served.get(kind), kind)]


def _lacking(ours: Map, theirs: Map | None, path: str) -> Iterator[str]:
    if theirs is None:
        yield path
        return
    for name, schema in ours.get("properties", {}).items():
        yield from _lacking(schema, lookup(theirs, ("properties", name)), f"{path}.{name}")
    if "items" in ours:
        yield from _lacking(ours["items"], theirs.get("items"), f"{path}[]")
