"""Runs each GpuJob as a batch Job on its type's node group, and keeps its status true."""

from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

from nodemill.common.merging import compact
from nodemill.common.moments import timestamp
from nodemill.common.names import shorten
from nodemill.common.trees import Map, lookup
from nodemill.controller.journal import Journal
from nodemill.controller.store import Store
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted, owner_reference
from nodemill.rollout.machine import Owner

_ENDS = {"Complete": "Succeeded", "Failed": "Failed"}  # by the Job's condition


class _Progress(NamedTuple):
    status: str
    message: str | None = None


class GpuJobs:
    def __init__(
        self, client: Client, owner: Owner, types: Map, journal: Journal, on_change: Callable[[], None]
    ) -> None:
        self._store = Store(client, owner.namespace, on_change, (kinds.GPU_JOB, kinds.JOB))
        self._types, self._journal = types, journal

    def reconcile(self) -> None:
        """The oldest first, so that jobs reach the scheduler in the order in which they came."""
        jobs = self._store.all(kinds.JOB)
        for gpu_job in sorted(
            self._store.all(kinds.GPU_JOB).values(), key=lambda item: item["metadata"]["creationTimestamp"]
        ):
            was = _Progress(*(lookup(gpu_job, ("status", field)) for field in _Progress._fields))
            if was.status in _ENDS.values() or is_deleted(gpu_job):
                continue
            if (now := self._advance(gpu_job, jobs.get(_job_name(gpu_job)), was)) != was:
                self._store.set_statuses([(gpu_job, {**now._asdict(), "update_last_time": timestamp()})])
                self._journal.note(gpu_job, now.status, now.message or now.status.lower(), now.message is not None)
        self._journal.flush()

    def close(self) -> None:
        self._store.close()

    def _advance(self, gpu_job: Manifest, job: Manifest | None, was: _Progress) -> _Progress:
        if job and lookup(job, ("metadata", "ownerReferences", 0, "uid")) == gpu_job["metadata"]["uid"]:
            return _progress(job, was)
        if was.status in ("Pending", "Running"):
            return _Progress("Failed", "its Job was deleted")  # to run it again could do its work twice
        if job:
            return _Progress("Refused", f"a Job {_job_name(gpu_job)} exists, and is not its own; set another jobName")
        if refusal := self._refusal(gpu_job["spec"]):
            return _Progress("Refused", refusal)
        try:
            is_created = self._store.create(_job(gpu_job, self._types[gpu_job["spec"]["type"]]))
        except ApiError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise
            return _Progress("Refused", str(error))
        return _Progress("Pending") if is_created else was

    def _refusal(self, spec: Map) -> str | None:
        """The admission policy says the same, but a job may be older than the policy or the types."""
        if spec["type"] not in self._types:
            return f"unknown type {spec['type']}; use one of {', '.join(self._types)}"
        excess = ((name, most) for name, most in self._types[spec["type"]]["most"].items() if spec[name] > most)
        texts = (
            f"no machine for the type {spec['type']} has that much {name}; the most is {most}" for name, most in excess
        )
        return next(texts, None)


def _progress(job: Manifest, was: _Progress) -> _Progress:
    for condition in lookup(job, ("status", "conditions")) or ():
        if condition["status"] == "True" and condition["type"] in _ENDS:
            return _Progress(
                _ENDS[condition["type"]], condition.get("message") if condition["type"] == "Failed" else None
            )
    return _Progress("Running" if lookup(job, ("status", "ready")) or was.status == "Running" else "Pending")


def _job_name(gpu_job: Manifest) -> str:
    return str(gpu_job["spec"].get("jobName") or shorten(gpu_job["metadata"]["name"]))


def _job(gpu_job: Manifest, job_type: Map) -> Manifest:
    """It has one attempt, and as its GpuJob owns it, it goes with that."""
    spec = gpu_job["spec"]
    limits = {"cpu": spec["cpu"], "memory": f"{spec['memory']}Gi", job_type["resourceName"]: spec["gpu"] or None}
    container = {"name": "job", "image": job_type["image"], "command": job_type.get("command")}
    pod = {
        "containers": [compact({**container, "resources": {"limits": compact(limits)}})],
        "nodeSelector": job_type["nodeSelector"],
        "tolerations": job_type.get("tolerations"),
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
    }
    return {
        "kind": "Job",
        "metadata": {"name": _job_name(gpu_job), "ownerReferences": [{**owner_reference(gpu_job), "controller": True}]},
        "spec": {"backoffLimit": 0, "template": {"spec": compact(pod)}},
    }
