"""Server-side apply, in stages, after a dry run."""

import time
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from itertools import groupby

from nodemill.applying.cluster.fields import REPLICAS, Change, applied_paths, change_of
from nodemill.applying.cluster.lock import RequireLock
from nodemill.common.errors import BackendError
from nodemill.common.parallel import in_parallel
from nodemill.common.trees import format_key, lookup, nested
from nodemill.kube.client import MANAGER, Api, Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.clusterapi import is_autoscaled, size_bounds
from nodemill.objects.kinds import Stage, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.redaction import scrubbed
from nodemill.rollout.events import Event, Report

POLICY_NOT_READY = "failed to find resource referenced by paramKind"

_SETTLING_SECONDS = 60  # for a new CRD to be served, and for a policy to learn of it
# The controller makes the VNodes that a group lists if they are not there first, and a Cluster names its control plane.
_LAST_OF_THEIR_STAGE = (kinds.VNODE_GROUP, kinds.CLUSTER)


def crd_changes(client: Client, crds: Sequence[Manifest]) -> list[Change]:
    api = client.api(kinds.CRD)
    try:
        return list(filter(None, (change_of(crd, api.get(crd["metadata"]["name"])) for crd in crds)))
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        return []  # they are someone else's to install, and a dry run will tell if that has not happened


def delete_all(client: Client, doomed: Sequence[Manifest], require_lock: RequireLock, report: Report) -> None:
    """Deletes in the reverse order of an apply, so that no object outlives one that it needs."""

    def delete(live: Manifest) -> None:
        api, name = client.api_of(live), live["metadata"]["name"]
        require_lock()
        if kind_of(live) == kinds.VNODE_GROUP:  # or its machines would stay
            api.patch(name, nested(("spec", "deletionProtection"), False))
        api.delete(live)
        report(Event(f"{live['kind']} {name}", "deleted", True))

    for _, members in groupby(sorted(doomed, key=_stage, reverse=True), _stage):
        in_parallel(delete, members)


def _stage(live: Manifest) -> Stage:
    return kind_of(live).stage


class Writer:
    def __init__(self, client: Client, changes: Sequence[Change], force: bool) -> None:
        self._client, self._changes, self._force = client, changes, force
        crds = [change.rendered for change in changes if change.reference.kind == kinds.CRD]
        self._new_kinds = {kinds.find(crd["spec"]["names"]["kind"], crd["spec"]["group"]) for crd in crds}
        # A VNode is checked against the allocations that are stored.
        allocates = any(change.reference.kind == kinds.STATIC_IP_ALLOCATION for change in changes)
        self._checked_late = self._new_kinds | ({kinds.VNODE} if allocates else set())

    def problems(self) -> list[str]:
        """Dry-runs all that the server can judge before anything is written."""
        return self._refusals([change for change in self._changes if change.reference.kind not in self._checked_late])

    def write(self, require_lock: RequireLock, report: Report) -> None:
        in_order = sorted(self._changes, key=lambda change: change.reference.kind.stage)
        for _, members in groupby(in_order, lambda change: change.reference.kind.stage):
            changes = list(members)
            late = [change for change in changes if change.reference.kind in self._checked_late]
            if refusals := self._refusals(late):
                raise BackendError(refusals[0])
            for is_last in (False, True):
                batch = [change for change in changes if (change.reference.kind in _LAST_OF_THEIR_STAGE) == is_last]
                in_parallel(partial(self._write, require_lock=require_lock, report=report), batch)

    def _refusals(self, changes: list[Change]) -> list[str]:
        def refusal(change: Change) -> str | None:
            try:
                self._apply(change, dry_run=True)
            except BackendError as error:
                return str(error)
            return None

        return list(dict.fromkeys(filter(None, in_parallel(refusal, changes))))

    def _write(self, change: Change, require_lock: RequireLock, report: Report) -> None:
        require_lock()
        if change.live and lookup(change.rendered, REPLICAS) is None:
            _hand_over_replicas(self._api(change), change.rendered, change.live)
        self._apply(change, dry_run=False)
        report(Event(str(change.reference), "updated" if change.live else "created", True))

    def _apply(self, change: Change, dry_run: bool) -> None:
        api = self._api(change)
        force = self._force or change.reference.kind == kinds.CRD  # Helm installs our CRDs and never upgrades them
        patch = change.patch
        if patch and not force and (held := change.held_by_others):
            raise _conflict(change, {format_key(path): names[0] for path, names in held.items()})
        deadline = time.monotonic() + _SETTLING_SECONDS
        while True:
            try:
                if patch:  # at once, or a controller would start to roll out half of the change
                    api.patch(change.reference.name, patch, manager=f"{MANAGER}-patch", dry_run=dry_run)
                if not (patch and dry_run):
                    api.apply(change.rendered, force=force, dry_run=dry_run)
                return
            except ApiError as error:
                if not force and (conflicts := _conflicts(error)):
                    if foreign := {key: name for key, name in conflicts.items() if not change.may_take(key, name)}:
                        raise _conflict(change, foreign) from None
                    force = True
                elif POLICY_NOT_READY in str(error) and time.monotonic() < deadline:
                    time.sleep(1)
                else:
                    raise BackendError(_explained(error, change)) from None

    def _api(self, change: Change) -> Api:
        manifest, deadline = change.rendered, time.monotonic() + _SETTLING_SECONDS
        while change.reference.kind in self._new_kinds and time.monotonic() < deadline:
            if self._client.find_api(change.reference.kind, "", manifest["apiVersion"]):
                break
            time.sleep(0.2)
            self._client.rediscover()
        return self._client.api_of(manifest)


def _hand_over_replicas(api: Api, rendered: Manifest, live: Manifest) -> None:
    """Gives `replicas` a second manager, or the server would reset it when we stop applying it.

    A fixed count outside the autoscaler's bounds moves into them, as Cluster API moves it under any other tool.
    """
    running, bounds = lookup(live, REPLICAS), size_bounds(rendered)
    wanted = bounds.nearest(running) if bounds and running is not None and not is_autoscaled(live) else running
    if wanted == running and REPLICAS not in applied_paths(live):
        return
    count: Manifest = {
        "apiVersion": rendered["apiVersion"],
        "kind": rendered["kind"],
        "metadata": {"name": rendered["metadata"]["name"]},
        "spec": {"replicas": wanted},
    }
    try:
        api.apply(count, manager=f"{MANAGER}-autoscaling", force=wanted != running)
    except ApiError as error:
        if error.status != HTTPStatus.CONFLICT:  # it has just been scaled, and so has another manager
            raise


def _conflicts(error: ApiError) -> dict[str, str]:
    """The other manager of each field."""
    causes = (cause for cause in error.causes if cause.get("reason") == "FieldManagerConflict")
    return {cause["field"].removeprefix("."): cause["message"].split('"')[1] for cause in causes}


def _conflict(change: Change, managers: dict[str, str]) -> BackendError:
    fields = ", ".join(f"{key} by {manager}" for key, manager in managers.items())
    return BackendError(
        f"the {change.reference} has fields that others manage ({fields}); "
        "make the values agree, or take them with --force-conflicts"
    )


def _explained(error: ApiError, change: Change) -> str:
    kind, namespace, name = change.reference
    if error.status == HTTPStatus.NOT_FOUND and f'namespaces "{namespace}"' in str(error):
        return f"there is no namespace {namespace}; create it, or pass another with -n"
    return f"the {kind} {name} is refused: {scrubbed(str(error), change.rendered)}"
