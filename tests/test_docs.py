import os
import re
import shlex
from pathlib import Path

import pytest
import yaml

from nodemill.cli import make_parser
from nodemill.common.assets import KEYS, chart_data
from nodemill.values.releases import load_project
from nodemill.values.schema import VALUES_SCHEMA
from tests.support.charts import registry_with_tls
from tests.support.engines import (
    BASE,
    HELMS,
    RENDERER,
    ROOT,
    Rendered,
    one_group,
    parse_objects,
    run_helm,
    write_layers,
)
from tests.support.manual import PAGES, Reader, blocks_of
from tests.support.repository import Repository
from tools.derived import derived_files
from tools.reference import generated_files, tables
from tools.schema_keys import keys_of

GENERATED = derived_files() | generated_files()
CLUSTER_STARTER = (ROOT / "renderer/nodemill/starter/templates/cluster.yaml").read_text()


NEED_A_SERVER = {"gitops", "machines", "runbook", "whole-cluster"}  # each of these pages has a test of its own
WRONG_ON_PURPOSE = ("machineCuont", "maxUnhealthy: 25%}}\n$")


def subject(text):
    """What a block of YAML has the values of, if it has any."""
    keys = next(yaml.safe_load_all(text)).keys()
    if keys & {"apiVersion", "nodemill", "plan", "releases", "repos"} or re.search("|".join(WRONG_ON_PURPOSE), text):
        return None
    if text.startswith("# addons.yaml"):
        return "add-ons"
    is_upgrade = keys == {"kubernetesVersion"}
    return "a cluster" if is_upgrade or keys & {"cluster", *KEYS["clusterLevelKeys"]} else "groups"


def examples(wanted):
    found = [
        pytest.param(block.text, id=page.stem)
        for page in PAGES.values()
        for block in blocks_of(page.read_text())
        if block.language == "yaml" and subject(block.text) == wanted
    ]
    assert found, f"the docs have no values of {wanted}"
    return found


def pages_with_commands():
    def has_commands(page):
        return any(block.language in ("sh", "console") for block in blocks_of(PAGES[page].read_text()))

    return list(filter(has_commands, PAGES))


def anchors(page):
    titles = re.findall("^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text() == GENERATED[path], "run make generate"


def test_every_key_has_a_description():
    keys = [*keys_of(VALUES_SCHEMA), *(key for keys, _ in tables().values() for key in keys)]
    assert [key.name for key in keys if not key.said("description")] == []


@pytest.mark.parametrize("text", examples("groups"))
def test_values_examples_render_without_a_warning(engine, text):
    """One that is not complete goes over the least that renders."""
    keys = yaml.safe_load(text).keys()
    group = {} if "nodeGroups" in keys else one_group(driver="libvirt") if "join" in keys else one_group()
    base = {} if {"machineImage", "nodeGroups"} <= keys else {**BASE, **group}
    rendered = engine.render(text, base=base)
    assert (rendered.warnings, bool(rendered.vnodes() or rendered.all("MachineDeployment"))) == ("", True)


@pytest.mark.parametrize("text", examples("a cluster"))
def test_cluster_examples_render_alike_and_without_a_warning(text):
    """One that is not complete goes over the starter, which the guide has its reader edit."""
    is_complete = {"cluster", "nodeGroups"} <= yaml.safe_load(text).keys()
    layers = [text] if is_complete else [CLUSTER_STARTER, text]
    ours, *helms = (engine.render(*layers, base={}) for engine in (RENDERER, *HELMS))
    assert [(rendered.warnings, rendered.objects) for rendered in (ours, *helms)] == [("", ours.objects)] * 3
    assert ours.one("KubeadmControlPlane")
    assert ours.objects != RENDERER.render(CLUSTER_STARTER, base={}).objects, "the example has no effect"


@pytest.mark.peer
@pytest.mark.parametrize("text", examples("add-ons"))
def test_addon_examples_give_the_cluster_a_cni_and_a_cloud_controller(text, tmp_path):
    """Each goes over the first. That chart ignores unknown keys, so its own values have to know ours."""
    chart = Path(os.environ["PEER_CHART"]).with_name("cluster-addons")
    assert yaml.safe_load(text).keys() <= yaml.safe_load((chart / "values.yaml").read_text()).keys()
    layers = write_layers(tmp_path, [*examples("add-ons")[0].values, text])
    objects = parse_objects(run_helm("helm3", "template", "edge-addons", chart, *layers).out)
    specs = [item["spec"] for item in objects if item["kind"] == "HelmRelease"]
    early = {spec["releaseName"] for spec in specs if (spec["clusterName"], spec["bootstrap"]) == ("edge", True)}
    assert {"cni-cilium" if "cilium" in text else "cni-calico", "ccm-openstack"} <= early


@pytest.mark.parametrize("page", [page for page in pages_with_commands() if Path(page).stem not in NEED_A_SERVER])
def test_a_reader_gets_what_the_page_shows(page, nodemill, tmp_path_factory):
    if page == "README.md":
        nodemill("init", "edge", "--cluster")
        Repository().commit({})
    Reader(page, tmp_path_factory.mktemp("programs")).follow()


def test_the_set_ups_for_flux_and_argo_cd(nodemill, tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("programs"), str(tmp_path_factory.mktemp("home"))
    with registry_with_tls(folder) as (host, certificate):
        variables = {"SSL_CERT_FILE": str(certificate), "XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home}
        Reader("docs/guides/gitops.md", folder, {"registry.example.org": host}, **variables).follow()
    arguments = ("prod-nodes", "-n", "clusters")
    umbrella = Rendered(run_helm("helm3", "template", *arguments, "charts/prod"))
    ours = Rendered(nodemill("render", *arguments, "-f", "charts/prod/values.yaml", "--values-key", "nodemill"))
    assert (umbrella.objects, ours.deployment()["spec"]["replicas"]) == (ours.objects, 15)


def test_the_project_examples_load(nodemill):
    first, second = blocks_of(PAGES["docs/reference/project.md"].read_text())
    Path("nodemill.yaml").write_text(second.text)
    assert [release.name for release in load_project()] == ["prod", "edge", "flux", "plain"]
    Path("nodemill.yaml").write_text(first.text)
    assert load_project()[0].files[1].key == r"data.values\.yaml"


def test_the_python_example_runs(nodemill, tmp_path_factory):
    page = "docs/reference/commands.md"
    Reader(page, tmp_path_factory.mktemp("programs")).follow()
    names = {}
    exec(re.search("```python\n(.*?)nodemill.apply", PAGES[page].read_text(), re.DOTALL)[1], names)
    assert names["plan"].totals.create == 8


@pytest.mark.parametrize("page", PAGES.values(), ids=list(PAGES))
def test_commands_parse_and_links_lead_somewhere(page):
    text = page.read_text()
    scripts = "".join(block.text for block in blocks_of(text) if block.language in ("shell", "yaml"))
    for command in re.findall(r"(?:^|- |\| )nodemill ([^|&>\n]*)", scripts, re.MULTILINE):
        assert make_parser().parse_args(shlex.split(command, comments=True)).run
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_manual_lists_every_page():
    index = PAGES["docs/README.md"].read_text()
    assert [page for page in PAGES if "README" not in page and f"({page.removeprefix('docs/')})" not in index] == []


def test_the_version_in_the_examples_is_this_one():
    found = re.findall(
        r"(?:nodemill[-:]|tag: |nodemill, version: )(\d+\.\d+\.\d+)", "".join(map(Path.read_text, PAGES.values()))
    )
    assert set(found) == {chart_data("Chart.yaml")["version"]}
