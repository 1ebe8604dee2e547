"""Installs the programs that the tests run, from conda-forge and without conda. With a name, prints its path."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from tools import conda_forge
from tools.cache import CACHE, installed

__all__ = ["BUILD_TOOLS", "CACHE", "binary"]

# By our name for it: the package and its version, and the program's own name.
_PROGRAMS = {
    "helm3": ("kubernetes-helm", "3.19.0", "helm"),
    "helm4": ("kubernetes-helm", "4.2.0", "helm"),
    "etcd": ("etcd", "3.4.16", "etcd"),
    "kube-apiserver": ("kubernetes-server", "1.34.3", "kube-apiserver"),
    "kube-controller-manager": ("kubernetes-server", "1.34.3", "kube-controller-manager"),
    "kube-scheduler": ("kubernetes-server", "1.34.3", "kube-scheduler"),
    "kubeadm": ("kubernetes-server", "1.34.3", "kubeadm"),
    "kubelet": ("kubernetes-server", "1.34.3", "kubelet"),
    "kubectl": ("kubernetes-client", "1.34.3", "kubectl"),
    "kustomize": ("kustomize", "5.8.1", "kustomize"),
    "actionlint": ("actionlint", "1.7.12", "actionlint"),
}
# Installed only when asked for.
BUILD_TOOLS = {
    "go": ("go-nocgo", "1.26.3", "go"),
    "python": ("python", "3.13.16", "python"),
    "uv": ("uv", "0.12.21", "uv"),
}
_KWOK = "sigs.k8s.io/kwok/cmd/kwok@v0.8.0"
_QUICK_BUILD = ("-gcflags=all=-l -dwarf=false", "-ldflags=-s -w")  # no inlining, and nothing for debuggers


@cache
def binary(name: str) -> str:
    return _kwok() if name == "kwok" else _from_conda_forge(*(_PROGRAMS | BUILD_TOOLS)[name])


def _from_conda_forge(package: str, version: str, program: str) -> str:
    prefix = installed(f"{package}-{version}", lambda prefix: conda_forge.install(f"{package} =={version}", prefix))
    return str(prefix / "bin" / program)


def _kwok() -> str:
    """conda-forge lacks it, so it is built, with the machine's Go if there is one."""
    go = shutil.which("go") or binary("go")

    def build(prefix: Path) -> None:
        environment = {**os.environ, "GOBIN": str(prefix), "CGO_ENABLED": "0", "GOGC": "800"}
        subprocess.run([go, "install", *_QUICK_BUILD, _KWOK], env=environment, check=True)

    return str(installed(f"kwok-{_KWOK.partition('@')[2]}", build) / "kwok")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(binary(sys.argv[1]))
    else:
        for known in _PROGRAMS:
            binary(known)
