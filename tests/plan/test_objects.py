"""The planner on objects alone, with no values behind them."""

import copy

import pytest

import nodemill
from nodemill.objects import kinds
from nodemill.objects.redaction import redact
from nodemill.objects.reference import Reference
from nodemill.plan.compare import Base, Head, PlannedRelease, make_plan
from nodemill.plan.model import Cause, Machines
from nodemill.reports.markdown import to_markdown
from tests.support.engines import BASE, one_group, run_nodemill
from tests.support.markers import MARKER, assert_no_marker

VALUES = nodemill.Values({**BASE, **one_group(machineCount=3)})


def plan_of(before, after):
    return make_plan(Base(before), Head(after, [PlannedRelease("prod", "default", "prod")]))


def named(api_version, kind, **fields):
    metadata = {"name": "prod", "namespace": "default", "labels": {"virt.dev/release": "prod"}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def with_machine(edit):
    objects = copy.deepcopy(nodemill.render(VALUES, "prod"))
    (deployment,) = (item for item in objects if item["kind"] == "MachineDeployment")
    edit(deployment["spec"]["template"]["spec"])
    return objects


def test_a_cluster_of_another_api_group_is_another_object():
    ours, database = named("cluster.x-k8s.io/v1beta2", "Cluster"), named("postgresql.cnpg.io/v1", "Cluster")
    assert Reference.of(ours) != Reference.of(database)
    assert [item.action for item in plan_of([database], [ours]).objects] == ["create", "delete"]
    assert [(item.action, item.before) for item in plan_of([ours, database], [ours]).objects] == [
        ("delete", (database,))
    ]


def test_another_api_version_is_the_same_object():
    before, after = (named(f"cluster.x-k8s.io/{version}", "Cluster") for version in ("v1beta1", "v1beta2"))
    assert [item.action for item in plan_of([before], [after]).objects] == ["update"]


def test_a_machine_deployment_of_another_api_group_is_not_ours_to_replace():
    objects = nodemill.render(VALUES, "prod")
    (deployment,) = (item for item in objects if item["kind"] == "MachineDeployment")
    other = {**deployment, "apiVersion": "machine.sapcloud.io/v1alpha1", "metadata": {"name": "prod-web"}}
    plan = nodemill.make_plan(VALUES, "prod", base=[*objects, other])
    assert ([group.action for group in plan.groups], plan.objects) == (["none"], ())


def test_no_two_kinds_in_the_table_share_a_name():
    assert [kinds.find(kind.name) for kind in kinds.ALL] == list(kinds.ALL)


def test_the_table_has_every_row_and_every_kind_that_a_link_names():
    assert {value for value in vars(kinds).values() if isinstance(value, kinds.Kind)} <= set(kinds.ALL)
    assert {kinds.find(link.kind) for kind in kinds.ALL for link in kind.links} <= set(kinds.ALL)


def test_an_unknown_kind_is_applied_between_the_definitions_and_the_workloads():
    kind = kinds.kind_of(named("example.org/v1", "Widget"))
    assert (kind.group, kind.name) == ("example.org", "Widget")
    assert kinds.SECRET.stage < kind.stage < kinds.MACHINE_DEPLOYMENT.stage


@pytest.mark.parametrize(
    ("change", "was"),
    [
        ({"kind": "AWSMachineTemplate"}, "AWSMachineTemplate.infrastructure.cluster.x-k8s.io"),
        ({"apiGroup": "example.org"}, "OpenStackMachineTemplate.example.org"),
    ],
)
def test_a_reference_counts_as_a_whole(change, was):
    objects = nodemill.render(VALUES, "prod")
    name = objects[0]["metadata"]["name"]
    base = with_machine(lambda machine: machine["infrastructureRef"].update(change))
    cause = Cause(
        "machineTemplate",
        f"{was}/{name}",
        f"OpenStackMachineTemplate.infrastructure.cluster.x-k8s.io/{name}",
        replaces=True,
    )
    for plan in (plan_of(base, objects), nodemill.make_plan(VALUES, "prod", base=base)):
        assert (plan.totals, plan.groups[0].causes) == (Machines(replace=3), (cause,))


def test_the_planner_names_the_field_that_rolls_without_values():
    plan = plan_of(nodemill.render(VALUES, "prod"), with_machine(lambda machine: machine.update(version="v1.35.0")))
    assert plan.groups[0].causes == (Cause("version", "1.34.3", "1.35.0", replaces=True),)


@pytest.mark.parametrize("api_version", ["v1", "core/v1"])
def test_a_secret_is_redacted_even_under_a_mistyped_api_version(api_version):
    secret = named(api_version, "Secret", stringData={"password": MARKER})
    assert_no_marker(nodemill.to_yaml([redact(secret)]))
    assert secret["stringData"] == {"password": MARKER}


def test_a_report_does_not_show_a_template_whose_secrets_are_unknown():
    reference = {"apiGroup": "bootstrap.cluster.x-k8s.io", "kind": "TalosConfigTemplate", "name": "talos"}
    base = with_machine(lambda machine: machine["bootstrap"].update(configRef=reference))
    talos = {
        "apiVersion": "bootstrap.cluster.x-k8s.io/v1alpha3",
        "kind": "TalosConfigTemplate",
        "metadata": {"name": "talos"},
    }
    report = to_markdown(nodemill.make_plan(VALUES, "prod", base=[*base, {**talos, "spec": {"token": MARKER}}]))
    assert "replaces 3 machines" in report
    assert_no_marker(report)


@pytest.mark.parametrize("change", [{"kind": [1]}, {"kind": {}}, {"apiGroup": [1]}, {"name": {}}, {"name": ""}])
def test_a_malformed_reference_counts_as_another_template_and_is_not_adopted(change, tmp_path):
    base = with_machine(lambda machine: machine["infrastructureRef"].update(change))
    assert nodemill.make_plan(VALUES, "prod", base=base).totals == Machines(replace=3)
    (tmp_path / "old.yaml").write_text(nodemill.to_yaml(base))
    result = run_nodemill("adopt", "prod", "--from", tmp_path / "old.yaml")
    assert (result.status, "it has no OpenStackMachineTemplate" in result.err) == (2, True)
