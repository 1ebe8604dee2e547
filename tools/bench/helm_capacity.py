"""How much one Helm release holds, as Helm stores it gzipped in a Secret of at most 1 MiB."""

import base64
import gzip
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from nodemill.common.assets import CHART
from nodemill.common.trees import Map
from nodemill.objects.writer import to_yaml
from tools.bench.fleets import cluster_api_values, vnode_values
from tools.bench.measure import print_table
from tools.binaries import binary

_SECRET_LIMIT = 2**20
_SHAPES: dict[str, Callable[[int], Map]] = {
    "VNodes with static addresses, in 10 groups": lambda count: vnode_values(10, count // 10),
    "VNodes without, in 10 groups": lambda count: vnode_values(10, count // 10, is_static=False),
    "Groups of one VNode with a static address": lambda count: vnode_values(count, 1),
    "Cluster API groups": cluster_api_values,
}


def run(folder: Path, _peer: Path | None) -> None:
    rows = []
    for title, values in _SHAPES.items():
        small, large = 1000, 4000
        sizes = [_stored_bytes(values(count), folder) for count in (small, large)]
        each = (sizes[1] - sizes[0]) / (large - small)
        rows.append((title, f"{each:.0f}", f"{small + (_SECRET_LIMIT - sizes[0]) / each:,.0f}"))
    print_table("One Helm release", ("Content", "Bytes each", "Most that fit"), rows)


def _stored_bytes(values: Map, folder: Path) -> int:
    (folder / "values.yaml").write_text(to_yaml(values))
    command = [binary("helm4"), "install", "bench", str(CHART), "-f", "values.yaml", "--dry-run=client", "-o", "json"]
    release = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    return len(base64.b64encode(gzip.compress(json.dumps(json.loads(release), separators=(",", ":")).encode())))
