"""Changes to our own values that do more, or less, than their objects suggest."""

import pytest

from nodemill.objects.writer import to_stream
from nodemill.reports.text import to_text
from tests.support.engines import BASE, RENDERER, one_group
from tests.support.plans import fleet_of, plan_between
from tests.support.pools import control_plane, deployment, plan_of, template
from tests.support.repository import effects

UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
AUTOSCALED = {"autoscale": True, "machineCountMin": 2, "machineCountMax": 8}


def plan(before, after):
    return plan_between(*(fleet_of(BASE, one_group(machineCount=3), side) for side in (before, after)))


@pytest.mark.parametrize(
    ("after", "key"),
    [({"controlPlane": {"machineFlavor": "large"}}, "controlPlane.machineFlavor"), ({}, "controlPlane")],
)
def test_a_change_to_skipped_keys_is_never_no_change(after, key):
    before = {"clusterName": "main", "controlPlane": {"machineFlavor": "small"}}
    report = to_text(plan(before, {"clusterName": "main", **after}))
    assert (f"uses: {key}" in report, "--base OLD --head NEW" in report, "No changes" in report) == (True, True, False)
    assert to_text(plan(before, before)) == "No changes to 1 node group.\n"


@pytest.mark.parametrize("driver", ["clusterapi", "kwok"])
@pytest.mark.parametrize("hold", [{"paused": True}, {"rolloutStrategy": {"type": "OnDelete"}}])
def test_offline_a_rollout_that_may_have_been_held_back_is_unknown(driver, hold):
    (group,) = plan(one_group(driver=driver, **hold), one_group(driver=driver)).groups
    assert (group.effect, group.action, group.machines.replace) == ("unknown", "replace", 3)


def test_a_new_group_that_is_paused_gets_no_machines():
    assert plan({}, {"nodeGroups": {"db": {"paused": True}}}).totals.create == 0


@pytest.mark.parametrize(
    ("before", "after", "warning"),
    [
        ({"kubernetesVersion": "1.30.1"}, {}, "skips a minor version"),
        ({}, {"kubernetesVersion": "1.33.1"}, "goes back to an older minor"),
        ({"machineImageId": UUID, "kubernetesVersion": "1.34.2"}, {"machineImageId": UUID}, "on the same image"),
        ({}, one_group(kubernetesVersion="1.35.0"), "no machine of 1.35.0 beside a control plane of 1.34.3"),
        (
            one_group(kubernetesVersion="1.33.1"),
            one_group(kubernetesVersion="1.33.1", rebuild="1"),
            "no machine of 1.33.1 beside a control plane of 1.34.3",
        ),
        ({"kubernetesVersion": "1.33.1"}, {}, None),
        ({}, one_group(kubernetesVersion="1.34.4"), None),
    ],
)
def test_versions_that_go_wrong(before, after, warning):
    assert [warning in found for found in plan(before, after).warnings] == ([True] if warning else [])


def test_a_removed_group_that_is_protected_runs_on_and_the_advice_works():
    removed, unprotected = one_group(enabled=False), one_group(**AUTOSCALED, deletionProtection=False)
    report = to_text(plan(one_group(**AUTOSCALED), removed))
    assert "prod/web: leaves the group running, with 8 machines" in report
    assert "0 to delete. It leaves 8 machines of removed groups running." in report
    assert "deletionProtection: false" in report
    assert "prod/web: deletes the group, with 8 machines" in to_text(plan(unprotected, removed))


def test_a_count_of_0_on_an_autoscaled_group_is_not_ignored_in_silence():
    assert "set autoscale: false" in RENDERER.render(one_group(**AUTOSCALED, machineCount=0)).warnings


@pytest.mark.parametrize("switch", [(True, False), (False, None)])
def test_a_change_of_protection_is_blamed_on_its_own_key(switch):
    sides = (fleet_of(BASE, one_group(machineCount=3, deletionProtection=value)) for value in switch)
    (cause,) = plan_between(*sides, knows_values=False).groups[0].causes
    assert cause.key.endswith("deletionProtection")


@pytest.fixture
def other_tools_objects():
    """A cluster whose worker's metadata the openstack-cluster chart has leaked into the control plane."""

    def machines(name):
        spec = {
            "flavor": "small",
            "image": {"filter": {"name": "ubuntu"}},
            "serverMetadata": [{"key": "team", "value": "a"}],
        }
        found = template(
            "OpenStackMachineTemplate", name, **spec, identityRef={"name": "cloud", "cloudName": "openstack"}
        )
        found["apiVersion"] = found["apiVersion"].replace("v1beta2", "v1beta1")
        found["metadata"]["annotations"] = {"capi.stackhpc.com/template-checksum": "1"}
        return found

    web = deployment("main", machines=machines("web"), selector={"matchLabels": {"pool": "web"}})
    web["spec"]["template"]["metadata"] = {"labels": {"pool": "web"}}
    parts = [machines("web"), machines("plane"), template("KubeadmConfigTemplate")]
    return [*parts, web, control_plane("main", machines=machines("plane"))]


def test_adopt_says_how_to_keep_the_control_plane(repository, nodemill, other_tools_objects):
    repository.write({"old.yaml": to_stream(other_tools_objects)})
    notes = nodemill("adopt", "prod", "--from", "old.yaml").err
    assert 'add this to controlPlane: machineMetadata: {"team": "a"}' in notes


@pytest.mark.parametrize("lists_the_old_tool", [False, True])
def test_the_change_that_adopts_a_group_disrupts_nothing(repository, nodemill, other_tools_objects, lists_the_old_tool):
    web = other_tools_objects[3]
    web["metadata"]["annotations"] = {"helm.sh/resource-policy": "keep"}
    old = [{"name": "main", "manifests": "old.yaml"}] if lists_the_old_tool else []
    unrelated = {"name": "lab", "values": ["lab.yaml"]}
    files = {"old.yaml": to_stream(other_tools_objects), "lab.yaml": {**BASE, "nodeGroups": {"db": {}}}}
    repository.commit({**files, "nodemill.yaml": {"releases": [unrelated, *old]}})
    repository.write(
        {
            "values.yaml": nodemill("adopt", "prod", "--from", "old.yaml").out,
            "old.yaml": to_stream([other_tools_objects[1], other_tools_objects[4]]),
            "nodemill.yaml": {"releases": [unrelated, *old, {"name": "prod", "values": ["values.yaml"]}]},
        }
    )
    found = repository.plan("--all")
    assert (effects(found), set(found["totals"].values())) == ({"web": ("inPlace", 0)}, {0})
    assert (
        "prod/web: adopts the group, with 2 machines, and replaces none"
        in nodemill("plan", "--all", "--base-ref=main").out
    )


def test_a_paused_cluster_holds_its_pools_back():
    def objects(paused):
        cluster = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "spec": {"paused": paused}}
        return [{**cluster, "metadata": {"name": "prod", "namespace": "default"}}, control_plane(), deployment()]

    assert [group.effect for group in plan_of(objects(True), objects(False)).groups] == ["unknown"] * 2


@pytest.mark.parametrize(("values", "stalls"), [(["web"], False), (["web", "db"], True)])
def test_a_selector_that_cluster_api_cannot_read(values, stalls):
    before = deployment()
    before["spec"]["template"]["metadata"] = {"labels": {"pool": "web"}}
    selector = {"matchExpressions": [{"key": "pool", "operator": "In", "values": values}]}
    errors = plan_of([before], [{**before, "spec": {**before["spec"], "selector": selector}}]).errors
    assert ["stops managing" in error for error in errors] == [True] * stalls
