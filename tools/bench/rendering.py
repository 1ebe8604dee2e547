"""Rendering Cluster API groups, with the renderer and with both charts."""

from pathlib import Path

from nodemill.common.assets import CHART
from nodemill.objects.writer import to_yaml
from tools.bench.fleets import PEER_ONLY, cluster_api_values
from tools.bench.measure import NODEMILL, Command, measure, print_table
from tools.binaries import binary


def run(folder: Path, peer: Path | None) -> None:
    (folder / "peer.yaml").write_text(to_yaml(PEER_ONLY))
    commands: dict[str, Command] = {"nodemill render": [NODEMILL, "render", "bench", "-f", "values.yaml"]}
    for version in "34":
        template = [binary(f"helm{version}"), "template", "bench", "-f", "values.yaml"]
        commands[f"our chart, Helm {version}"] = [*template, CHART]
        if peer:
            commands[f"peer chart, Helm {version}"] = [*template, peer, "-f", "peer.yaml"]

    rows = []
    for groups, runs in ((3, 15), (100, 5), (1000, 5)):
        (folder / "values.yaml").write_text(to_yaml(cluster_api_values(groups)))
        costs = measure(commands, runs, folder)
        fastest_peer = min((cost.seconds for name, cost in costs.items() if name.startswith("peer")), default=None)
        for name, cost in costs.items():
            ratio = f"{fastest_peer / cost.seconds:.1f}" if fastest_peer else ""
            rows.append((f"{groups:,}", name, f"{cost.seconds:.3f}", f"{cost.megabytes:.0f}", ratio))
    print_table("Rendering", ("Groups", "Command", "Seconds", "MB", "Times as fast as the peer"), rows)
    _scaling(folder)


def _scaling(folder: Path) -> None:
    commands: dict[str, Command] = {}
    for groups in (1000, 10_000):
        (folder / f"{groups}.yaml").write_text(to_yaml(cluster_api_values(groups)))
        commands[f"{groups:,}"] = [NODEMILL, "render", "bench", "-f", f"{groups}.yaml"]
    costs = measure(commands, 5, folder)
    base = costs["1,000"]
    rows = [
        (
            name,
            f"{cost.seconds:.3f}",
            f"{cost.megabytes:.0f}",
            f"{cost.seconds / base.seconds:.1f}",
            f"{cost.megabytes / base.megabytes:.1f}",
        )
        for name, cost in costs.items()
    ]
    print_table("Rendering more", ("Groups", "Seconds", "MB", "Times the time", "Times the memory"), rows)
