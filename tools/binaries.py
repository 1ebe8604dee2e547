"""The programs that the tests run. As a command it installs them all, or with a name prints that one's path."""

import shutil
import sys
from functools import cache
from pathlib import Path

from tools import conda_forge
from tools.cache import CACHE, installed
from tools.go_modules import KWOK_AND_CLUSTER_API, GoModule, cache_name

__all__ = ["BUILD_TOOLS", "CACHE", "binary", "go", "install_all"]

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
    "crane": ("crane", "0.21.6", "crane"),
    "actionlint": ("actionlint", "1.7.12", "actionlint"),
}
# Installed only when asked for.
BUILD_TOOLS = {
    "go": ("go-nocgo", "1.26.3", "go"),
    "python": ("python", "3.13.16", "python"),
    "uv": ("uv", "0.12.21", "uv"),
}


@cache
def binary(name: str) -> str:
    return _kwok() if name == "kwok" else _from_conda_forge(*(_PROGRAMS | BUILD_TOOLS)[name])


def install_all() -> None:
    """But for kwok and the build tools."""
    for name in _PROGRAMS:
        binary(name)


def go() -> str:
    """The machine's Go, if there is one."""
    return shutil.which("go") or binary("go")


def _from_conda_forge(package: str, version: str, program: str) -> str:
    prefix = installed(f"{package}-{version}", lambda prefix: conda_forge.install(f"{package} =={version}", prefix))
    return str(prefix / "bin" / program)


def _kwok() -> str:
    def build(prefix: Path) -> None:
        GoModule(go(), prefix, KWOK_AND_CLUSTER_API).build("sigs.k8s.io/kwok/cmd/kwok", "kwok")

    return str(installed(cache_name("kwok", KWOK_AND_CLUSTER_API), build) / "kwok")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(binary(sys.argv[1]))
    else:
        install_all()
