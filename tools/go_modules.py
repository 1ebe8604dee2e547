"""Builds programs that conda-forge lacks from their Go modules."""

import hashlib
import os
import subprocess
from pathlib import Path

# Built from one set of requirements, they use the same Kubernetes libraries, which are then compiled once.
KWOK_AND_CLUSTER_API = (
    "sigs.k8s.io/kwok v0.8.0",
    "sigs.k8s.io/cluster-api v1.14.2",
    "sigs.k8s.io/cluster-api/api v1.14.2",
)
_QUICK_BUILD = ("-gcflags=all=-l -dwarf=false", "-ldflags=-s -w")  # no inlining, and nothing for debuggers


def cache_name(program: str, *recipe: object) -> str:
    return f"{program}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"


class GoModule:
    """A module that only requires others. `go install` would refuse Cluster API for its replace directive."""

    def __init__(self, go: str, folder: Path, requirements: tuple[str, ...]) -> None:
        self._go, self._folder = go, folder
        lines = ["module programs", "go 1.26.0", *(f"require {requirement}" for requirement in requirements)]
        (folder / "go.mod").write_text("\n".join(lines) + "\n")

    def build(self, package: str, program: str) -> None:
        """Into the module's folder."""
        self._run("build", "-mod=mod", "-buildvcs=false", *_QUICK_BUILD, "-o", program, package)

    def source_of(self, module: str) -> Path:
        """Of a module that a build has used."""
        return Path(self._run("list", "-mod=mod", "-m", "-f", "{{.Dir}}", module).strip())

    def _run(self, *arguments: str) -> str:
        environment = {**os.environ, "CGO_ENABLED": "0", "GOGC": "400", "GOWORK": "off"}
        return subprocess.check_output([self._go, *arguments], cwd=self._folder, env=environment, text=True)
