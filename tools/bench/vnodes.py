"""Rendering VNodes: does the cost grow in line with their number?"""

from pathlib import Path

from nodemill.common.assets import CHART
from nodemill.objects.writer import to_yaml
from tools.bench.fleets import vnode_values
from tools.bench.measure import NODEMILL, Command, measure, print_table
from tools.binaries import binary


def run(folder: Path, _peer: Path | None) -> None:
    engines: dict[str, Command] = {
        "nodemill render": [NODEMILL, "render", "bench"],
        "our chart, Helm 4": [binary("helm4"), "template", "bench", CHART],
    }
    for each in (50, 500):
        (folder / f"{10 * each}.yaml").write_text(to_yaml(vnode_values(groups=10, each=each)))
    rows = []
    for name, command in engines.items():
        costs = measure({count: [*command, "-f", f"{count}.yaml"] for count in ("500", "5000")}, 5, folder)
        for count, cost in costs.items():
            growth = cost.seconds / costs["500"].seconds
            rows.append((f"{int(count):,}", name, f"{cost.seconds:.3f}", f"{cost.megabytes:.0f}", f"{growth:.1f}"))
    print_table("VNodes", ("VNodes", "Command", "Seconds", "MB", "Times as long as 500"), rows)
