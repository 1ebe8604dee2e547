"""`render -o`: a tree for Argo CD and Flux."""

import itertools
import os
from pathlib import Path

import pytest

from nodemill.objects.normalize import as_authored
from tests.support.cluster import without_control_planes
from tests.support.engines import BASE, ROOT, Rendered, Result, one_group, parse_objects, run_program
from tests.support.repository import planned
from tests.support.samples import EVERY_KEY
from tools.binaries import binary
from tools.upstream_crds import hyperconverged_crd

TWO_GROUPS = {**BASE, "nodeGroups": {"web": {}, "lab": {"driver": "kwok"}}}
WITH_SECRET = {**BASE, **one_group(), "cloudCredentialsSecretName": "", "clouds": {"openstack": {"password": "a"}}}


@pytest.fixture
def render(repository, nodemill):
    def run(values, *flags):
        repository.write({"values.yaml": values})
        return nodemill("render", "prod", "-f", "values.yaml", "-o", "tree", *flags)

    return run


def contents():
    return {str(path): path.read_bytes() for path in Path("tree").rglob("*") if path.is_file()}


def kustomize_build():
    result = run_program(binary("kustomize"), "build", "tree")
    assert (result.status, result.err) == (0, "")
    return result.out


@pytest.mark.parametrize("sample", range(len(EVERY_KEY)))
def test_kustomize_builds_what_render_prints(render, nodemill, sample):
    render(EVERY_KEY[sample], "--include-secrets")
    built = Rendered(Result(0, kustomize_build(), ""))
    printed = Rendered(nodemill("render", "prod", "-f", "values.yaml"))
    assert [
        as_authored(item) for item in built.objects if item["kind"] != "CustomResourceDefinition"
    ] == printed.objects
    needed = (3 if printed.all("VNode") else 0) + ("gpuJobs" in EVERY_KEY[sample])
    assert len(built.all("CustomResourceDefinition")) == needed


def test_annotations_order_the_objects_and_keep_the_crds(render):
    render(TWO_GROUPS)
    annotations = {item["kind"]: item["metadata"]["annotations"] for item in parse_objects(kustomize_build())}
    waves = {kind: int(found["argocd.argoproj.io/sync-wave"]) for kind, found in annotations.items()}
    assert waves["CustomResourceDefinition"] < waves["StaticIPAllocation"] < waves["ConfigMap"] < waves["VNode"] == 0
    assert waves["OpenStackMachineTemplate"] < waves["MachineDeployment"]
    assert annotations["CustomResourceDefinition"]["kustomize.toolkit.fluxcd.io/prune"] == "disabled"


def test_only_changed_files_are_written_and_only_ours_removed(render):
    render(TWO_GROUPS)
    Path("tree/mine.yaml").write_text("mine")
    Path("tree/prod-lab.configmap.yaml").write_text("edited")
    inodes = {path: path.stat().st_ino for path in Path("tree").glob("prod-web*")}

    assert (
        "prod-lab.configmap.yaml: this is no longer rendered, but it was edited"
        in render({**BASE, **one_group(machineFlavor="big")}).err
    )
    assert sorted(path.name.split(".")[1] for path in inodes if path.stat().st_ino == inodes[path]) == [
        "kubeadmconfigtemplate",
        "machinehealthcheck",
    ]
    assert {path.name for path in set(Path("tree").iterdir()) - inodes.keys()} == {
        ".nodemill-index",
        "kustomization.yaml",
        "mine.yaml",
        "prod-lab.configmap.yaml",
    }


def test_an_edited_file_is_written_anew_with_a_warning(render):
    render(TWO_GROUPS)
    before = contents()
    Path("tree/kustomization.yaml").write_text("edited")
    assert "kustomization.yaml: this was edited, and is written anew" in render(TWO_GROUPS).err
    assert contents() == before


def test_a_file_of_somebody_else_is_never_replaced(render, repository):
    repository.write({"tree/kustomization.yaml": "mine"})
    result = render(TWO_GROUPS)
    assert (result.status, contents()) == (2, {"tree/kustomization.yaml": b"mine"})


def test_an_edited_index_reaches_nothing_outside(render, repository):
    render(TWO_GROUPS)
    index = Path("tree/.nodemill-index")
    digest = next(line for line in index.read_text().splitlines() if line.endswith(" kustomization.yaml")).split()[0]
    repository.write({"outside.yaml": Path("tree/kustomization.yaml").read_text()})
    index.write_text(index.read_text() + f"{digest}  ../outside.yaml\n{digest}  {Path.cwd()}/outside.yaml\n")
    render(TWO_GROUPS)
    assert Path("outside.yaml").exists()


def test_after_an_interruption_every_file_is_whole_and_any_rerun_converges(render, monkeypatch):
    old, new = {**BASE, **one_group()}, {**TWO_GROUPS, "machineImage": "newer"}
    render(new)
    complete = contents()
    render(old)
    original, rename = contents(), os.replace

    for renames_left in itertools.count():
        allowed = iter(range(renames_left))

        def interrupted(*paths, allowed=allowed):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            rename(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", interrupted)
            status = render(new).status
        assert all(
            content in (original.get(name), complete.get(name))
            for name, content in contents().items()
            if name.endswith(".yaml")
        )
        render(old)
        assert contents() == original
        if status == 0:
            break
    assert renames_left > 10


def test_secrets_go_in_only_when_asked_for(render):
    secret = Path("tree/prod-cloud-credentials.secret.yaml")
    render(WITH_SECRET, "--include-secrets")
    assert secret.stat().st_mode & 0o077 == 0

    warning = render(WITH_SECRET).err
    assert (
        "the Secret prod-cloud-credentials is left out; provide it in the namespace default with the keys clouds.yaml"
        in warning
    )
    assert not secret.exists()
    assert planned("prod", "-f", "values.yaml", "--base", "tree")["objects"] == []
    assert "would put a password hash or a token into the tree" in render(EVERY_KEY[0]).err


@pytest.mark.server
def test_the_api_server_accepts_the_built_tree(cluster, nodemill):
    cluster.serve()
    nodemill("render", "--all", "--config", ROOT / "nodemill.yaml", "-o", "tree")
    built = parse_objects(kustomize_build())
    for namespace in {item["metadata"].get("namespace", "default") for item in built}:
        cluster.try_kubectl("create", "namespace", namespace)
    ours = [item for item in built if item["kind"] == "CustomResourceDefinition"]
    cluster.install_crds([*ours, hyperconverged_crd("v1.18.1")])
    cluster.apply(without_control_planes(built), "--server-side")
    assert "prod-general" in cluster.get("machinedeployments", "clusters")
    assert len([name for name in cluster.get("vnodes", "lab") if name.startswith("lab-")]) == 5
