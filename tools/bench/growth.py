"""Input that could cost without bound, at one size and at ten times that, under a cap on memory and time."""

from collections.abc import Callable
from ipaddress import IPv4Address
from pathlib import Path

from nodemill.common.assets import CHART
from nodemill.objects.writer import to_yaml
from nodemill.values.schema import VALUES_SCHEMA
from tools.bench.fleets import cluster_api_values, vnode_values
from tools.bench.measure import NODEMILL, Command, print_table, run_once
from tools.binaries import binary

_CAPPED = ["prlimit", f"--data={2 * 2**30}", "--cpu=300"]
_RENDER: Command = [NODEMILL, "render", "bench", "-f", "values.yaml"]

Case = tuple[Command, int]  # and the status that it has to end with


def _golden_check(folder: Path, size: int) -> Case:
    values = vnode_values(10, size // 10)
    (folder / "nodemill.yaml").write_text(to_yaml({"releases": [{"name": "bench", "values": ["values.yaml"]}]}))
    (folder / "values.yaml").write_text(to_yaml(values))
    run_once([NODEMILL, "golden", "update"], folder)
    (folder / "values.yaml").write_text(to_yaml({**values, "machineImage": "debian"}))
    return [NODEMILL, "golden", "check"], 1


def _reservations(folder: Path, size: int) -> Case:
    reserved = [{"ipAddress": str(IPv4Address("10.0.0.1") + index)} for index in range(size)]
    (folder / "values.yaml").write_text(to_yaml({"reservedIPs": reserved}))
    is_refused = size > VALUES_SCHEMA["properties"]["reservedIPs"]["maxItems"]
    return [binary("helm4"), "template", "bench", CHART, "-f", "values.yaml"], int(is_refused)


def _replacements(folder: Path, size: int) -> Case:
    image = "{{ .Release.Name" + ' | replace "b" "bbbbbbbbbb"' * size + " }}"
    (folder / "values.yaml").write_text(to_yaml({**cluster_api_values(1), "machineImage": image}))
    return _RENDER, 2


def _documents(folder: Path, size: int) -> Case:
    document = "x-0: &a0 [x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(6))
    (folder / "values.yaml").write_text("---\n".join([document] * size))
    return _RENDER, 2


_CASES: dict[str, tuple[Callable[[Path, int], Case], list[int]]] = {
    "golden check, changed VNodes": (_golden_check, [4000, 40_000]),
    "our chart, reservedIPs": (_reservations, [1500, 15_000, 150_000]),
    "render, chained replace calls": (_replacements, [10, 100]),
    "render, documents that are each under the limit": (_documents, [20, 200]),
}


def run(folder: Path, peer: Path | None) -> None:
    rows = []
    for name, (prepare, sizes) in _CASES.items():
        for size in sizes:
            command, status = prepare(folder, size)
            cost = run_once([*_CAPPED, *command], folder, status)
            rows.append((name, f"{size:,}", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", status))
    print_table("Growth", ("Work", "Size", "Seconds", "MB", "Exit status"), rows)
