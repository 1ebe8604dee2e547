"""The controller's process: it starts up, contends for the lead, and reconciles until it is told to stop."""

import json
import signal
import threading
import traceback
from base64 import b64decode
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any

import yaml

from nodemill.builders.controller import SETTINGS_KEY, runs_vnodes
from nodemill.common.errors import BackendError, InputError, Problem, TransientError
from nodemill.common.trees import Map, lookup
from nodemill.common.wording import printable
from nodemill.controller.compatibility import require_current_crds
from nodemill.controller.gpu_jobs import GpuJobs
from nodemill.controller.journal import Journal, log
from nodemill.controller.monitoring import Monitor, serving
from nodemill.controller.ordered import Ordering
from nodemill.controller.reconciler import Reconciler
from nodemill.controller.store import WATCHED, Store
from nodemill.controller.targets import Targets
from nodemill.controller.units.unit import Context
from nodemill.drivers import backends_for
from nodemill.kube.client import Client
from nodemill.kube.lease import Lease
from nodemill.objects import kinds
from nodemill.objects.bundles import controller_name
from nodemill.rollout.custody import controller_of
from nodemill.rollout.executor import STEPS_AT_ONCE
from nodemill.rollout.machine import Owner

_SETTINGS = ("drivers", "join", "controller", "uninstallStrategy", "hostDevices", "gpuJobTypes")
_BUSY_SECONDS, _IDLE_SECONDS = 1.0, 10.0  # between looks at the backends, which tell us nothing by themselves
_GATHERING_SECONDS = 0.2  # changes come in bursts, and one pass should see many


class _Workers(ThreadPoolExecutor):
    """A step that has waited in the queue begins only if we still lead."""

    def __init__(self, lease: Lease, on_done: Callable[[], None]) -> None:
        super().__init__(STEPS_AT_ONCE)
        self._lease, self._on_done = lease, on_done

    def submit(self, step: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        def fenced() -> Any:
            if not self._lease.is_held:
                raise TransientError("this controller no longer leads")
            try:
                return step(*arguments, **options)
            except (AttributeError, LookupError, TypeError, ValueError, yaml.YAMLError) as error:
                log.error("%s", "".join(traceback.format_tb(error.__traceback__)))  # the text may hold a secret
                raise BackendError(f"the driver cannot make sense of its spec ({type(error).__name__})") from None

        future = super().submit(fenced)
        future.add_done_callback(lambda _: self._on_done())
        return future


def settings_in_secret(client: Client, namespace: str, name: str) -> Map:
    try:
        settings = json.loads(
            b64decode(lookup(client.api(kinds.SECRET, namespace).get(name), ("data", SETTINGS_KEY), ""))
        )
        return {**settings, **{key: settings[key] for key in _SETTINGS}}
    except (KeyError, TypeError, ValueError):
        message = f"the namespace {namespace} has no Secret {name} as nodemill renders it with controller.enabled"
        raise InputError(Problem(message, "--settings-secret")) from None


def run_controller(client: Client, owner: Owner, settings: Map, address: str, port: int) -> None:
    woken, stopped = threading.Event(), threading.Event()

    def stop(*_: object) -> None:
        stopped.set()
        woken.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    monitor = Monitor(client.transport)
    with ExitStack() as stack:
        stack.enter_context(serving(monitor, address, port))
        with_vnodes = runs_vnodes(settings)
        if with_vnodes:
            require_current_crds(client, [kinds.VNODE, kinds.VNODE_GROUP, kinds.STATIC_IP_ALLOCATION])
        watched = WATCHED if with_vnodes else [kinds.CONFIG_MAP]
        store = stack.enter_context(closing(Store(client, owner.namespace, woken.set, watched)))
        journal = Journal(client.api(kinds.EVENT, owner.namespace))
        ordering = Ordering(store, owner.release, settings.get("clusterAPI", ""), journal, monitor, woken.set)
        stack.callback(ordering.close)
        lease = Lease(client.api(kinds.LEASE, owner.namespace), controller_name(owner.release))
        stack.enter_context(lease.contending())
        duty: Reconciler | Ordering = ordering
        if with_vnodes:
            namespace = client.api(kinds.NAMESPACE).get(owner.namespace)
            manager = controller_of(lookup(namespace, ("metadata", "uid"), ""))
            backends = stack.enter_context(closing(backends_for(owner, settings, lambda: client, manager)))
            context = Context(store, Targets(store, owner, settings), owner.release, settings["drivers"])
            workers = _Workers(lease, woken.set)
            duty = Reconciler(context, backends, workers, journal, monitor, ordering)
            # In reverse: end the waiting in steps, let those end, and only then give up the lock and the lead.
            stack.callback(duty.stand_by)
            stack.callback(workers.shutdown)
            stack.callback(backends.clock.stop)
        duties = [duty.reconcile]
        if types := settings["gpuJobTypes"]:
            require_current_crds(client, [kinds.GPU_JOB])
            duties.append(stack.enter_context(closing(GpuJobs(client, owner, types, journal, woken.set))).reconcile)

        monitor.is_ready = True
        was_leading, last_failure = False, ""
        while not stopped.is_set():
            woken.clear()
            monitor.beat()
            if lease.is_held != was_leading:
                was_leading = not was_leading
                monitor.leader.set(was_leading)
                log.info("leading" if was_leading else "standing by")
            failure = _one_pass(duties if was_leading else [duty.stand_by], monitor)
            if failure and failure != last_failure:
                log.warning("%s", printable(failure))
            last_failure = failure
            woken.wait(_BUSY_SECONDS if duty.is_busy or failure or not was_leading else _IDLE_SECONDS)
            stopped.wait(_GATHERING_SECONDS)


def _one_pass(duties: list[Callable[[], None]], monitor: Monitor) -> str:
    """Gives what went wrong, if anything did. One duty's failure does not keep another from being done."""
    failure = ""
    with monitor.passes.time():
        for duty in duties:
            try:
                duty()
            except (BackendError, InputError) as error:
                monitor.errors.inc()
                failure = str(error)
    return failure
