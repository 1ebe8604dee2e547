"""Planning a repository of many releases, and checking its golden files."""

import subprocess
from pathlib import Path

from nodemill.objects.writer import to_yaml
from tools.bench.fleets import PEER_ONLY, cluster_api_values
from tools.bench.measure import NODEMILL, Command, measure, print_table, run_once
from tools.binaries import binary

_RELEASES = 200
_GROUPS = 5


def run(folder: Path, peer: Path | None) -> None:
    names = [f"cluster-{index}" for index in range(_RELEASES)]
    project = {"releases": [{"name": name, "values": [f"new/{name}.yaml"]} for name in names]}
    (folder / "nodemill.yaml").write_text(to_yaml(project))
    (folder / "peer.yaml").write_text(to_yaml(PEER_ONLY))
    _write_values(folder / "old", names, "1.34.2")
    _write_values(folder / "new", names, "1.34.2")
    commit_all(folder)
    # The worst case: every group of every release is replaced.
    _write_values(folder / "new", names, "1.34.3")
    run_once([NODEMILL, "golden", "update"], folder)

    commands: dict[str, Command] = {
        "plan --all --base-ref": [NODEMILL, "plan", "--all", "--base-ref", "HEAD"],
        "render --all": [NODEMILL, "render", "--all"],
        "golden check": [NODEMILL, "golden", "check"],
    }
    costs = measure(commands, 7, folder)
    rows = [[name, f"{cost.seconds:.3f}", f"{cost.megabytes:.0f}", ""] for name, cost in costs.items()]
    rows[2][3] = f"{costs['golden check'].seconds / costs['render --all'].seconds:.1f} times as long as rendering"
    if peer:
        template = [binary("helm4"), "template", "-f", "peer.yaml"]
        sides = [[*template, name, str(peer), "-f", f"{side}/{name}.yaml"] for name in names for side in ("old", "new")]
        seconds = sum(run_once(command, folder).seconds for command in sides)
        rows[0][3] = f"{seconds / costs['plan --all --base-ref'].seconds:.1f} times as fast as the peer"
        rows.append(["peer chart, both sides of each", f"{seconds:.3f}", "", ""])
    print_table(f"{_RELEASES} releases of {_GROUPS} groups", ("Command", "Seconds", "MB", "Ratio"), rows)


def commit_all(folder: Path) -> None:
    for arguments in (["init"], ["add", "."], ["commit", "--message=base"]):
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def _write_values(folder: Path, names: list[str], version: str) -> None:
    folder.mkdir(exist_ok=True)
    for name in names:
        values = {**cluster_api_values(_GROUPS), "kubernetesVersion": version, "machineMetadata": {"cluster": name}}
        (folder / f"{name}.yaml").write_text(to_yaml(values))
