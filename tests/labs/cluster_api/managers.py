"""Builds Cluster API's three managers and its OpenStack provider (CAPO), each with the manifests that install it."""

import json
import subprocess
from dataclasses import dataclass, field

import yaml

from tools.binaries import binary, go
from tools.cache import installed
from tools.go_modules import KWOK_AND_CLUSTER_API, GoModule, cache_name

_CAPI, _CAPO = "sigs.k8s.io/cluster-api", "sigs.k8s.io/cluster-api-provider-openstack"
_ORC = "github.com/k-orc/openstack-resource-controller/v2"
_GATES = {"feature-gates": "KubeadmBootstrapFormatIgnition=true,MachineTaintPropagation=true"}


@dataclass(frozen=True)
class Manager:
    name: str
    requirements: tuple[str, ...]
    module: str
    folder: str = ""  # of its main package, in the module
    other_crds: tuple[tuple[str, str], ...] = ()  # each as a module and a file in it
    flags: dict = field(default_factory=dict)

    @property
    def program(self):
        return self.build() / self.name

    def manifests(self):
        return json.loads((self.build() / "manifests.json").read_text())

    def build(self):
        recipe = (self.requirements, self.module, self.folder, self.other_crds)
        return installed(cache_name(self.name, *recipe), self._build_into)

    def _build_into(self, prefix):
        module = GoModule(go(), prefix, self.requirements)
        module.build(f"{self.module}/{self.folder}".removesuffix("/"), self.name)
        config = module.source_of(self.module) / self.folder / "config/default"
        texts = [subprocess.check_output([binary("kustomize"), "build", config], text=True)]
        texts += [(module.source_of(name) / path).read_text() for name, path in self.other_crds]
        manifests = [manifest for text in texts for manifest in yaml.load_all(text, yaml.CSafeLoader)]
        (prefix / "manifests.json").write_text(json.dumps(manifests))


MANAGERS = (
    Manager("capi-core", KWOK_AND_CLUSTER_API, _CAPI, "core", flags=_GATES),
    Manager("capi-bootstrap", KWOK_AND_CLUSTER_API, _CAPI, "bootstrap/kubeadm", flags=_GATES),
    Manager("capi-control-plane", KWOK_AND_CLUSTER_API, _CAPI, "controlplane/kubeadm", flags=_GATES),
    Manager(
        "capo",
        (f"{_CAPO} v0.14.7",),  # apart from the others, as it needs an older Cluster API
        _CAPO,
        other_crds=((_ORC, "config/crd/bases/openstack.k-orc.cloud_images.yaml"),),
        flags={"namespace": "unwatched"},  # it serves its webhooks, but reconciles nothing and calls no cloud
    ),
)
