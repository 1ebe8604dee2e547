"""Each mistake gives its warning wherever it can be made, and its near miss gives none."""

import base64
import random
import re

import pytest

from nodemill.common.codes import catalog
from nodemill.common.merging import merge
from nodemill.values.schema import VALUES_SCHEMA
from tests.checks.places import CA, PLACES, findings, flags, registration, spec
from tests.support.clusters import CLUSTER
from tests.support.engines import ROOT, one_group

WORKERS = ("group", "listed", "defaults")
CLUSTER_API = (*WORKERS, "control plane")
WITH_VNODES = (*WORKERS, "VNodes")
ALL = tuple(PLACES)
NAME = "kubeadmConfigSpec.joinConfiguration.nodeRegistration.name"
ARGS = "kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs"
COMMAND, FILE, CHECK = "kubeadmConfigSpec.preKubeadmCommands[0]", "kubeadmConfigSpec.files[0]", "healthCheck.spec"
NOISE = base64.b64encode(random.Random(0).randbytes(60_000)).decode()  # which does not compress
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
SCALED = {"autoscale": True, "machineCountMin": 1, "machineCountMax": 3}
EMPTY = {**SCALED, "machineCountMin": 0}


def budget(unavailable, surge):
    return {"rolloutStrategy": {"rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge}}}


def command(*texts):
    return spec(preKubeadmCommands=list(texts))


def file(content="x\n", **keys):
    return spec(files=[{"path": "/a", "content": content, **keys}])


def files(count):
    return spec(files=[{"path": f"/{n}", "content": NOISE[n * 8000 :][:8000]} for n in range(count)])


def user(**keys):
    return spec(users=[{"name": "ops", **keys}])


def health(count=3, **keys):
    return {"machineCount": count, "healthCheck": {"enabled": True, "spec": keys}}


def condition(name, status, timeout="5m"):
    return health(unhealthyConditions=[{"type": name, "status": status, "timeout": timeout}])


def port(count, **keys):
    return {"machineCount": count, "machineNetworking": {"ports": [{"network": {"name": "lan"}, **keys}]}}


def metadata(count):
    return {"machineMetadata": {f"k{n}": "v" for n in range(count)}}


FIXED = {"fixedIPs": [{"ipAddress": "10.0.0.5"}]}
SURGING = budget(0, 1)
THREE = {"machineCount": 3}
# The code, the key, the places, the mistake and its near miss.
OF_GROUPS = [
    ("shared-node-name", NAME, CLUSTER_API, THREE | registration(name="web"), THREE | registration(name="{{ ds.meta_data.name }}")),
    ("shared-node-name", f"{ARGS}.hostname_override", CLUSTER_API, THREE | flags({"hostname_override": "a"}), {"machineCount": 1} | flags({"hostname_override": "a"})),
    ("unexpanded-template", "kubeadmConfigSpec.format", WORKERS, spec(format="ignition"), merge(spec(format="ignition"), registration(name="${HOST}"))),
    ("jinja-syntax", COMMAND, ALL, command("docker ps -f '{{ .status }}'"), command("docker ps -f '{% raw %}{{ .status }}{% endraw %}'")),
    ("jinja-syntax", COMMAND, CLUSTER_API, command("echo ${#array[@]}"), command("echo ${array[@]} { # }")),
    ("jinja-syntax", COMMAND, CLUSTER_API, command('echo {{ ds["meta_data"] }}'), command("echo {{ ds['meta_data'] }}")),
    ("jinja-syntax", COMMAND, ALL, command("{% if v1 %}{{ v1 }}"), command("echo {% if v1 %}{{ v1 }}", "echo {% endif %}")),
    ("jinja-syntax", f"{FILE}.content", ALL, file("{{ v1 | toYaml }}\n"), file("{{ v1 | tojson }}\n")),
    ("jinja-variable", f"{FILE}.content", ALL, file("{{ hostname }}\n"), file("{{ local_hostname }} {{ site | default('a') }}\n")),
    ("joined-line", f"{FILE}.content", CLUSTER_API, file("{% raw %}{{ a }}{% endraw %}"), file("{% raw %}{{ a }}{% endraw %}\n")),
    ("joined-line", f"{FILE}.content", ALL, file("a: {% raw %}{{ .x }}{% endraw %}\nb: 1\n"), file("a: {% raw %}{{ .x }}{% endraw +%}\nb: 1\n")),
    ("joined-line", f"{FILE}.content", ALL, file("{% set x = 1 %}\n{{ x }}\n"), file("{% set x = 1 -%}\n{{ x }} ${a%}\nb\n")),
    ("jinja-syntax", f"{FILE}.content", ALL, file("n=${#A[@]} {{ v1 }} ${line%%#};\n"), file("n={# a #} {{ v1 }};\n")),
    ("jinja-syntax", COMMAND, ("group",), command("{{ %s }}" % ("9" * 5000)), command("{{ 9 }}")),
    ("jinja-variable", NAME, CLUSTER_API, registration(name="{{ v1.hostname }}"), registration(name="{{ v1.local_hostname }}{{ v1.site | d('') }}")),
    ("literal-tag", COMMAND, ("VNodes",), command("{% raw %}echo ${#PATH}{% endraw %}"), command("echo ${{ '{#' }}PATH}")),
    ("shared-node-name", f"{ARGS}.node-ip", ALL, THREE | flags({"node-ip": "10.0.0.5"}), THREE | flags({"node-ip": "::"})),
    ("shared-node-name", f"{ARGS}.provider_id", ALL, THREE | flags({"provider_id": "openstack:///a"}), THREE | flags({"provider_id": "openstack:///{{ instance_id }}"})),
    ("flag-value", f"{ARGS}.eviction-hard", ALL, flags({"eviction-hard": "memory.available=1Gi"}), flags({"eviction-hard": "memory.available<1Gi"})),
    ("not-a-public-key", "sshAuthorizedKeys[0]", WITH_VNODES, {"sshAuthorizedKeys": ["ssh-ed25519 AAAA..."]}, {"sshAuthorizedKeys": [f"{PUBLIC_KEY} me@home"]}),
    ("not-a-public-key", "kubeadmConfigSpec.users[0].sshAuthorizedKeys[0]", WITH_VNODES, user(sshAuthorizedKeys=["~/.ssh/id.pub"]), user(sshAuthorizedKeys=[f'command="a b",no-pty {PUBLIC_KEY}'])),
    ("unquoted-text", "kubeadmConfigSpec.users[0].passwd", WORKERS, user(passwd="*"), user(passwd="$6$a$b")),
    ("unquoted-text", "kubeadmConfigSpec.users[0].gecos", CLUSTER_API, user(gecos="Team: ops"), user(gecos="Team:ops")),
    ("indented-file", f"{FILE}.content", CLUSTER_API, file("  a\nb\n"), file("a\n  b\n")),
    ("file-owner", f"{FILE}.owner", ALL, merge(user(), file(owner="ops:ops")), merge(user(), file(owner="root:adm"))),
    ("file-encoding", f"{FILE}.encoding", ALL, file("a b!", encoding="base64"), file("YQ==\n", encoding="base64")),
    ("unknown-flag", f"{ARGS}.max-pod", ALL, flags({"max-pod": 9}), flags({"max_pods": 9})),
    ("unknown-flag", f"{ARGS}.container_runtime", ALL, flags({"container_runtime": "remote"}), flags({"pod-infra-container-image": "a"})),
    ("flag-with-space", f"{ARGS}.kube-reserved", ALL, flags({"kube-reserved": "cpu=1, memory=1Gi"}), flags({"kube-reserved": "cpu=1,memory=1Gi"})),
    ("in-tree-provider", f"{ARGS}.cloud-provider", ALL, flags({"cloud-provider": "openstack"}), flags({"cloud-provider": "external"})),
    ("never-repaired", f"{CHECK}.maxUnhealthy", ALL, health(maxUnhealthy="25%"), health(maxUnhealthy="34%")),
    ("never-repaired", f"{CHECK}.maxUnhealthy", WORKERS, health(4, maxUnhealthy="40%") | {"failureDomains": ["a", "b"]}, health(4, maxUnhealthy="40%")),
    ("never-repaired", f"{CHECK}.maxUnhealthy", WORKERS, SCALED | {"healthCheck": {"spec": {"maxUnhealthy": "40%"}}}, health(maxUnhealthy=0)),
    ("range-above-one", f"{CHECK}.unhealthyRange", CLUSTER_API, health(unhealthyRange="[2-3]"), health(unhealthyRange="[1-3]")),
    ("healthy-condition", f"{CHECK}.unhealthyConditions[0]", ALL, condition("DiskPressure", "False"), condition("DiskPressure", "True")),
    ("hasty-condition", f"{CHECK}.unhealthyConditions[0]", CLUSTER_API, condition("Ready", "False", "5s"), condition("Ready", "Unknown", "5s")),
    ("unknown-condition", f"{CHECK}.unhealthyConditions[0]", ALL, condition("NotReady", "True"), condition("KernelDeadlock", "True")),
    ("no-capacity", "machineCountMin", ("group", "listed"), EMPTY, EMPTY | {"capacity": {"cpu": 2, "memory": "4Gi"}}),
    ("capacity-unit", "capacity.memory", WORKERS, {"capacity": {"memory": 8192}}, {"capacity": {"memory": 2**33}}),
    ("capacity-unit", "capacity.memory", WORKERS, {"capacity": {"memory": "8192m"}}, {"capacity": {"memory": "8192M"}}),
    ("capacity-unit", "capacity.cpu", WORKERS, {"capacity": {"cpu": 4000}}, {"capacity": {"cpu": "4000m"}}),
    ("no-accelerator-label", "gpus.count", WORKERS, SCALED | {"gpus": {"count": 1}}, SCALED | {"gpus": {"count": 1}, "nodeLabels": {"cluster-api/accelerator": "a"}}),
    ("large-user-data", "kubeadmConfigSpec", ALL, files(9), files(3)),
    ("many-metadata", "machineMetadata", CLUSTER_API, metadata(129), metadata(128)),
    ("shared-address", "machineNetworking.ports[0].fixedIPs[0].ipAddress", ("group", "listed"), port(3, **FIXED), port(1, **FIXED)),
    ("shared-address", "machineNetworking.ports[0].fixedIPs[0].ipAddress", ("group",), port(1, **FIXED) | SURGING, port(1) | SURGING),
    ("shared-address", "machineNetworking.ports[0].fixedIPs[0].ipAddress", ("group",), port(1, **FIXED) | budget("50%", 1), port(1, **FIXED) | budget(2, 1)),
    ("shared-address", "machineNetworking.ports[0].fixedIPs[0].ipAddress", ("group",), port(1, **FIXED) | budget("50%", "1%"), port(1, **FIXED) | budget("50%", "0%")),
    ("shared-address", "machineNetworking.ports[0].fixedIPs[0].ipAddress", ("control plane",), port(1, **FIXED), port(1)),
    ("shared-address", "machineNetworking.ports[0].macAddress", ("defaults",), port(1, macAddress="fa:16:3e:00:00:01"), port(1)),
]  # fmt: skip


def mirror(entry):
    return {"registryMirrors": {"docker.io": entry}}


def cas(count):
    return {"trustedCAs": {f"ca{n}": CA for n in range(count)}}


KEY = {**CLUSTER, "machineSSHKeyName": "ops"}
LOGIN = {"username": "a", "password": "b"}
CACHE = "https://cache.example.org"
OF_RELEASES = [
    ("dotted-name", "clusterName", {"clusterName": "prod.example.org"}, {"clusterName": "prod.example.org", "nodeGroupDefaults": {"driver": "openstack"}}),
    ("dotted-name", "clusterName", {"clusterName": "a.b"}, {"clusterName": "a.b", "nodeGroupDefaults": registration(name="{{ ds.meta_data.name }}")}),
    ("dotted-name", "clusterName", {"clusterName": "a.b", "osDistro": "flatcar"}, {"clusterName": "a-b", "osDistro": "flatcar"}),
    ("mirror-path", r'registryMirrors.docker\.io[0]', mirror([CACHE]), mirror([f"{CACHE}/v2/hub"])),
    ("mirror-path", r'registryMirrors.docker\.io.mirrors[0]', mirror({"mirrors": [{"url": f"{CACHE}/hub"}]}), mirror({"mirrors": [{"url": CACHE, "overridePath": False}]})),
    ("mirror-path", r'registryMirrors.docker\.io.upstream', mirror({"upstream": f"{CACHE}/v2/hub"}), mirror({"upstream": CACHE})),
    ("hub-mirror", r"registryMirrors.index\.docker\.io", {"registryMirrors": {"index.docker.io": [f"{CACHE}/v2"]}}, {"registryMirrors": {name: [f"{CACHE}/v2"] for name in ("docker.io", "index.docker.io")}}),
    ("unknown-flag", f"nodeGroupDefaults.{ARGS}.fail-cgroupv1", {"kubernetesVersion": "1.30.3", "nodeGroupDefaults": flags({"fail-cgroupv1": False})}, {"nodeGroupDefaults": flags({"fail-cgroupv1": False})}),
    ("autoscaler-skew", "autoscaler.image.tag", {**CLUSTER, "nodeGroupDefaults": SCALED, "autoscaler": {"image": {"tag": "v1.33.1"}}}, {**CLUSTER, "nodeGroupDefaults": SCALED, "autoscaler": {"image": {"tag": "v1.34.0"}}}),
    ("default-login", "registryAuth._default", {"registryAuth": {"_default": LOGIN}}, {"registryAuth": {"ghcr.io": LOGIN}}),
    ("not-a-certificate", "trustedCAs.a", {"trustedCAs": {"a": "/etc/ssl/a.pem"}}, {"trustedCAs": {"a": CA.replace("\n", "\r\n")}}),
    ("large-user-data", "trustedCAs", cas(30), cas(20)),
    ("no-default-user", "controlPlane.kubeadmConfigSpec.users", merge(KEY, {"controlPlane": user()}), merge(KEY, {"controlPlane": spec(users=[{"name": "default"}, {"name": "ops"}])})),
    ("unknown-flag", "controlPlane.kubeadmConfigSpec.initConfiguration.nodeRegistration.kubeletExtraArgs.a", merge(CLUSTER, {"controlPlane": spec(initConfiguration={"nodeRegistration": {"kubeletExtraArgs": {"a": "b"}}})}), CLUSTER),
    ("unknown-flag", f"nodeGroupDefaults.{ARGS}.cloud-config", {"nodeGroupDefaults": flags({"cloud-config": "a"})}, {"kubernetesVersion": "1.33.0", "nodeGroupDefaults": flags({"cloud-config": "a"})}),
    ("jinja-syntax", "oidc.usernamePrefix", {**CLUSTER, "oidc": {"issuerUrl": CACHE, "clientId": "a", "usernamePrefix": "{{"}}, {**CLUSTER, "oidc": {"issuerUrl": CACHE, "clientId": "a"}}),
]  # fmt: skip


@pytest.mark.parametrize(
    ("code", "key", "place", "mistake", "near_miss"),
    [pytest.param(*case[:2], place, *case[3:], id=f"{case[0]}-{place}") for case in OF_GROUPS for place in case[2]],
)
def test_in_a_group(code, key, place, mistake, near_miss):
    values, prefix = PLACES[place]
    assert set(findings(values(mistake))) == {(prefix + key, code)}
    assert findings(values(near_miss)) == []
    assert findings(values({**mistake, "acknowledge": [code]})) == []


@pytest.mark.parametrize(("code", "key", "mistake", "near_miss"), OF_RELEASES, ids=[case[0] for case in OF_RELEASES])
def test_in_a_release(code, key, mistake, near_miss):
    assert set(findings(one_group(), mistake)) == {(key, code)}
    assert findings(one_group(), near_miss) == []
    assert findings(one_group(), mistake, {"acknowledge": [code]}) == []


def test_the_default_group_of_the_other_chart_is_named(renderer):
    assert "md-0" in renderer.render().warnings
    assert findings({**CLUSTER, "nodeGroups": []}) == []


def test_the_catalog_has_the_codes_that_the_schema_allows_and_the_source_uses():
    assert sorted(VALUES_SCHEMA["definitions"]["codes"]["items"]["enum"]) == sorted(catalog())
    source = "".join(path.read_text() for path in (ROOT / "renderer").rglob("*.py"))
    used = set(re.findall(r'\b(?:_?warn|finding)\(\s*(?:event, )?"([a-z0-9-]+)"', source))
    assert (used - catalog().keys(), [code for code in catalog() if f'"{code}"' not in source]) == (set(), [])


def test_our_examples_have_no_finding(nodemill):
    result = nodemill("lint", "--all", "--strict", "--config", ROOT / "nodemill.yaml")
    assert (result.status, result.err) == (0, "")
