"""Planning a repository whose clusters are on the openstack-cluster chart."""

import os
import resource
import shutil
from pathlib import Path

from nodemill.objects.writer import to_yaml
from tools.bench.fleets import PEER_ONLY, cluster_api_values
from tools.bench.measure import NODEMILL, Command, measure, print_table, run_once
from tools.bench.planning import commit_all
from tools.binaries import binary

_CLUSTERS = 100


def run(folder: Path, peer: Path | None) -> None:
    if peer is None:
        return
    shutil.copytree(peer, folder / "chart")
    names = [f"cluster-{index}" for index in range(_CLUSTERS)]
    releases = [{"name": name, "chart": "chart", "values": [f"new/{name}.yaml"]} for name in names]
    (folder / "nodemill.yaml").write_text(to_yaml({"releases": releases}))
    for side in ("old", "new"):
        _write_values(folder / side, names, "1.34.2")
    commit_all(folder)

    helm = Path(binary("helm4"))
    plan = ["/usr/bin/env", f"PATH={helm.parent}:{os.environ['PATH']}", NODEMILL, "plan", "--all", "--base-ref", "HEAD"]
    timings = {}
    for title, changed, runs in (("one cluster changed", names[:1], 7), ("all changed", names, 1)):
        _write_values(folder / "new", changed, "1.34.3")
        started = _processor_seconds()
        seconds = measure({title: plan}, runs, folder)[title].seconds
        timings[f"plan, {title}"] = seconds, (_processor_seconds() - started) / runs / seconds
    sides: list[Command] = [
        [helm, "template", name, "chart", "-f", f"{side}/{name}.yaml"] for name in names for side in ("old", "new")
    ]
    started = _processor_seconds()
    by_hand = sum(run_once(command, folder).seconds for command in sides)
    timings["helm template, both sides of each"] = by_hand, (_processor_seconds() - started) / by_hand
    rows = [[title, f"{time:.2f}", f"{cores:.1f}", f"{by_hand / time:.1f}"] for title, (time, cores) in timings.items()]
    print_table(f"{_CLUSTERS} clusters on the peer chart", ("Work", "Seconds", "Cores busy", "Times as fast"), rows)


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _write_values(folder: Path, names: list[str], version: str) -> None:
    folder.mkdir(exist_ok=True)
    for name in names:
        values = {**cluster_api_values(3), **PEER_ONLY, "kubernetesVersion": version}
        (folder / f"{name}.yaml").write_text(to_yaml(values))
