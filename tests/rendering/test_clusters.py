"""What a release with cluster.enabled renders, and what it refuses."""

import json

import pytest

import nodemill
from nodemill.common.trees import lookup, nested, parse_key
from tests.support.clusters import CLUSTER
from tests.support.effects import SINGLE_EDITS, before_and_after
from tests.support.engines import ROOT, one_group, parse_objects
from tests.support.samples import EVERY_CLUSTER_KEY, EVERY_KEY, for_versions

FROZEN = ROOT / "tests/data/frozen_control_planes.yaml"
KEPT_BY = {"helm.sh/resource-policy", "argocd.argoproj.io/sync-options", "kustomize.toolkit.fluxcd.io/prune"}
SPEC = "controlPlane.kubeadmConfigSpec"
COMPONENTS = f"{SPEC}.clusterConfiguration"
EXTERNAL_ETCD = {"endpoints": ["https://etcd:2379"], "caFile": "/ca", "certFile": "/crt", "keyFile": "/key"}
AZIMUTH = {
    "authWebhook": "azimuth-authorization-webhook",
    "azimuthAuthorizationWebhook.server": "https://webhook",
    "azimuthAuthorizationWebhook.tls.cert": "pem",
}


def layers(keys):
    """A layer for each key, which is spelled as for --set."""
    return [CLUSTER, one_group(), *(nested(parse_key(key), value) for key, value in keys.items())]


def config_of(rendered):
    return rendered.one("KubeadmControlPlane")["spec"]["kubeadmConfigSpec"]


def stored_form(values):
    """All that replaces a control plane when it changes, or that its OpenStackCluster refuses to change."""
    objects = {item["kind"]: item for item in reversed(nodemill.render(nodemill.Values(values), "prod"))}
    spec = objects["KubeadmControlPlane"]["spec"]
    return {
        "machineTemplate": spec["machineTemplate"]["infrastructureRef"]["name"],
        "kubeadmConfigSpec": spec["kubeadmConfigSpec"],
        "openStackCluster": objects["OpenStackCluster"]["spec"],
    }


def frozen_samples():
    least = {**CLUSTER, "kubernetesVersion": "1.31.9", "machineImage": "ubuntu", "nodeGroups": {}}
    webhook = {"server": "https://webhook", "tls": {"enabled": False}}
    defaults = {
        "authWebhook": "azimuth-authorization-webhook",
        "azimuthAuthorizationWebhook": webhook,
        "oidc": {"issuerUrl": "https://login", "clientId": "a"},
        "etcd": {"encryption": {"enabled": True}, "blockDevice": {"size": 1}},
    }
    return [for_versions(values, "v1beta1", "v1beta1") for values in (least, least | defaults, *EVERY_CLUSTER_KEY)]


def test_the_generated_text_is_frozen():
    """If this fails, an upgrade of nodemill would replace users' control planes. Never edit the file: add a key."""
    assert list(map(stored_form, frozen_samples())) == parse_objects(FROZEN.read_text())


def test_the_least_cluster(engine):
    rendered = engine.render(*layers({}), args=["-n", "north"])
    assert [
        (item["kind"], item["metadata"]["name"]) for item in rendered.objects if "-web" not in str(item["metadata"])
    ] == [
        ("Cluster", "prod"),
        ("Deployment", "prod-autoscaler"),
        ("KubeadmControlPlane", "prod-control-plane"),
        ("MachineHealthCheck", "prod-control-plane"),
        ("OpenStackCluster", "prod"),
        ("OpenStackMachineTemplate", rendered.one("OpenStackMachineTemplate", "control-plane")["metadata"]["name"]),
        ("Role", "prod-autoscaler"),
        ("RoleBinding", "prod-autoscaler"),
        ("ServiceAccount", "prod-autoscaler"),
    ]
    for kind in ("Cluster", "OpenStackCluster", "KubeadmControlPlane"):
        assert rendered.one(kind)["metadata"]["annotations"].keys() == KEPT_BY
    check, machines = rendered.one("MachineHealthCheck", "control-plane"), rendered.one("KubeadmControlPlane")
    assert check["spec"]["selector"]["matchLabels"] == machines["spec"]["machineTemplate"]["metadata"]["labels"]
    assert check["spec"]["remediation"] == {"triggerIf": {"unhealthyLessThanOrEqualTo": 1}}
    (container,) = rendered.one("Deployment")["spec"]["template"]["spec"]["containers"]
    assert "--node-group-auto-discovery=clusterapi:namespace=north,clusterName=prod" in container["args"]
    assert not rendered.warnings


def test_no_change_of_a_worker_reaches_the_cluster():
    def of_the_cluster(values):
        whole = {**values, **CLUSTER, "apiVersions": {"clusterAPI": "v1beta1"}}
        objects = nodemill.render(nodemill.Values(whole), "prod")
        return [item for item in objects if "component': 'worker'" not in str(item["metadata"])]

    start = of_the_cluster(EVERY_KEY[0])
    paths = [case.values[1] for case in SINGLE_EDITS if case.values[0] is EVERY_KEY[0]]
    paths = [path for path in paths if path[0] in ("nodeGroups", "nodeGroupDefaults")]
    assert len(paths) > 100
    assert [path for path in paths if of_the_cluster(before_and_after(EVERY_KEY[0], path)[1]) != start] == []


def test_the_defaults_of_groups_do_not_reach_the_control_plane(engine):
    defaults = {"machineMetadata": {"a": "b"}, "machineImage": "other", "nodeLabels": {"a": "b"}, "rebuild": 1}
    plain, with_defaults = (engine.render(*layers({"nodeGroupDefaults": keys})) for keys in ({}, defaults))
    assert plain.all("KubeadmControlPlane") == with_defaults.all("KubeadmControlPlane")
    assert "no flavor specified" in engine.refusal({"cluster": {"enabled": True}})


def test_the_raw_spec_wins_and_a_null_removes_a_default(engine):
    keys = {
        "apiVersions.clusterAPI": "v1beta1",
        f"{COMPONENTS}.apiServer.extraArgs": {"v": 5, "empty": ""},
        f"{COMPONENTS}.scheduler.extraArgs.bind-address": None,
        f"{SPEC}.kubeProxyConfiguration": None,
        f"{SPEC}.joinConfiguration.nodeRegistration.taints": [],
        "etcd.extraArgs": {"heartbeat-interval": None, "election-timeout": None, "listen-metrics-urls": None},
    }
    config = config_of(engine.render(*layers(keys)))
    assert config["clusterConfiguration"] == {
        "apiServer": {"extraArgs": {"v": "5", "empty": ""}},
        "controllerManager": {"extraArgs": {"cloud-provider": "external", "bind-address": "0.0.0.0"}},
        "etcd": {"local": {"dataDir": "/var/lib/etcd", "extraArgs": {"quota-backend-bytes": "4294967296"}}},
    }
    assert config["joinConfiguration"]["nodeRegistration"]["taints"] == []
    assert "files" not in config


def test_without_its_defaults_the_spec_is_as_it_is_written(engine):
    spec = {"preKubeadmCommands": ["true"], "users": [{"name": "a", "lockPassword": True}]}
    assert config_of(engine.render(*layers({"controlPlane.kubeadmDefaults": False, SPEC: spec}))) == spec


def test_the_v1beta2_openstack_cluster(engine):
    keys = {
        "apiVersions.openstack": "v1beta2",
        "apiServer": {"associateFloatingIP": False, "fixedIP": "10.0.0.5"},
        "clusterNetworking": {"disableExternalNetwork": True, "manageSecurityGroups": False},
    }
    assert engine.render(*layers(keys)).one("OpenStackCluster")["spec"] == {
        "identityRef": {"name": "cloud", "cloudName": "openstack"},
        "apiServer": {
            "managedLoadBalancer": {"enabled": True},
            "enableFloatingIP": False,
            "fixedIP": "10.0.0.5",
            "port": 6443,
        },
        "enableExternalNetwork": False,
        "managedSubnets": [{"cidr": "192.168.3.0/24"}],
        "controlPlaneOmitAvailabilityZone": True,
    }


def test_ovn_adds_no_rule_that_is_there_under_another_name(engine):
    rule = {"direction": "ingress", "etherType": "IPv4", "portRangeMin": 30000, "portRangeMax": 32767}
    rules = [{**rule, "name": "mine", "protocol": "tcp", "remoteIPPrefix": "0.0.0.0/0"}]
    keys = {"apiServer.loadBalancerProvider": "ovn", "clusterNetworking.workerNodesSecurityGroupRules": rules}
    groups = engine.render(*layers(keys)).one("OpenStackCluster")["spec"]["managedSecurityGroups"]
    assert [rule["name"] for rule in groups["workerNodesSecurityGroupRules"]] == ["mine", "node-ports-udp"]


def test_awkward_text_stays_text(engine):
    text = 'a: "b" <no value> %s \\ é\n'
    keys = {"apiServer.admissionConfiguration.Some.note": text, "clusterAnnotations.note": text, "oidc.clientId": text}
    rendered = engine.render(*layers({**keys, "oidc.issuerUrl": "https://login"}))
    config = config_of(rendered)
    assert lookup(json.loads(config["files"][0]["content"]), ("plugins", 0, "configuration", "note")) == text
    assert {"name": "oidc-client-id", "value": text} in config["clusterConfiguration"]["apiServer"]["extraArgs"]
    assert rendered.one("Cluster")["metadata"]["annotations"]["note"] == text


FROM_ZERO = {"autoscale": True, "machineCountMin": 0, "capacity": {"cpu": 1, "memory": "1Gi"}}
REFUSALS = [
    ({"controlPlane.machineCount": 2}, "accepts only an odd number"),
    ({"controlPlane": {"machineCount": 1, "rolloutStrategy": {"rollingUpdate": {"maxSurge": 0}}}}, "maxSurge of 0"),
    ({"kubeNetwork.services.cidrBlocks": ["172.23.255.0/24"]}, "(172.16.0.0/13) overlaps kubeNetwork.services"),
    ({"kubeNetwork.pods.cidrBlocks": ["192.168.0.0/16"]}, "overlaps clusterNetworking.internalNetwork.nodeCidr"),
    ({"kubeNetwork.pods.cidrBlocks": ["fd00::/48", "FD00:0:0:1::/64"]}, "[0] (fd00::/48) overlaps"),
    ({"kubeNetwork.pods.cidrBlocks": ["10.0.0.0/33"]}, "'10.0.0.0/33', which is no valid"),
    ({"apiServer.allowedCIDRs": ["192.0.2.1", "192.0.2.300/24"]}, "allowedCIDRs[1] is '192.0.2.300/24', which is no"),
    ({"apiServer.floatingIP": "192.0.2"}, "floatingIP is '192.0.2', which is no"),
    ({"controlPlane.certificatesExpiryDays": 365}, "(by default 365) must be more"),
    ({"clusterNetworking.internalNetwork.nodeCidr": "10.0.0/8"}, "'10.0.0/8', which is no valid"),
    ({"apiServer": {"enableLoadBalancer": False, "associateFloatingIP": False}}, "nothing could reach the API server"),
    ({"clusterNetworking.disableExternalNetwork": True}, "can have no floating IP"),
    ({"apiVersions.openstack": "v1alpha6"}, "cannot be written in OpenStack v1alpha6"),
    ({"clusterAnnotations": {"helm.sh/resource-policy": "none"}}, "so that no tool deletes the Cluster"),
    ({"oidc.issuerUrl": "https://login"}, "no clientId"),
    ({"etcd.blockDevice.volumeType": "fast"}, "needs a size"),
    ({"etcd.blockDevice.size": 1, "controlPlane.additionalBlockDevices.etcd.size": 1}, "and etcd.blockDevice; keep"),
    ({"etcd.dataDir": "/data", f"{COMPONENTS}.etcd.external": EXTERNAL_ETCD}, "and also etcd.dataDir"),
    ({"controlPlane.certificatesExpiryDays": 30, f"{COMPONENTS}.certificateValidityPeriodDays": 30}, "must be more"),
    ({f"{COMPONENTS}.scheduler.extraArgs.long": "a" * 1025}, "over 1024 bytes in the flag --long"),
    ({"apiServer.admissionConfiguration.Some.text": "a" * 10240}, "would have over 10240 bytes"),
    ({f"{SPEC}.users": [{"name": "a", "passwd": "hunter2"}]}, "use passwdFrom"),
    ({f"{SPEC}.files": [{"path": "/run/kubeadm/kube-proxy-configuration.yaml"}]}, "twice"),
    ({"osDistro": "flatcar", f"{SPEC}.bootCommands": ["true"]}, "which Ignition cannot do"),
    ({"controlPlane.additionalBlockDevices.data": {"size": 1, "retain": True}}, "has no use for"),
    ({"nodeGroups.web.pinnedNames.machineDeployment": "prod-control-plane"}, "would both have the object"),
    ({**AZIMUTH, "azimuthAuthorizationWebhook.server": ""}, "needs azimuthAuthorizationWebhook.server"),
    ({**AZIMUTH, "azimuthAuthorizationWebhook.tls.cert": " "}, "needs azimuthAuthorizationWebhook.tls.cert"),
    ({**AZIMUTH, "azimuthAuthorizationWebhook.timeout": "31s"}, "needs a timeout"),
    ({**AZIMUTH, "kubernetesVersion": "1.29.9"}, "needs Kubernetes 1.30"),
    (
        {
            "clusterNetworking.workerNodesSecurityGroupRules": [
                {"name": "a", "direction": "ingress", "remoteIPPrefix": "10.0.0.0/8", "remoteManagedGroups": ["worker"]}
            ]
        },
        "has more than one of",
    ),
]


@pytest.mark.parametrize(("keys", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals(engine, keys, cause):
    errors = engine.refusal(*layers(keys))
    assert cause in errors
    assert "hunter2" not in errors
    if engine.is_renderer:
        (error,) = errors.splitlines()
        assert ".yaml:" in error


@pytest.mark.parametrize(
    "keys",
    [
        {"controlPlane.machineCount": 2, f"{COMPONENTS}.etcd.external": EXTERNAL_ETCD},
        {
            "kubeNetwork.pods.cidrBlocks": ["192.168.0.0/16"],
            "clusterNetworking.internalNetwork.networkFilter.name": "a",
        },
        {"kubeNetwork.pods.cidrBlocks": ["192.168.2.0/24", "c0a8::/16"]},
        {"apiServer": {"enableLoadBalancer": False, "associateFloatingIP": False, "fixedIP": "10.0.0.5"}},
        {**AZIMUTH, "kubernetesVersion": "1.30.0-rc.1"},
    ],
)
def test_near_misses_pass(engine, keys):
    assert not engine.render(*layers(keys)).warnings


def test_a_typo_is_an_error_only_where_the_key_is_used(engine):
    typo = {"controlPlane.machineCuont": 3}
    assert ("did you mean machineCount?" if engine.is_renderer else "machineCuont") in engine.refusal(*layers(typo))
    assert not engine.render(*layers({**typo, "cluster.enabled": False, "clusterName": "other"})).all("Cluster")


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"addons.enabled": True}, "swapping its chart uninstalls them"),
        ({"apiServer.port": 443}, "the machines do not listen on 443"),
        ({"nodeGroups.web": {**FROM_ZERO, "machineCountMax": 1}}, "cannot scale a group up from zero"),
        ({"controlPlane.failureDomains": ["a"]}, "not used unless omitFailureDomain is false"),
        ({"apiServer": {"enableLoadBalancer": False, "allowedCIDRs": ["10.0.0.0/8"]}}, "without a load balancer"),
        ({"clusterNetworking.externalNetworkId": "public"}, "not a UUID"),
        ({f"{SPEC}.initConfiguration": None}, "also removes cloud-provider"),
        ({"controlPlane.kubernetesVersion": "1.33.0"}, "1.34.3 is newer than the cluster's 1.33.0"),
    ],
)
def test_warnings(renderer, keys, warning):
    (line,) = renderer.render(*layers(keys)).warnings.splitlines()
    assert warning in line
