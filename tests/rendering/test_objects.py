"""What each key puts into the objects, on every engine."""

import base64
import tomllib

import pytest
import yaml

from tests.support.engines import BASE, one_group
from tests.support.samples import EVERY_KEY, for_versions

KEPT = {
    "helm.sh/resource-policy": "keep",
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}
NO_CREDENTIALS = {"cloudCredentialsSecretName": None}


def is_kept(manifest):
    return KEPT.items() <= manifest["metadata"].get("annotations", {}).items()


def decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def files(rendered):
    return {file["path"]: file for file in rendered.kubeadm()["files"]}


def test_objects_refer_to_each_other(engine):
    rendered = engine.render({"clusterName": "big", "projectPrefix": "example.org"}, one_group(), args=["-n", "north"])
    spec = rendered.deployment()["spec"]
    machine = spec["template"]["spec"]
    assert machine["infrastructureRef"]["name"] == rendered.one("OpenStackMachineTemplate")["metadata"]["name"]
    assert machine["bootstrap"]["configRef"]["name"] == rendered.one("KubeadmConfigTemplate")["metadata"]["name"]
    assert spec["clusterName"] == machine["clusterName"] == "big"
    unless_switched_off = {"matchExpressions": [{"key": "virt.dev/no-health-check", "operator": "DoesNotExist"}]}
    assert rendered.one("MachineHealthCheck")["spec"]["selector"] == spec["selector"] | unless_switched_off
    assert (
        spec["selector"]["matchLabels"]
        == spec["template"]["metadata"]["labels"]
        == {
            "cluster.x-k8s.io/cluster-name": "big",
            "example.org/cluster": "big",
            "example.org/component": "worker",
            "example.org/node-group": "web",
        }
    )
    for item in rendered.objects:
        assert (item["metadata"]["namespace"], item["metadata"]["labels"]["virt.dev/release"]) == ("north", "prod")


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({}, True),
        ({"autoscale": True, "machineCountMin": 0, "machineCountMax": 1, "machineCount": 0}, True),
        ({"machineCount": 0}, False),
        ({"deletionProtection": False}, False),
    ],
)
def test_what_is_kept(engine, keys, kept):
    found = {item["kind"]: is_kept(item) for item in engine.render(one_group(**keys)).objects}
    templates = {"OpenStackMachineTemplate": True, "KubeadmConfigTemplate": True}
    assert found == {**templates, "MachineDeployment": kept, "MachineHealthCheck": False}


def test_a_disabled_group_is_not_rendered_or_checked(engine):
    groups = {"off-for-now": {"enabled": False, "machineFlavor": ""}, "web": {"paused": True}}
    rendered = engine.render({"nodeGroups": groups})
    assert rendered.names() == rendered.names("web")
    assert rendered.deployment()["spec"]["paused"] is True


def test_the_credentials_secret_holds_one_cloud(engine):
    cloud = {"auth": {"password": "a: <b>\n'\""}, "verify": False, "identity_api_version": 3}
    values = {"clouds": {"north": cloud, "south": {"auth": {}}}, "cloudName": "north", "cloudCACert": "PEM\n"}
    rendered = engine.render(NO_CREDENTIALS, values, one_group())
    secret = rendered.one("Secret")
    assert yaml.safe_load(decoded(secret)["clouds.yaml"]) == {"clouds": {"openstack": cloud}}
    assert decoded(secret)["cacert"] == "PEM\n"
    assert is_kept(secret)
    assert rendered.machine()["identityRef"] == {"name": secret["metadata"]["name"], "cloudName": "openstack"}

    without = engine.render(NO_CREDENTIALS, one_group())
    assert without.objects == [item for item in rendered.objects if item is not secret]
    assert ("machines need the Secret prod-cloud-credentials" in without.warnings) == engine.is_renderer


def test_registry_logins_stay_in_their_secret(engine):
    login = {"username": "robot", "password": 'p"\\\n\x1b%s'}
    rendered = engine.render({"registryAuth": {"registry.example.org:5000": login}}, one_group())
    secret = rendered.one("Secret")
    configs = tomllib.loads(decoded(secret)["auth.toml"])["plugins"]["io.containerd.grpc.v1.cri"]["registry"]["configs"]
    assert configs == {"registry.example.org:5000": {"auth": login}}
    file = files(rendered)["/etc/containerd/conf.d/auth.toml"]
    assert (file["contentFrom"], file["permissions"]) == (
        {"secret": {"name": "prod-containerd-auth", "key": "auth.toml"}},
        "0600",
    )
    assert "robot" not in rendered.text

    existing = engine.render({"registryAuthSecretName": "prod-containerd-auth"}, one_group())
    assert existing.objects == [item for item in rendered.objects if item is not secret]


def test_mirrors_become_hosts_files(engine):
    strict = {"url": "https://b.example.org", "capabilities": ["pull"], "skipVerify": True, "overridePath": False}
    mirrors = {"docker.io": ["https://z.example.org/v2", strict], "_default": {"mirrors": ["https://c.example.org"]}}
    found = files(engine.render({"registryMirrors": mirrors}, one_group()))
    docker = tomllib.loads(found["/etc/containerd/certs.d/docker.io/hosts.toml"]["content"])
    assert docker["server"] == "https://registry-1.docker.io"
    assert list(docker["host"].items()) == [
        (
            "https://z.example.org/v2",
            {"capabilities": ["pull", "resolve"], "skip_verify": False, "override_path": True},
        ),
        ("https://b.example.org", {"capabilities": ["pull"], "skip_verify": True, "override_path": False}),
    ]
    assert list(tomllib.loads(found["/etc/containerd/certs.d/_default/hosts.toml"]["content"])) == ["host"]


def test_our_commands_run_before_the_users(engine):
    values = {"trustedCAs": {"corp": "PEM"}, "additionalPackages": ["nfs-common", "jq=1.*"]}
    rendered = engine.render(values, one_group(kubeadmConfigSpec={"preKubeadmCommands": ["mine"]}))
    assert files(rendered)["/usr/local/share/ca-certificates/corp.crt"]["content"] == "PEM\n"
    assert rendered.kubeadm()["preKubeadmCommands"] == [
        "update-ca-certificates",
        "systemctl restart containerd",
        "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y 'jq=1.*' 'nfs-common'",
        "mine",
    ]


def test_flatcar_boots_with_ignition(engine):
    ignition = {"containerLinuxConfig": {"additionalConfig": "storage: {}"}}
    group = one_group(sshAuthorizedKeys=["key"], kubeadmConfigSpec={"ignition": ignition})
    rendered = engine.render({"osDistro": "flatcar", "trustedCAs": {"corp": "PEM"}}, group)
    spec = rendered.kubeadm()
    assert (spec["format"], spec["ignition"]) == ("ignition", ignition)
    assert spec["joinConfiguration"]["nodeRegistration"]["name"] == "${COREOS_OPENSTACK_HOSTNAME}"
    assert spec["users"] == [{"name": "core", "sshAuthorizedKeys": ["key"]}]
    assert spec["preKubeadmCommands"][-1].startswith("envsubst")
    assert list(files(rendered)) == ["/etc/ssl/certs/corp.pem", "/etc/systemd/system/kubeadm.service.d/10-flatcar.conf"]


def test_ssh_keys_go_to_the_default_user(engine):
    users = [{"name": "ops"}, {"name": "default", "sshAuthorizedKeys": ["b"]}]
    rendered = engine.render(one_group(sshAuthorizedKeys=["a\n"], kubeadmConfigSpec={"users": users}))
    assert rendered.kubeadm()["users"] == [{"name": "default", "sshAuthorizedKeys": ["a", "b"]}, {"name": "ops"}]


def test_a_null_removes_inherited_entries(engine):
    def kubelet(**args):
        return {"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": args}}}

    defaults = {"nodeLabels": {"a": 1}, "additionalBlockDevices": {"data": {"size": 1}}}
    group = {
        "nodeLabels": {"a": None},
        "machineMetadata": {"a": None},
        "additionalBlockDevices": {"data": None},
        "kubeadmConfigSpec": kubelet(**{"cloud-provider": None, "resolv-conf": "", "node-labels": "b=2"}),
    }
    rendered = engine.render({"machineMetadata": {"a": 1}, "nodeGroupDefaults": defaults}, one_group(**group))
    assert rendered.machine() == engine.render(one_group()).machine()
    assert rendered.kubelet_args() == {"node-labels": "capi.stackhpc.com/node-group=web,b=2", "resolv-conf": ""}


def test_the_most_specific_choice_wins_however_it_is_written(engine):
    by_spec = {
        "machineSpec": {"flavorID": "1", "image": {"imageRef": {"name": "a"}}, "serverGroup": {"filter": {"name": "a"}}}
    }
    by_keys = {"machineFlavor": "big", "machineImage": "debian", "serverGroupId": "b"}
    base = {**BASE, "nodeGroupDefaults": {"machineCount": 1}}
    for defaults, own in ((by_spec, by_keys), (by_keys, by_spec)):
        alone = engine.render(one_group(**own), base=base)
        assert engine.render({"nodeGroupDefaults": defaults}, one_group(**own), base=base).objects == alone.objects


def test_disks(engine):
    devices = {
        "data": {"size": 20, "volumeType": "ssd", "availabilityZone": "a"},
        "scratch": {"size": 5, "type": "Local"},
    }
    machine = engine.render(one_group(machineRootVolume={"diskSize": 50}, additionalBlockDevices=devices)).machine()
    volume = {"type": "ssd", "availabilityZone": {"from": "Name", "name": "a"}}
    assert machine["rootVolume"] == {"sizeGiB": 50, "availabilityZone": {"from": "Machine"}}
    assert machine["additionalBlockDevices"] == [
        {"name": "data", "sizeGiB": 20, "storage": {"type": "Volume", "volume": volume}},
        {"name": "scratch", "sizeGiB": 5, "storage": {"type": "Local"}},
    ]
    assert machine["configDrive"] is True


def test_v1alpha6_has_its_own_form(engine):
    networks = [{"uuid": "n1"}, {"filter": {"name": "legacy"}, "subnets": [{"filter": {"cidr": "192.0.2.0/24"}}]}]
    group = one_group(
        machineNetworking={"networks": networks}, machineRootVolume={"diskSize": 50}, machineMetadata={"a": 1}
    )
    assert engine.render({"apiVersions": {"openstack": "v1alpha6"}}, group).machine() == {
        "identityRef": {"kind": "Secret", "name": "cloud"},
        "cloudName": "openstack",
        "flavor": "small",
        "image": "ubuntu",
        "rootVolume": {"diskSize": 50},
        "networks": networks,
        "serverMetadata": {"a": "1"},
    }
    assert engine.render(group).machine()["ports"] == [
        {"network": {"id": "n1"}},
        {"network": {"filter": {"name": "legacy"}}, "fixedIPs": [{"subnet": {"filter": {"cidr": "192.0.2.0/24"}}}]},
    ]


def test_v1beta2_renames_fields(engine):
    rendered = engine.render(base=for_versions(EVERY_KEY[0], "v1beta2", "v1beta2"))
    assert rendered.machine("classic")["flavor"] == {"filter": {"name": "m1.large"}}
    assert rendered.machine("modern")["flavor"] == {"id": "42"}
    assert rendered.machine("classic")["ports"][4]["enablePortSecurity"] is False
    assert rendered.kubeadm("booted")["joinConfiguration"]["timeouts"] == {"tlsBootstrapSeconds": 180}
    spec = rendered.deployment("booted")["spec"]
    assert (spec["deletion"], spec["remediation"]) == ({"order": "Oldest"}, {"maxInFlight": 2})
    check = rendered.one("MachineHealthCheck", "booted")["spec"]
    assert check["remediation"]["triggerIf"] == {"unhealthyLessThanOrEqualTo": "40%", "unhealthyInRange": "[1-3]"}
    assert check["checks"]["unhealthyNodeConditions"] == [{"type": "Ready", "status": "Unknown", "timeoutSeconds": 120}]


def test_on_delete_has_no_budget_and_an_unquoted_status_is_text(engine):
    conditions = [{"type": "Ready", "status": False, "timeout": "1m"}]
    strategy = {"type": "OnDelete", "rollingUpdate": {"maxUnavailable": 0}}
    rendered = engine.render(
        one_group(rolloutStrategy=strategy, healthCheck={"spec": {"unhealthyConditions": conditions}})
    )
    assert rendered.deployment()["spec"]["rollout"] == {"strategy": {"type": "OnDelete"}}
    assert rendered.one("MachineHealthCheck")["spec"]["checks"]["unhealthyNodeConditions"][0]["status"] == "False"


def test_image_templates(engine):
    expected = {
        "{{.Release.Name}}-{{ .Release.Namespace | upper }}": "prod-DEFAULT",
        'v{{ .Values.kubernetesVersion | replace "." "-" | trunc 4 }}': "v1-33",
        '{{ .Values.x-os.name | trim | lower | trimPrefix "the " | trimSuffix "s" }} }}': "debian }}",
        '{{ .Values.x-os.unset | default "a|b {" }}{{ .Values.x-os.build | toString }}': "a|b {10000000",
        "{{ .Values.osDistro }}-{{ .Values.clusterName }}": "ubuntu-prod",
    }
    groups = {f"g{i}": {"machineImage": text, "kubernetesVersion": "v1.33.1"} for i, text in enumerate(expected)}
    rendered = engine.render({"x-os": {"name": " The Debians ", "build": 10000000}, "nodeGroups": groups})
    assert [rendered.machine(name)["image"]["filter"]["name"] for name in groups] == list(expected.values())


def test_cluster_level_keys_need_a_second_release(engine):
    peers = {"controlPlane": {"machineFlavor": "small"}, "addons": {"enabled": True}, **one_group()}
    for same_name in ({}, {"clusterName": "prod"}):
        assert "install nodemill as a second release" in engine.refusal(peers, same_name)
    rendered = engine.render(peers, args=["--set", "clusterName=big"])
    assert rendered.objects == engine.render(one_group(), {"clusterName": "big"}).objects
    assert rendered.warnings.count("skipping addons, controlPlane") == int(engine.is_renderer)


def kubeadm(**spec):
    return one_group(kubeadmConfigSpec=spec)


FROM_SECRET = {"secret": {"name": "a", "key": "b"}}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (one_group(machineFlavor=""), "no flavor specified for node group 'web'"),
        (one_group(machineImage=""), "Either machineImage or machineImageId is required"),
        ({"kubernetesVersion": None}, "no Kubernetes version specified for node group 'web'"),
        ({"nodeGroupDefaults": {"machineCount": None}}, "no machine count specified for node group 'web'"),
        (one_group(autoscale=True, machineCountMin=1), "is autoscaled and has no machineCountMax"),
        ({"projectPrefix": ""}, "projectPrefix is empty"),
        ({**NO_CREDENTIALS, "clouds": {"north": {"a": 1}}}, "clouds has no entry named 'openstack'"),
        ({"osDistro": "flatcar", "additionalPackages": ["jq"]}, "which Flatcar does not have"),
        (one_group(healthCheck={"spec": {"nodeStartupTimeout": "29s"}}), "below 30s"),
        (
            one_group(machineFlavor="a", machineSpec={"flavorID": "1"}),
            "has both machineFlavor and machineSpec.flavorID",
        ),
        (one_group(machineImage="a", machineSpec={"image": {"imageRef": {"name": "a"}}}), "and machineSpec.image;"),
        (
            one_group(machineImage="", machineSpec={"image": {"imageRef": {"name": "a"}, "filter": {"name": "b"}}}),
            "imageRef;",
        ),
        (
            one_group(serverGroupId="a", machineSpec={"serverGroup": {"filter": {"name": "a"}}}),
            "both serverGroupId and",
        ),
        (one_group(machineImage='{{ lookup "v1" "Secret" "" "" }}'), "between {{ and }} write"),
        (one_group(machineImage="{{ .Values.osDistro"), "between {{ and }} write"),
        (one_group(machineImage="{{ .Values.nothing }}"), "uses .Values.nothing, which is unset"),
        (one_group(machineImage="{{ .Values.apiVersions }}"), "not plain ASCII text"),
        (one_group(machineImage="{{ .Values.clouds.openstack.auth.password }}"), "which may hold secrets"),
        (one_group(additionalBlockDevices={"data": {}}), "no size for the block device 'data'"),
        (one_group(additionalBlockDevices={"a": {"size": 1, "type": "Local", "volumeType": "ssd"}}), "the Local block"),
        (one_group(additionalBlockDevices={"root": {"size": 1}}, machineRootVolume={"diskSize": 1}), "named 'root'"),
        (
            one_group(machineNetworking={"ports": [{"disablePortSecurity": True, "securityGroups": [{"name": "a"}]}]}),
            "a port",
        ),
        (one_group(nodeTaints=[{"key": "a", "effect": "NoExecute"}] * 2), "two taints for 'a:NoExecute'"),
        (
            kubeadm(
                joinConfiguration={
                    "nodeRegistration": {"kubeletExtraArgs": {"node-labels": "a=b,node-role.kubernetes.io/gpu="}}
                }
            ),
            "move it to nodeLabels",
        ),
        ({"kubernetesVersion": "1.34.03"}, "give the full version"),
        (kubeadm(files=[{"path": "/a"}, {"path": "/a"}]), "writes the file '/a' twice"),
        ({"trustedCAs": {"a": "PEM"}, **kubeadm(files=[{"path": "/usr/local/share/ca-certificates/a.crt"}])}, "twice"),
        (kubeadm(files=[{"path": "/a", "content": "a", "contentFrom": FROM_SECRET}]), "both files[].content and"),
        (kubeadm(users=[{"name": "a", "passwd": "a", "passwdFrom": FROM_SECRET}]), "both users[].passwd and"),
        (kubeadm(ignition={"containerLinuxConfig": {"strict": True}}), "needs the ignition format"),
        ({"osDistro": "flatcar", **kubeadm(format="cloud-config")}, "needs the ignition format"),
        (kubeadm(format="ignition", bootCommands=["a"]), "has bootCommands, which Ignition cannot do"),
        (kubeadm(format="ignition", users=[{"name": "a", "inactive": True}]), "has inactive: true, which Ignition"),
        (kubeadm(format="ignition", files=[{"path": "/a", "encoding": "gzip"}]), "has encoding: gzip, which Ignition"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(engine, values, message):
    assert message in engine.refusal(values, base={**BASE, **one_group()})


@pytest.mark.parametrize(
    "values",
    [
        {"nodeGroups": None},
        {"nodeGroups": {"web": None}},
        {"nodeGroups": {"web": {"name": "other"}}},
        {"nodeGroups": [{"machineCount": 1}]},
        {"unheardOf": 1},
        {"additionalPackages": ["jq; reboot"]},
        {"trustedCAs": {"../../etc/passwd": "PEM"}},
        {"registryMirrors": {"../x": ["https://a.example.org"]}},
        one_group(machineFlavor="a\x08"),
        one_group(machineFlavor=2**53 + 1),
        one_group(nodeLabels={"a": "b,c=d"}),
        one_group(nodeDrainTimeout=300),
        one_group(machineCount=-1),
        one_group(machineRootVolume={"diskSize": 1, "availabilityZone": "zone a"}),
        one_group(sshAuthorizedKeys=[" "]),
        one_group(
            healthCheck={
                "spec": {"unhealthyMachineConditions": [{"type": "Ready", "status": "False", "timeout": "1m"}]}
            }
        ),
        kubeadm(files=[{"path": "/a", "permissions": 420}]),
    ],
    ids=str,
)
def test_the_schema_refuses(engine, values):
    assert ("1.yaml:" if engine.is_renderer else "schema") in engine.refusal(values, base={**BASE, **one_group()})
