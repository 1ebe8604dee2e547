"""Promise 1: the renderer, Helm 3 and Helm 4 give equal objects, or all refuse."""

import json
import random
import re
import shutil

import pytest

from nodemill.common.assets import CHART
from tests.support.engines import ENGINES, HELMS, RENDERER, ROOT, Rendered, one_group, run_helm, run_nodemill
from tests.support.generator import AWKWARD_TEXT, SEEDS, random_case
from tests.support.samples import (
    API_VERSIONS,
    CLUSTER_VERSIONS,
    EVERY_CLUSTER_KEY,
    EVERY_KEY,
    EVERY_ROLLOUT_KEY,
    for_versions,
)


def exactly(rendered):
    """As text, because Python holds true, 1 and 1.0 to be equal."""
    return json.dumps(rendered.objects, indent=1, sort_keys=True)


def assert_engines_agree(*layers, **options):
    ours, *theirs = (engine.run(*layers, **options) for engine in ENGINES)
    for result in theirs:
        assert (result.status == 0) == (ours.status == 0), ours.err + result.err
        if ours.status == 0:
            assert exactly(Rendered(result)) == exactly(Rendered(ours))
        elif refusal := re.search(r"execution error at \(.*?\): (.*)", result.err):
            assert refusal[1].strip() in ours.err or "xxh3" in refusal[1]
        else:
            assert re.search("schema|failed parsing --set", result.err), "the chart crashed"
    return ours.status == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_random_values(seed):
    (base, overlay), arguments = random_case(random.Random(seed))
    assert_engines_agree(overlay, base=base, args=["-n", "north", *arguments])


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_random_clusters(seed):
    (base, overlay), arguments = random_case(random.Random(seed), EVERY_CLUSTER_KEY, CLUSTER_VERSIONS)
    assert_engines_agree(overlay, base=base, args=["-n", "north", *arguments])


@pytest.mark.parametrize("seed", SEEDS[::6])
def test_random_rollouts(seed):
    (base, overlay), arguments = random_case(random.Random(seed), EVERY_ROLLOUT_KEY, CLUSTER_VERSIONS)
    assert_engines_agree(overlay, base=base, args=["-n", "north", *arguments])


@pytest.mark.parametrize("cluster_api", ["v1beta1", "v1beta2"])
@pytest.mark.parametrize("sample", EVERY_ROLLOUT_KEY)
def test_every_key_of_a_rollout(sample, cluster_api):
    assert assert_engines_agree(base=for_versions(sample, cluster_api, "v1beta1"))


def test_the_generator_makes_both_valid_and_invalid_values():
    cases = [random_case(random.Random(seed)) for seed in SEEDS[::4]]
    accepted = sum(RENDERER.run(overlay, base=base, args=args).status == 0 for (base, overlay), args in cases)
    assert 0.3 < accepted / len(cases) < 0.8


@pytest.mark.parametrize("versions", API_VERSIONS, ids="-".join)
@pytest.mark.parametrize("sample", range(len(EVERY_KEY)))
@pytest.mark.slow
def test_every_key(sample, versions):
    assert assert_engines_agree(base=for_versions(EVERY_KEY[sample], *versions))


@pytest.mark.parametrize("versions", CLUSTER_VERSIONS, ids="-".join)
@pytest.mark.parametrize("sample", range(len(EVERY_CLUSTER_KEY)))
def test_every_key_of_a_cluster(sample, versions):
    assert assert_engines_agree(base=for_versions(EVERY_CLUSTER_KEY[sample], *versions))


def test_awkward_text_wherever_it_can_end_a_document():
    groups = {
        f"g{index}": {
            "machineSSHKeyName": text,
            "rebuild": text,
            "machineMetadata": {"note": text},
            "kubeadmConfigSpec": {"files": [{"path": "/f", "content": text}], "preKubeadmCommands": [text or "x"]},
        }
        for index, text in enumerate(AWKWARD_TEXT)
    }
    assert assert_engines_agree({"nodeGroups": groups})


def test_crds(nodemill):
    assert assert_engines_agree(one_group(), args=["--include-crds"])
    with_crds = RENDERER.render(one_group(), args=["--include-crds"])
    assert with_crds.all("CustomResourceDefinition") == Rendered(nodemill("crds")).objects
    assert with_crds.text == nodemill("crds").out + RENDERER.render(one_group()).text


def test_numbers_in_the_credentials():
    cloud = {"timeouts": [0.00001, -1.5e-7, 1e21, 10**7, 2.5], "note": '1e-05 " 1e-05'}
    assert assert_engines_agree({"cloudCredentialsSecretName": "", "clouds": {"openstack": cloud}})


def test_a_release_so_large_that_the_chart_writes_json():
    groups = {f"g{index}": {"rebuild": AWKWARD_TEXT[index % len(AWKWARD_TEXT)]} for index in range(101)}
    assert assert_engines_agree({"nodeGroups": groups})
    assert 'spec: {"flavor":"small"' in HELMS[0].render({"nodeGroups": groups}).text


@pytest.mark.parametrize(
    "files",
    [["minimal"], ["autoscaled"], ["cluster"], ["lab"], ["hpc"], ["production/base", "production/prod"]],
    ids="+".join,
)
def test_examples(files):
    assert assert_engines_agree(*((ROOT / "values" / f"{name}.yaml").read_text() for name in files), base={})


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("enabled", [True, False])
def test_as_a_subchart(helm, enabled, tmp_path):
    shutil.copytree(CHART, tmp_path / "charts/nodemill")
    dependency = {"name": "nodemill", "version": "*", "alias": "nodes", "condition": "nodes.enabled"}
    chart = {"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": [dependency]}
    (tmp_path / "Chart.yaml").write_text(json.dumps(chart))
    shared = {"kubernetesVersion": "1.34.3", "machineImage": "{{ .Values.global.os }}", "machineMetadata": {"a": 1}}
    (tmp_path / "values.yaml").write_text(json.dumps({"global": {"os": "debian"}, "nodes": shared}))
    group = {"machineFlavor": "small", "machineCount": 0, "machineMetadata": {"a": None, "b": 2}, "nodeLabels": None}
    (tmp_path / "site.yaml").write_text(json.dumps({"nodes": {"enabled": enabled, "nodeGroups": {"web": group}}}))

    theirs = run_helm(helm, "template", "prod", tmp_path, "-f", tmp_path / "site.yaml")
    files = ["-f", tmp_path / "values.yaml", "-f", tmp_path / "site.yaml"]
    ours = run_nodemill("render", "prod", *files, "--values-key", "nodes")

    assert (theirs.status, ours.status) == (0, 0), theirs.err + ours.err
    assert exactly(Rendered(theirs)) == exactly(Rendered(ours))
    if enabled:
        assert Rendered(ours).machine()["image"] == {"filter": {"name": "debian"}}
        assert Rendered(ours).machine()["serverMetadata"] == [{"key": "b", "value": "2"}]
    else:
        assert Rendered(ours).objects == []
