import argparse
import compileall
import tempfile
from pathlib import Path

import nodemill
from tools.bench import controller, engine, growth, helm_capacity, other_charts, planning, rendering, vnodes

_BENCHMARKS = {
    "rendering": rendering.run,
    "vnodes": vnodes.run,
    "planning": planning.run,
    "other-charts": other_charts.run,
    "engine": engine.run,
    "controller": controller.run,
}
_ON_REQUEST = {"growth": growth.run, "helm-capacity": helm_capacity.run}

parser = argparse.ArgumentParser(prog="python -m tools.bench")
parser.add_argument("--peer", type=Path, help="the openstack-cluster chart, with its dependencies built")
parser.add_argument("only", nargs="*", help=f"some of: {', '.join(_BENCHMARKS | _ON_REQUEST)}")
options = parser.parse_args()
compileall.compile_dir(Path(nodemill.__file__).parent, quiet=1)  # as pip does on installing
for name in options.only or _BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        (_BENCHMARKS | _ON_REQUEST)[name](Path(folder), options.peer and options.peer.resolve())
