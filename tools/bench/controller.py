"""The controller on simulated Nodes, against a real API server and kwok."""

import subprocess
import time
import urllib.request
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple, cast

from prometheus_client.parser import text_string_to_metric_families

from nodemill.common.trees import Map
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.writer import to_yaml
from tools.bench.measure import NODEMILL, print_table, run_once
from tools.control_plane import ControlPlane, free_ports, wait_until
from tools.upstream_crds import kwok_crd

_IDLE_SECONDS = 30
_SETTLING_SECONDS = 20  # for the controller to finish with the last change


class _Work(NamedTuple):
    title: str
    image: str = ""  # none to change nothing
    flags: tuple[str, ...] = ("--wait",)


_ONE_GROUP = [_Work("Bring up", "first"), _Work("Roll, 10% at a time", "second"), _Work(f"Idle for {_IDLE_SECONDS} s")]
_ORDERED = [
    _Work("Bring up 100 groups", "first"),
    _Work("Take a change outside its window", "second", ()),
    _Work(f"Wait for {_IDLE_SECONDS} s"),
    _Work("Roll in 4 waves, with canaries", "second", ("--now", "--wait")),
]


def run(folder: Path, _peer: Path | None) -> None:
    rows = []
    for number, (count, works) in enumerate([(100, _ONE_GROUP), (1000, _ONE_GROUP), (1000, _ORDERED)]):
        (folder / str(number)).mkdir()
        plane = ControlPlane(folder / str(number))
        try:
            plane.start()
            rows += _measure(plane, count, works, folder)
        finally:
            plane.kill()
    header = ("Nodes", "Work", "Seconds", "CPU seconds", "Peak MB", "Reads", "Writes")
    print_table("The controller", header, rows)


def _values(machines: int, image: str, is_ordered: bool) -> Map:
    names = [f"g{number}" for number in range(100)] if is_ordered else ["web"]
    budget = {"rollingUpdate": {"maxUnavailable": "50%" if is_ordered else "10%"}}
    group = {"driver": "kwok", "machineCount": machines // len(names), "machineImage": image, "rolloutStrategy": budget}
    closed = {"start": f"{datetime.now(UTC) + timedelta(hours=6):%H}:00", "duration": "1h"}
    rollout = {"order": [names[:1], names[1:10], names[10:50]], "canary": {"soak": "2s"}, "windows": [closed]}
    return {
        "nodeGroupDefaults": group,
        "nodeGroups": {name: {} for name in names},
        "rollout": rollout if is_ordered else None,
    }


def _measure(plane: ControlPlane, count: int, works: list[_Work], folder: Path) -> list[tuple[str, ...]]:
    client = Client(Access(str(plane.kubeconfig)))
    client.api(kinds.CRD).apply(cast(Manifest, kwok_crd()))
    wait_until(lambda: Client(Access(str(plane.kubeconfig))).find_api(kinds.KWOK_STAGE), "Stages are served")
    plane.start_kwok()
    release = ["bench", "-f", "values.yaml", "--kubeconfig", str(plane.kubeconfig)]

    def apply(machines: int, image: str, *flags: str) -> None:
        (folder / "values.yaml").write_text(to_yaml(_values(machines, image, works is _ORDERED)))
        run_once([NODEMILL, "apply", *release, "--yes", "--via-cluster", *flags], folder)

    apply(0, "first")
    (port,) = free_ports(1)
    command = [NODEMILL, "controller", *release, f"--port={port}"]
    rows: list[tuple[str, ...]] = []
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as controller:
        try:
            apply(0, "first", "--wait")
            for title, image, flags in works:
                time.sleep(0 if image else _SETTLING_SECONDS)
                before, began = _metrics(port), time.monotonic()
                apply(count, image, *flags) if image else time.sleep(_IDLE_SECONDS)
                time.sleep(0 if "--wait" in flags else _SETTLING_SECONDS)  # its work on the change counts here
                seconds, after = time.monotonic() - began, _metrics(port)
                cpu, reads, writes = (
                    after[name] - before[name] for name in ("process_cpu_seconds_total", "reads", "writes")
                )
                peak = _peak_megabytes(controller.pid)
                figures = (f"{seconds:.1f}", f"{cpu:.1f}", f"{peak:.0f}", f"{reads:,.0f}", f"{writes:,.0f}")
                rows.append((f"{count:,}", title, *figures))
        finally:
            controller.terminate()
    return rows


def _metrics(port: int) -> dict[str, float]:
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    totals: dict[str, float] = defaultdict(float)
    for sample in (sample for family in families for sample in family.samples):
        method = sample.labels.get("method")
        totals[sample.name if method is None else "reads" if method == "GET" else "writes"] += sample.value
    return totals


def _peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
