"""The plan command: its bases, its counts and its gate."""

import json
from pathlib import Path

import pytest

from nodemill.objects.writer import to_stream
from tests.support.engines import BASE, RENDERER, one_group
from tests.support.repository import actions, planned
from tests.support.samples import EVERY_KEY

PROD = ["prod", "-f", "values.yaml"]
VALUES = """\
kubernetesVersion: 1.34.3
machineImage: ubuntu
cloudCredentialsSecretName: cloud
nodeGroupDefaults:
  machineFlavor: m1.large
nodeGroups:
  batch:
    machineCount: 4
  web:
    machineCount: 2
    machineFlavor: m1.small
"""
ALONE = {**BASE, **one_group()}


@pytest.fixture
def change(repository):
    """The plan from one overlay on the smallest values to another."""

    def plan(before, after):
        repository.commit({"base.yaml": ALONE, "values.yaml": before})
        repository.write({"values.yaml": after})
        return repository.plan("prod", "-f", "base.yaml", "-f", "values.yaml")

    return plan


def test_the_json_contract(repository):
    repository.commit({"values.yaml": VALUES})
    repository.write({"values.yaml": VALUES.replace("m1.large", "m1.xlarge")})
    plan = repository.plan(*PROD)
    assert (plan["formatVersion"], plan["totals"]) == (1, {"create": 0, "replace": 4, "delete": 0})
    assert actions(plan) == {"prod/batch": "replace", "prod/web": "none"}
    assert plan["groups"][0] == {
        "release": "prod",
        "namespace": "default",
        "name": "batch",
        "driver": "clusterapi",
        "cluster": "prod",
        "kind": "MachineDeployment",
        "action": "replace",
        "effect": "rollout",
        "machines": {"create": 0, "replace": 4, "delete": 0},
        "minAvailable": 3,
        "maxExisting": 4,
        "atATime": 1,
        "autoscaled": False,
        "causes": [
            {
                "field": "flavor",
                "from": "m1.large",
                "to": "m1.xlarge",
                "key": "nodeGroupDefaults.machineFlavor",
                "source": "values.yaml:5",
                "replaces": True,
                "chart": None,
            }
        ],
        "destroyedDisks": [],
        "deletions": [],
        "inDoubt": 0,
        "unmatched": 0,
        "notes": [],
    }


def test_a_removed_override_is_traced_to_its_old_line(repository):
    repository.commit({"values.yaml": VALUES})
    repository.write({"values.yaml": VALUES.replace("    machineFlavor: m1.small\n", "")})
    (cause,) = repository.plan(*PROD)["groups"][1]["causes"]
    assert (cause["key"], cause["source"]) == ("nodeGroups.web.machineFlavor", "main:values.yaml:11")


def rolling(count, unavailable, surge, **keys):
    return one_group(
        machineCount=count,
        rolloutStrategy={"rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge}},
        **keys,
    )


@pytest.mark.parametrize(
    ("count", "after", "machines", "fewest", "most"),
    [
        (10, rolling(10, 0, 2), (0, 10, 0), 10, 12),
        (10, rolling(10, "25%", "25%"), (0, 10, 0), 8, 13),
        (3, rolling(3, "10%", 0), (0, 3, 0), 2, 3),
        (2, rolling(2, 5, 5), (0, 2, 0), 0, 4),
        (4, rolling(10, 1, 1), (6, 4, 0), 4, 11),
        (10, rolling(4, 1, 1), (0, 4, 6), 3, 10),
        (2, rolling(2, 1, 0, autoscale=True, machineCountMin=1, machineCountMax=9), (7, 2, 0), 0, 9),
    ],
)
def test_counts_and_bounds(change, count, after, machines, fewest, most):
    (group,) = change(one_group(machineCount=count), {**after, "machineImage": "newer"})["groups"]
    assert (tuple(group["machines"].values()), group["minAvailable"], group["maxExisting"]) == (machines, fewest, most)


def static(*addresses, **keys):
    return one_group(driver="libvirt", staticIPs=list(addresses), **{"machineCount": 3, **keys})


def test_only_the_slot_with_a_new_address_is_replaced(change):
    plan = change(static("10.0.0.1-10.0.0.3"), static("10.0.0.1", "10.0.0.9", "10.0.0.3"))
    (group,) = plan["groups"]
    assert (group["machines"]["replace"], group["minAvailable"], plan["errors"]) == (1, 2, [])
    assert [(cause["from"], cause["to"]) for cause in group["causes"]] == [(["10.0.0.2"], ["10.0.0.9"])]


def test_an_address_taken_out_of_the_middle_fails_the_plan(change, nodemill):
    (error,) = change(static("10.0.0.1-10.0.0.4"), static("10.0.0.1", "10.0.0.3-10.0.0.4"))["errors"]
    assert "10.0.0.3 from slot 2 of prod-web to slot 1 of prod-web" in error
    assert nodemill("plan", "prod", "-f", "base.yaml,values.yaml", "--base-ref", "main").status == 1


def test_an_address_moving_to_another_group_fails_the_plan(change):
    moved = {"nodeGroups": {"web": {"enabled": False}, "new": static("10.0.0.1-10.0.0.3")["nodeGroups"]["web"]}}
    assert "slot 0 of prod-web to slot 0 of prod-new" in change(static("10.0.0.1-10.0.0.3"), moved)["errors"][0]


def test_a_renamed_group_is_a_loud_delete_and_create(repository):
    repository.commit({"values.yaml": VALUES})
    repository.write({"values.yaml": VALUES.replace("batch", "jobs")})
    plan = repository.plan(*PROD)
    assert actions(plan) == {"prod/jobs": "create", "prod/web": "none", "prod/batch": "delete"}
    assert plan["warnings"][0].startswith("Is prod/batch renamed to prod/jobs?")
    assert "leave its machines running" in plan["groups"][2]["notes"][0]


@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        ({}, one_group(paused=True, rebuild="1"), "starts only when it is resumed"),
        (one_group(paused=True), {}, "held back starts now"),
        ({}, one_group(rolloutStrategy={"type": "OnDelete"}, rebuild="1"), "only when you delete it"),
        ({}, {"cloudCredentialsSecretName": "renamed"}, "Keep the Secret cloud until the rollout ends"),
        (one_group(deletionProtection=False), one_group(enabled=False), "delete it with the next sync"),
    ],
)
def test_notes(change, before, after, note):
    (found,) = change(before, after)["groups"][0]["notes"]
    assert note in found


@pytest.mark.parametrize("driver", ["clusterapi", "openstack", "libvirt"])
@pytest.mark.parametrize(
    ("edit", "destroyed"),
    [
        ({"rebuild": "1"}, ["data"]),
        ({"machineCount": 0}, ["data"]),
        ({"enabled": False}, ["data"]),
        ({"machineCount": 2}, []),
    ],
)
def test_data_disks_that_go_are_named(change, driver, edit, destroyed):
    keys = {"driver": driver, "additionalBlockDevices": {"data": {"size": 1}}}
    assert change(one_group(**keys), one_group(**keys, **edit))["groups"][0]["destroyedDisks"] == destroyed


def test_each_vnode_that_goes_is_named_with_its_reason(change, nodemill):
    keys = {"driver": "libvirt", "additionalBlockDevices": {"data": {"size": 1}, "kept": {"size": 1, "retain": True}}}
    (group,) = change(one_group(**keys, machineCount=2), one_group(**keys, machineCount=1, rebuild="1"))["groups"]
    replaced, scaled = group["deletions"]
    assert (replaced["reason"], replaced["disks"]) == ("its values have changed", ["data"])
    arguments = ["plan", "prod", "-f", "base.yaml", "-f", "values.yaml", "--base-ref", "HEAD"]
    line = "Deletes {0}{name}{0} with the disk {0}data{0}, because its slot is scaled away."
    assert line.format("", **scaled) in nodemill(*arguments).out
    assert line.format("`", **scaled) in nodemill(*arguments, "--format", "markdown").out


@pytest.mark.parametrize(("limit", "status"), [(0, 1), (4, 1), (5, 0)])
def test_the_gate_counts_replaced_and_deleted_machines(repository, nodemill, limit, status):
    repository.commit({"values.yaml": VALUES})
    repository.write(
        {
            "values.yaml": VALUES.replace("m1.large", "m1.xlarge").replace("Count: 2", "Count: 1")
            + "  new: {machineCount: 9}\n"
        }
    )
    result = nodemill("plan", *PROD, "--base-ref", "main", "--max-disrupted", limit)
    assert (result.status, "replaces 4 machines, one at a time" in result.out) == (status, True)
    assert (f"5 machines, and the limit is {limit}" in result.err) == bool(status)


def project(*names, **keys):
    return {"releases": [{"name": name, "values": [f"{name}.yaml"], **keys} for name in names]}


def test_releases_come_and_go_without_touching_the_work_tree(repository):
    repository.commit({"nodemill.yaml": project("kept", "gone"), "kept.yaml": ALONE, "gone.yaml": ALONE})
    repository.write({"nodemill.yaml": project("kept", "new"), "gone.yaml": None, "new.yaml": ALONE})

    def snapshot():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}

    before = snapshot()
    assert actions(repository.plan("--all")) == {"kept/web": "none", "new/web": "create", "gone/web": "delete"}
    assert actions(repository.plan("kept")) == {"kept/web": "none"}
    assert snapshot() == before


@pytest.mark.parametrize("which", ["--all", "after"])
def test_a_renamed_release_of_the_same_cluster_keeps_its_machines(repository, which):
    repository.commit({"nodemill.yaml": project("before", set=["clusterName=big"]), "before.yaml": ALONE})
    repository.write(
        {"nodemill.yaml": project("after", set=["clusterName=big"]), "before.yaml": None, "after.yaml": ALONE}
    )
    (group,) = repository.plan(which)["groups"]
    assert (group["action"], [cause["field"] for cause in group["causes"]]) == ("update", ["release"])


def test_a_release_moved_to_another_namespace_is_deleted_and_created(repository):
    repository.commit({"nodemill.yaml": project("prod"), "prod.yaml": ALONE})
    repository.write({"nodemill.yaml": project("prod", namespace="other")})
    assert [(group["namespace"], group["action"]) for group in repository.plan("prod", "-n", "other")["groups"]] == [
        ("other", "create"),
        ("default", "delete"),
    ]


def test_new_renamed_and_deleted_files(repository):
    repository.commit({"old.yaml": VALUES, "overlay.yaml": one_group(machineCount=7)})
    repository.write(
        {
            "old.yaml": None,
            "sub/values.yaml": VALUES,
            "overlay.yaml": None,
            "new.yaml": "nodeGroups: {batch: {paused: true}}\n",
        }
    )
    plan = repository.plan("prod", "-f", "sub/values.yaml,overlay.yaml,new.yaml")
    assert actions(plan) == {"prod/batch": "update", "prod/web": "scale"}
    assert plan["warnings"] == ["sub/values.yaml is compared with old.yaml, which it resembles and which is gone."]


def test_a_release_whose_only_file_is_new_or_deleted(repository):
    repository.commit({})
    repository.write({"values.yaml": ALONE})
    assert actions(repository.plan(*PROD)) == {"prod/web": "create"}
    assert "counts as new" in repository.plan(*PROD)["warnings"][0]
    repository.commit({})
    repository.write({"values.yaml": None})
    assert actions(repository.plan(*PROD)) == {"prod/web": "delete"}


def test_links_subfolders_and_ignored_files(repository, monkeypatch):
    Path("sub").mkdir()
    Path("sub/link.yaml").symlink_to("../values.yaml")
    repository.commit({"values.yaml": ALONE, ".gitignore": "local.yaml\n", "sub/local.yaml": {"machineImage": "local"}})
    repository.write({"values.yaml": {**BASE, **one_group(machineCount=2)}})
    monkeypatch.chdir("sub")
    assert actions(repository.plan("prod", "-f", "link.yaml", "-f", "local.yaml")) == {"prod/web": "scale"}


def test_a_link_to_a_folder_that_now_leads_elsewhere(repository):
    Path("current").symlink_to("v1")
    repository.commit({"v1/values.yaml": ALONE, "v2/values.yaml": {**ALONE, "machineImage": "newer"}})
    Path("current").unlink()
    Path("current").symlink_to("v2")
    assert actions(repository.plan("prod", "-f", "current/values.yaml")) == {"prod/web": "replace"}


def test_values_in_a_submodule(repository):
    repository.write({"shared/values.yaml": ALONE})
    for arguments in (["init"], ["add", "."], ["commit", "--message=values"]):
        repository.git("-C", "shared", *arguments)
    repository.commit({})
    assert actions(repository.plan("prod", "-f", "shared/values.yaml")) == {"prod/web": "none"}
    repository.write({"shared/values.yaml": {**ALONE, "machineImage": "newer"}})
    assert actions(repository.plan("prod", "-f", "shared/values.yaml")) == {"prod/web": "replace"}


def test_a_moved_project_file_is_compared_with_its_former_self(repository):
    repository.commit({"nodemill.yaml": project("a", "b", "c"), **dict.fromkeys(["a.yaml", "b.yaml", "c.yaml"], ALONE)})
    repository.write(dict.fromkeys(["nodemill.yaml", "a.yaml", "b.yaml", "c.yaml"]))
    repository.write({"fleet/nodemill.yaml": project("a", "b"), "fleet/a.yaml": ALONE, "fleet/b.yaml": ALONE})
    assert actions(repository.plan("--all", "--config", "fleet/nodemill.yaml")) == {
        "a/web": "none",
        "b/web": "none",
        "c/web": "delete",
    }


def test_an_overlays_removed_line_is_blamed_and_not_the_one_below(repository):
    repository.commit({"values.yaml": VALUES, "prod.yaml": "nodeGroups:\n  web:\n    machineFlavor: big\n"})
    repository.write({"prod.yaml": ""})
    assert repository.plan(*PROD, "-f", "prod.yaml")["groups"][1]["causes"][0]["source"] == "main:prod.yaml:3"


def test_flux_config_maps_without_credentials(repository):
    def config_map(flavor):
        text = VALUES.replace("cloudCredentialsSecretName: cloud", "controlPlane: {}").replace("m1.large", flavor)
        return {"apiVersion": "v1", "kind": "ConfigMap", "data": {"values.yaml": text}}

    release = {
        "name": "nodes",
        "values": [{"file": "prod/configmap.yaml", "key": r"data.values\.yaml"}],
        "set": ["clusterName=prod"],
    }
    repository.commit({"nodemill.yaml": {"releases": [release]}, "prod/configmap.yaml": config_map("m1.large")})
    repository.write({"prod/configmap.yaml": config_map("m1.xlarge")})
    assert repository.plan("--all")["groups"][0]["causes"][0]["source"] == "prod/configmap.yaml:8"


def test_errors_name_the_ref(repository, nodemill):
    repository.commit({"values.yaml": VALUES + "typo: 1\n"})
    repository.write({"values.yaml": VALUES})
    assert "main:values.yaml:12: typo: unknown key" in nodemill("plan", *PROD, "--base-ref", "main").out
    assert "git knows no commit '--help'" in nodemill("plan", *PROD, "--base-ref=--help").err
    assert "typo.yaml: cannot read this file" in nodemill("plan", "prod", "-f", "typo.yaml", "--base-ref", "main").err


@pytest.mark.parametrize("sample", [0, 2])
def test_every_form_of_our_own_output_is_no_change(repository, nodemill, engine, sample):
    repository.write(
        {"values.yaml": EVERY_KEY[sample], "nodemill.yaml": {"releases": [{"name": "prod", "values": ["values.yaml"]}]}}
    )
    rendered = engine.render(base=EVERY_KEY[sample])
    repository.write(
        {"stream.yaml": rendered.text, "list.json": json.dumps({"kind": "List", "items": rendered.objects})}
    )
    nodemill("golden", "update")
    nodemill("render", "--all", "-o", "tree", "--include-secrets")
    for base in ("stream.yaml", "list.json", "golden", "tree"):
        plan = planned("--all", "--base", base)
        assert (set(actions(plan).values()), plan["objects"]) == ({"none"}, []), base


FOREIGN = """\
{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: prod}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha7
kind: OpenStackMachineTemplate
metadata: {name: by-hand}
spec: {template: {spec: {flavor: tiny, image: ubuntu, cloudName: openstack, identityRef: {kind: Secret, name: cloud}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: prod-web}
spec:
  clusterName: prod
  replicas: 1
  template: {spec: {version: v1.34.3, infrastructureRef: {name: by-hand}, bootstrap: {configRef: {name: elsewhere}}}}
---
{kind: MachineDeployment, metadata: {name: prod-old}, spec: {clusterName: prod, replicas: 2}}
---
{kind: MachineDeployment, metadata: {name: other-web}, spec: {clusterName: other, replicas: 5}}
"""


def test_manifests_from_another_tool(repository):
    repository.write({"values.yaml": ALONE, "base.yaml": FOREIGN})
    plan = planned(*PROD, "-n", "clusters", "--base", "base.yaml")
    assert (actions(plan), plan["objects"]) == ({"prod/web": "replace", "prod/old": "delete"}, [])
    replacing = [(cause["field"], cause["from"]) for cause in plan["groups"][0]["causes"] if cause["replaces"]]
    assert replacing == [("flavor", "tiny"), ("bootstrapTemplate", "elsewhere")]


def test_a_fix_to_generated_text_replaces_nothing(repository):
    values = {**ALONE, "registryMirrors": {"ghcr.io": ["https://a.example.org"]}}
    older = RENDERER.render(base=values).text.replace("systemctl restart", "service restart")
    repository.write({"values.yaml": values, "base.yaml": older})
    assert actions(planned(*PROD, "--base", "base.yaml")) == {"prod/web": "update"}


@pytest.mark.parametrize(
    ("base", "message"),
    [
        (VALUES, "base.yaml:1: this is not a Kubernetes object"),
        (
            to_stream([{"kind": "MachineDeployment", "metadata": {"name": "prod-web"}, "spec": {"replicas": "many"}}]),
            "do not fit their CRD",
        ),
    ],
    ids=["values", "malformed"],
)
def test_a_bad_base(repository, nodemill, base, message):
    repository.write({"values.yaml": ALONE, "base.yaml": base})
    result = nodemill("plan", *PROD, "--base", "base.yaml")
    assert (result.status, message in result.err) == (2, True)


def test_scaling_to_nothing_is_marked_and_has_one_cause(change, nodemill):
    (group,) = change(one_group(machineCount=3), one_group(machineCount=0))["groups"]
    assert [cause["key"] for cause in group["causes"]] == ["nodeGroups.web.machineCount"]
    report = nodemill("plan", "prod", "-f", "base.yaml", "-f", "values.yaml", "--base-ref", "main").out
    assert report.startswith("! prod/web: deletes 3 machines")
