"""One way to render values with the renderer, Helm 3 or Helm 4, and to look at what came out."""

import contextlib
import io
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from nodemill.cli import main
from nodemill.common.assets import CHART
from nodemill.values.documents import parse_documents
from tools.binaries import binary

ROOT = Path(__file__).resolve().parents[2]

# The least that renders, but for the groups.
BASE = {
    "kubernetesVersion": "1.34.3",
    "machineImage": "ubuntu",
    "cloudCredentialsSecretName": "cloud",
    "nodeGroupDefaults": {"machineFlavor": "small", "machineCount": 1},
}


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str


def run_nodemill(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())


def run_program(*command, stdin=None, env=None, cwd=None):
    done = subprocess.run(
        [str(part) for part in command],
        input=stdin,
        env=env,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    return Result(done.returncode, done.stdout, done.stderr)


def run_helm(name, *arguments):
    """Helm, cut off from the user's own cluster and namespace."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HELM_")}
    return run_program(binary(name), *arguments, env={**environment, "KUBECONFIG": os.devnull})


def parse_objects(text):
    return [document.data for document in parse_documents(text, "output") if document.data]


class Rendered:
    def __init__(self, result):
        self.text, self.warnings = result.out, result.err
        self.objects = sorted(parse_objects(result.out), key=lambda item: (item["kind"], item["metadata"]["name"]))

    def all(self, kind, group=None):
        return [item for item in self.objects if item["kind"] == kind and group in (None, group_of(item))]

    def one(self, kind, group=None):
        (found,) = self.all(kind, group)
        return found

    def deployment(self, group=None):
        return self.one("MachineDeployment", group)

    def machine(self, group=None):
        return self.one("OpenStackMachineTemplate", group)["spec"]["template"]["spec"]

    def kubeadm(self, group=None):
        return self.one("KubeadmConfigTemplate", group)["spec"]["template"]["spec"]

    def kubelet_args(self, group=None):
        args = self.kubeadm(group)["joinConfiguration"]["nodeRegistration"]["kubeletExtraArgs"]
        return args if isinstance(args, dict) else {arg["name"]: arg["value"] for arg in args}

    def vnodes(self, group=None):
        return sorted(self.all("VNode", group), key=lambda item: int(item["metadata"]["labels"]["virt.dev/slot"]))

    def names(self, group=None):
        return [item["metadata"]["name"] for item in self.objects if group in (None, group_of(item))]


def group_of(manifest):
    labels = manifest["metadata"].get("labels", {})
    return next((value for key, value in labels.items() if key.endswith("/node-group")), None)


def write_layers(folder, layers):
    """Each layer, be it data, text or bytes, as a file named by its number. Returns Helm's arguments for them."""
    arguments = []
    for number, layer in enumerate(layers):
        text = json.dumps(layer, indent=1, ensure_ascii=False) + "\n" if isinstance(layer, dict) else layer
        path = Path(folder) / f"{number}.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        arguments += ["-f", path]
    return arguments


@dataclass(frozen=True)
class Engine:
    name: str

    @property
    def is_renderer(self):
        return self.name == "renderer"

    def run(self, *layers, args=(), release="prod", base=BASE):
        """`base` is 0.yaml, and the layers follow as 1.yaml and so on."""
        with tempfile.TemporaryDirectory() as folder:
            arguments = [*write_layers(folder, [base, *layers]), *args]
            if self.is_renderer:
                result = run_nodemill("render", release, *arguments)
            else:
                result = run_helm(self.name, "template", release, CHART, *arguments)
            return Result(result.status, result.out, result.err.replace(f"{folder}/", ""))

    def render(self, *layers, **options):
        result = self.run(*layers, **options)
        assert result.status == 0, result.err
        return Rendered(result)

    def refusal(self, *layers, **options):
        result = self.run(*layers, **options)
        if result.status == 0:
            pytest.fail(f"{self.name} accepted the values")
        assert result.status == (2 if self.is_renderer else 1)
        assert not result.out
        return result.err


RENDERER = Engine("renderer")
HELMS = [Engine("helm3"), Engine("helm4")]
ENGINES = [RENDERER, *HELMS]


def one_group(**keys):
    return {"nodeGroups": {"web": keys}}
