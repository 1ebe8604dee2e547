"""The controller on simulated Nodes, against a real API server and kwok."""

import subprocess
import time
import urllib.request
from collections import defaultdict
from pathlib import Path
from typing import cast

from prometheus_client.parser import text_string_to_metric_families

from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.writer import to_yaml
from tools.bench.measure import NODEMILL, print_table, run_once
from tools.control_plane import ControlPlane, free_ports, wait_until
from tools.upstream_crds import kwok_crd

_IDLE_SECONDS = 30


def run(folder: Path, _peer: Path | None) -> None:
    rows = []
    for count in (100, 1000):
        (folder / str(count)).mkdir()
        plane = ControlPlane(folder / str(count))
        try:
            plane.start()
            rows += _measure(plane, count, folder)
        finally:
            plane.kill()
    header = ("Nodes", "Work", "Seconds", "CPU seconds", "Peak MB", "Reads", "Writes")
    print_table("The controller", header, rows)


def _measure(plane: ControlPlane, count: int, folder: Path) -> list[tuple[str, ...]]:
    client = Client(Access(str(plane.kubeconfig)))
    client.api(kinds.CRD).apply(cast(Manifest, kwok_crd()))
    wait_until(lambda: Client(Access(str(plane.kubeconfig))).find_api(kinds.KWOK_STAGE), "Stages are served")
    plane.start_kwok()
    release = ["bench", "-f", "values.yaml", "--kubeconfig", str(plane.kubeconfig)]

    def apply(machines: int, image: str, *flags: str) -> None:
        budget = {"rollingUpdate": {"maxUnavailable": "10%"}}
        group = {"driver": "kwok", "machineCount": machines, "machineImage": image, "rolloutStrategy": budget}
        (folder / "values.yaml").write_text(to_yaml({"nodeGroups": {"web": group}}))
        run_once([NODEMILL, "apply", *release, "--yes", "--via-cluster", *flags], folder)

    apply(0, "first")
    (port,) = free_ports(1)
    command = [NODEMILL, "controller", *release, f"--port={port}"]
    rows: list[tuple[str, ...]] = []
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as controller:
        try:
            apply(0, "first", "--wait")
            for work, image in (
                ("Bring up", "first"),
                ("Roll, 10% at a time", "second"),
                (f"Idle for {_IDLE_SECONDS} s", ""),
            ):
                time.sleep(0 if image else 3)  # for the last old VNodes to go
                before, began = _metrics(port), time.monotonic()
                apply(count, image, "--wait") if image else time.sleep(_IDLE_SECONDS)
                seconds, after = time.monotonic() - began, _metrics(port)
                cpu, reads, writes = (
                    after[name] - before[name] for name in ("process_cpu_seconds_total", "reads", "writes")
                )
                figures = (
                    f"{seconds:.1f}",
                    f"{cpu:.1f}",
                    f"{_peak_megabytes(controller.pid):.0f}",
                    f"{reads:,.0f}",
                    f"{writes:,.0f}",
                )
                rows.append((f"{count:,}", work, *figures))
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
