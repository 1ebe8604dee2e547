"""Health endpoints and Prometheus metrics."""

import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from nodemill.common.errors import InputError, Problem
from nodemill.kube.transport import Transport
from nodemill.rollout.machine import State
from nodemill.rollout.states import Phase, Turn

_STUCK_SECONDS = 600


class GroupFigures(NamedTuple):
    machines: Mapping[State, int]
    is_stalled: bool


class Monitor(Collector):
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._registry = registry = CollectorRegistry()
        self.leader = Gauge("nodemill_leader", "Whether this process leads.", registry=registry)
        # Replaced whole after a pass: a series that one scrape missed would reset an alert that waits on it.
        self.groups: Mapping[str, GroupFigures] = {}
        self.turns: Mapping[str, Turn] = {}  # by the group's name in the values
        self.steps = Counter("nodemill_steps", "Machines created, started and deleted.", ["step"], registry=registry)
        self.errors = Counter("nodemill_reconcile_errors", "Passes that failed.", registry=registry)
        self.passes = Histogram("nodemill_reconcile_seconds", "The time of one pass.", registry=registry)
        ProcessCollector(registry=registry)
        registry.register(self)
        self.is_ready = False
        self._last_beat = time.monotonic()

    def beat(self) -> None:
        self._last_beat = time.monotonic()

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("nodemill_api_requests", "Requests to the API server.", labels=["method"])
        for method, count in list(self._transport.sent.items()):
            requests.add_metric([method], count)
        machines = GaugeMetricFamily("nodemill_machines", "Machines, by state.", labels=["group", "state"])
        stalled = GaugeMetricFamily("nodemill_stalled", "Whether a group needs attention.", labels=["group"])
        for name, figures in self.groups.items():
            stalled.add_metric([name], figures.is_stalled)
            for state in State:
                machines.add_metric([name, state], figures.machines.get(state, 0))
        yield from (requests, machines, stalled, *self._rollout_metrics())

    def _rollout_metrics(self) -> Iterator[Metric]:
        phase = GaugeMetricFamily("nodemill_rollout_phase", "Where a group stands.", labels=["group", "phase"])
        due = GaugeMetricFamily("nodemill_rollout_due_machines", "Machines still to replace.", labels=["group"])
        until = GaugeMetricFamily("nodemill_rollout_waits_until_seconds", "As a Unix time.", labels=["group"])
        for name, turn in self.turns.items():
            for each in Phase:
                phase.add_metric([name, each], each == turn.phase)
            due.add_metric([name], turn.due)
            until.add_metric([name], turn.until or 0)
        yield from (phase, due, until)

    def answer(self, path: str) -> tuple[HTTPStatus, bytes]:
        if path == "/metrics":
            return HTTPStatus.OK, generate_latest(self._registry)
        checks = {"/healthz": time.monotonic() - self._last_beat < _STUCK_SECONDS, "/readyz": self.is_ready}
        if path not in checks:
            return HTTPStatus.NOT_FOUND, b"see /healthz, /readyz and /metrics\n"
        return (HTTPStatus.OK, b"ok\n") if checks[path] else (HTTPStatus.SERVICE_UNAVAILABLE, b"not ok\n")


@contextmanager
def serving(monitor: Monitor, address: str, port: int) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = monitor.answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_LATEST)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object, **__: object) -> None:
            """Probes would fill the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in address else socket.AF_INET

    try:
        server = Server((address, port), Handler)
    except OSError as error:
        raise InputError(Problem(f"cannot listen on {address}, port {port}: {error.strerror}", "--port")) from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
