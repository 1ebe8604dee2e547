"""What `rollout` and `failureDomains` render, and what they refuse."""

import json

import pytest

from nodemill.common.trees import lookup, nested, parse_key, without
from tests.support.engines import RENDERER, one_group
from tests.support.samples import EVERY_ROLLOUT_KEY

WINDOW = {"start": "22:00", "duration": "6h"}
CONTROLLER = {"controller": {"enabled": True, "image": "nodemill"}}
MIN_SIZE, MAX_SIZE = (f"cluster.x-k8s.io/cluster-api-autoscaler-node-group-{bound}-size" for bound in ("min", "max"))


def by_name(rendered, kind):
    return {item["metadata"]["name"]: item for item in rendered.all(kind)}


@pytest.fixture(scope="module")
def sample():
    return RENDERER.render(base=EVERY_ROLLOUT_KEY[0])


def test_the_policy_is_a_stored_format(sample):
    policy = {name: json.loads(text) for name, text in by_name(sample, "ConfigMap")["prod.rollout"]["data"].items()}
    waves = {name: entry["wave"] for name, entry in policy.items()}
    assert waves == {"canary": 1, "simulated": 1, "general": 2, "batch": 3, "servers": 3}
    deployments = by_name(sample, "MachineDeployment")
    revisions = {
        name: lookup(item, ("metadata", "annotations", "virt.dev/revision")) for name, item in deployments.items()
    }
    assert policy["batch"] == {
        "kind": "MachineDeployment",
        "pools": [[name, revisions[name]] for name in ("theirs", "prod-batch-az2")],
        "wave": 3,
        "canaries": 2,
        "soakSeconds": 600,
        "windows": [
            {"days": ["Sat", "Sun"], "start": "22:00", "seconds": 21600, "timeZone": "Europe/London"},
            {
                "days": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
                "start": "03:30",
                "seconds": 300,
                "timeZone": "UTC",
            },
        ],
        "maxAgeSeconds": 2592000,
        "startupSeconds": 1800,
    }
    assert [policy["canary"][key] for key in ("canaries", "soakSeconds", "windows", "maxAgeSeconds")] == [0, 0, [], 0]
    assert revisions["prod-manual"] is None
    assert {item["spec"]["rollout"]["strategy"]["type"] for item in deployments.values()} == {"OnDelete"}


@pytest.mark.parametrize("values", EVERY_ROLLOUT_KEY)
def test_no_checksum_depends_on_it(values):
    def machines(given):
        kinds = ("OpenStackMachineTemplate", "KubeadmConfigTemplate", "VNode")
        objects = RENDERER.render(base=given).objects
        parts = [lookup(item, ("spec", field)) for item in objects for field in ("selector", "kubeadmConfigSpec")]
        return [item for item in objects if item["kind"] in kinds], list(filter(None, parts))

    plain = without(values, ("rollout",))
    plain["nodeGroups"] = {name: without(group, ("rollout",)) for name, group in values["nodeGroups"].items()}
    assert machines(values) == machines(plain)


def test_a_groups_own_rollout_leaves_the_others_alone(engine):
    rendered = engine.render({"nodeGroups": {"web": {"rollout": {}}, "other": {}}})
    types = {
        name: item["spec"]["rollout"]["strategy"]["type"]
        for name, item in by_name(rendered, "MachineDeployment").items()
    }
    assert types == {"prod-other": "RollingUpdate", "prod-web": "OnDelete"}


def test_a_time_of_day_needs_no_quotes(engine):
    rendered = engine.render(one_group(), "rollout:\n  windows:\n    - start: 22:00\n      duration: 6h\n")
    assert '"start":"22:00"' in rendered.one("ConfigMap")["data"]["web"]


@pytest.mark.parametrize(
    ("surge", "verbs"), [(0, {"list", "watch", "delete"}), (1, {"list", "watch", "delete", "patch"})]
)
def test_a_controller_for_cluster_api_alone_gets_no_right_to_vnodes_or_secrets(engine, surge, verbs):
    group = one_group(rolloutStrategy={"rollingUpdate": {"maxSurge": surge}})
    rendered = engine.render(group, CONTROLLER, {"rollout": {}})
    rules = rendered.one("Role")["rules"]
    assert {verb for rule in rules if "machines" in rule["resources"] for verb in rule["verbs"]} == verbs
    assert [rule["resourceNames"] for rule in rules if "secrets" in rule["resources"]] == [["nodemill-prod"]]
    assert "virt.dev" not in [group for rule in rules for group in rule["apiGroups"]]
    assert not rendered.all("StaticIPAllocation") + rendered.all("ClusterRole")


def test_each_zone_gets_its_share_and_the_first_keeps_the_groups_objects(sample):
    deployments = by_name(sample, "MachineDeployment")
    general = {name: item["spec"] for name, item in deployments.items() if name.startswith("prod-general")}
    assert {name: (spec["replicas"], spec["template"]["spec"]["failureDomain"]) for name, spec in general.items()} == {
        "prod-general": (3, "az1"),
        "prod-general-az-2-926d9a47": (2, "AZ_2"),
        "prod-general-3": (2, "3"),
    }
    assert len({json.dumps(spec["template"]["spec"]["infrastructureRef"]) for spec in general.values()}) == 1
    for one in deployments.values():
        selector = one["spec"]["selector"]["matchLabels"].items()
        assert [
            item for item in deployments.values() if selector <= item["spec"]["template"]["metadata"]["labels"].items()
        ] == [one]
    bounds = [deployments[name]["metadata"]["annotations"] for name in ("theirs", "prod-batch-az2")]
    assert [(item[MIN_SIZE], item[MAX_SIZE]) for item in bounds] == [("0", "3"), ("0", "2")]
    assert "topology.kubernetes.io/zone=az2" in bounds[1]["capacity.cluster-autoscaler.kubernetes.io/labels"]


@pytest.mark.parametrize("driver", ["clusterapi", "openstack"])
def test_a_list_of_one_zone_is_that_zone(engine, driver):
    one, listed = (
        engine.render(one_group(driver=driver, **keys)) for keys in ({"failureDomain": "a"}, {"failureDomains": ["a"]})
    )
    assert [item for item in one.objects if item["kind"] != "VNodeGroup"] == [
        item for item in listed.objects if item["kind"] != "VNodeGroup"
    ]


def test_slots_take_the_zones_in_turn(sample):
    zones = [lookup(item, ("spec", "openstack", "availabilityZone")) for item in sample.all("VNode")]
    assert list(filter(None, zones)) == ["az1", "az2", "az1"]


REFUSALS = [
    ("rollout.order", [["web"], ["wbe"]], "names 'wbe', which is no node group"),
    ("rollout.order", [["control-plane"]], "always goes first"),
    ("rollout.order", [["web"], ["web"]], "names 'web' twice"),
    ("rollout.windows", [{**WINDOW, "timeZone": "Europe/Londn"}], "'Europe/Londn' is not known"),
    ("rollout.windows", [{**WINDOW, "days": []}], "needs at least one day"),
    ("rollout.windows", [{**WINDOW, "duration": "0s"}], "a duration from 1s"),
    ("nodeGroups.web.rollout.windows", [{**WINDOW, "duration": "169h"}], "to 168h"),
    ("rollout", {"canary": {"soak": "6h"}, "windows": [WINDOW]}, "a soak that none of its windows can hold"),
    (
        "nodeGroups.web",
        {
            "driver": "kwok",
            "rollout": {"maxMachineAge": "1h"},
            "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": "50%", "maxSurge": 1}},
        },
        "has to go before its successor comes",
    ),
    ("nodeGroups.web.failureDomains", [1, "1"], "the zone '1' twice"),
    ("nodeGroups.web", {"failureDomain": "a", "failureDomains": ["b"]}, "both failureDomain and failureDomains"),
    ("nodeGroups.web", {"driver": "libvirt", "failureDomains": ["a"]}, "has no use for"),
    (f"nodeGroups.{'a' * 54}.failureDomains", ["a", "b"], "53 characters at most"),
    (
        "nodeGroups.web",
        {"failureDomains": ["a", "b"], "pinnedNames": {"selector": {"cluster.x-k8s.io/cluster-name": "prod"}}},
        "would match the machines of its other zones",
    ),
]


@pytest.mark.parametrize(("key", "value", "cause"), REFUSALS, ids=[cause for _, _, cause in REFUSALS])
def test_refusals(engine, key, value, cause):
    errors = engine.refusal(one_group(), nested(parse_key(key), value))
    assert cause in errors
    if engine.is_renderer:
        (error,) = errors.splitlines()
        assert "2.yaml:" in error


def test_a_group_has_no_order_of_its_own(renderer):
    assert "move it to the top-level rollout" in renderer.refusal(one_group(rollout={"order": [["web"]]}))
