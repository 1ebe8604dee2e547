"""Mistakes that both engines mend or refuse, so that no warning is needed."""

import base64
import tomllib

import pytest
import yaml

from tests.checks.places import PLACES, flags, spec
from tests.support.engines import RENDERER, one_group

GPU = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}
EMPTY = {"autoscale": True, "machineCountMin": 0, "machineCountMax": 3, "capacity": {"cpu": 2, "memory": "4Gi"}}
SPELLINGS = pytest.mark.parametrize("dash", ["-", "_"])


@pytest.mark.parametrize(
    ("top", "users", "expected"),
    [
        ({"machineSSHKeyName": "ops"}, ["metrics"], ["default", "metrics"]),
        ({"machineSSHKeyName": "ops"}, ["metrics", "default"], ["metrics", "default"]),
        ({"machineSSHKeyName": "ops", "osDistro": "flatcar"}, ["metrics"], ["metrics"]),
        ({}, ["metrics"], ["metrics"]),
    ],
)
def test_the_user_that_gets_the_key_pair_is_kept(engine, top, users, expected):
    rendered = engine.render(top, one_group(**spec(users=[{"name": name} for name in users])))
    assert [user["name"] for user in rendered.kubeadm()["users"]] == expected


@pytest.mark.parametrize(
    ("given", "at_the_hub"),
    [(["docker.io"], "docker.io"), (["index.docker.io"], "index.docker.io"), (["docker.io", "registry-1.docker.io"], "registry-1.docker.io"), (["hub.docker.io"], None)],
)  # fmt: skip
def test_a_login_for_docker_hub_is_filed_under_its_host(engine, given, at_the_hub):
    logins = {name: {"username": name, "password": "p"} for name in given}
    text = base64.b64decode(engine.render({"registryAuth": logins}, one_group()).one("Secret")["data"]["auth.toml"])
    configs = tomllib.loads(text.decode())["plugins"]["io.containerd.grpc.v1.cri"]["registry"]["configs"]
    assert configs.get("registry-1.docker.io", {}).get("auth", {}).get("username") == at_the_hub
    assert configs.keys() >= set(given)


@SPELLINGS
@pytest.mark.parametrize(
    ("flag", "merged"),
    [("a=b:NoExecute", "gpu=yes:NoSchedule,a=b:NoExecute"), ("gpu=no:NoSchedule", "gpu=no:NoSchedule")],
)
def test_taints_are_merged_with_their_flag(engine, dash, flag, merged):
    keys = {"nodeTaints": [GPU], **flags({"register-with-taints".replace("-", dash): flag})}
    args = engine.render(one_group(**keys)).kubelet_args()
    assert {name: value for name, value in args.items() if "taints" in name} == {"register-with-taints": merged}
    user_data = engine.render(PLACES["VNodes"][0](keys)).one("ConfigMap")["data"]["user-data"]
    assert f"--register-with-taints={merged}" in user_data


@SPELLINGS
def test_the_autoscaler_is_told_of_labels_and_taints_in_flags(engine, dash):
    args = {"node-labels": "a=b,bare,host={{ local_hostname }}", "register-with-taints": "c=d:NoSchedule"}
    keys = flags({name.replace("-", dash): value for name, value in args.items()})
    annotations = engine.render(one_group(**EMPTY, **keys)).deployment()["metadata"]["annotations"]
    prefix = "capacity.cluster-autoscaler.kubernetes.io"
    assert annotations[f"{prefix}/labels"] == "a=b,bare=,capi.stackhpc.com/node-group=web"
    assert annotations[f"{prefix}/taints"] == "c=d:NoSchedule"


@pytest.mark.parametrize("place", ["group", "control plane", "VNodes"])
@pytest.mark.parametrize(
    ("flag", "wrong", "right"),
    [
        ("node-labels", "owner=data/ml", "data/owner=ml"),
        ("node_labels", "owner?", "owner"),
        ("node_labels", "nodes.k8s.io/a=b", "node.kubernetes.io/a=b"),
        ("register-with-taints", "a=b", "a:NoSchedule"),
    ],
)
def test_flags_that_stop_the_kubelet_are_refused(engine, place, flag, wrong, right):
    values = PLACES[place][0]
    flag = flag.replace("-", "_") if place == "VNodes" else flag  # they refuse the usual spelling of node-labels
    assert "with which it refuses to start" in engine.refusal(values(flags({flag: wrong})))
    assert not engine.render(values(flags({flag: right}))).warnings


def test_a_flag_is_named_as_the_values_spell_it(renderer):
    assert "kubeletExtraArgs.node_labels: " in renderer.refusal(one_group(**flags({"node_labels": "owner=data/ml"})))


def test_a_prefix_that_stops_the_kubelet_is_refused(engine):
    assert "nodes.k8s.io/node-group" in engine.refusal({"projectPrefix": "nodes.k8s.io"}, one_group())
    assert not engine.render({"projectPrefix": "nodes.myk8s.io"}, one_group()).warnings


@pytest.mark.parametrize("place", ["group", "control plane", "VNodes"])
def test_a_server_tag_has_up_to_60_characters(engine, place):
    assert "tags" in engine.refusal(PLACES[place][0]({"machineSpec": {"tags": ["a" * 67]}}))
    assert not engine.render(PLACES[place][0]({"machineSpec": {"tags": ["a" * 60]}})).warnings


@pytest.mark.parametrize(
    ("place", "keys", "most"),
    [
        ("group", lambda text: {"machineSpec": {"tags": f" {text} , b"}}, 60),
        ("group", lambda text: {"machineSpec": {"tags": f"b, {text}"}}, 60),
        ("group", lambda text: {"machineMetadata": {text: "b"}}, 255),
        ("group", lambda text: {"nodeLabels": {"b": text}}, 63),
        ("group", lambda text: {"additionalBlockDevices": {text: {"size": 1}}}, 100),
        ("control plane", lambda text: spec(clusterConfiguration={"apiServer": {"extraArgs": {text: "b"}}}), 256),
    ],
)
def test_a_name_may_be_as_long_as_its_limit(engine, place, keys, most):
    values = PLACES[place][0]
    assert "a" * most in engine.render(values(keys("a" * most))).text
    refusal = engine.refusal(values(keys("a" * (most + 1))))
    assert next(iter(keys(""))) in refusal or "a" * (most + 1) in refusal  # Helm gives no path for a key


@pytest.mark.parametrize(("zone", "expected"), [(False, None), (None, {"from": "Machine"})])
def test_a_volume_can_be_left_without_a_zone(engine, zone, expected):
    machine = engine.render(one_group(machineRootVolume={"diskSize": 20, "availabilityZone": zone})).machine()
    assert machine["rootVolume"].get("availabilityZone") == expected


def test_clusterctl_moves_the_objects_that_nothing_owns(engine):
    cloud = {"auth": {"auth_url": "https://cloud.example.org", "application_credential_id": "a"}}
    top = {"cloudCredentialsSecretName": None, "clouds": {"openstack": cloud}, "rollout": {"order": [["web"]]}}
    rendered = engine.render(top, {"registryAuth": {"a.org": {"username": "a", "password": "b"}}}, one_group())
    unowned = rendered.all("Secret") + rendered.all("ConfigMap")
    assert ["clusterctl.cluster.x-k8s.io/move" in item["metadata"]["labels"] for item in unowned] == [True] * 3


@pytest.mark.parametrize("text", ["<<", "="])
def test_texts_that_yaml_1_1_takes_for_types_stay_text(engine, text):
    rendered = engine.render(one_group(**spec(preKubeadmCommands=[text]), machineMetadata={"a": text}))
    by_kind = {item["kind"]: item["spec"] for item in yaml.safe_load_all(rendered.text) if item}
    assert by_kind["KubeadmConfigTemplate"]["template"]["spec"]["preKubeadmCommands"] == [text]


def test_a_question_mark_between_brackets(engine):
    layer = "nodeGroups: {web: {kubeadmConfigSpec: {preKubeadmCommands: [%s]}}}\n"
    result = engine.run(layer % "curl https://example.org/a?v=1")
    assert "[question-mark]" in result.err if engine is RENDERER else result.status == 1
    assert not engine.render(layer % "'curl https://example.org/a?v=1'").warnings


@pytest.mark.parametrize("place", ["group", "control plane"])
@pytest.mark.parametrize(
    ("keys", "most", "message"),
    [
        (lambda size: spec(users=[{"name": "é" * size}]), 256, "over 256 characters in kubeadmConfigSpec.users[0].name"),
        (lambda size: spec(ntp={"servers": ["a"] * size}), 100, "over 100 entries in kubeadmConfigSpec.ntp.servers"),
        (lambda size: spec(users=[{"name": f"u{n}"} for n in range(size)]) | {"sshAuthorizedKeys": ["a"]}, 99, "over 100 users with those that we add"),
    ],
)  # fmt: skip
def test_the_limits_of_cluster_api_hold_for_its_groups_alone(engine, place, keys, most, message):
    assert engine.render(PLACES[place][0](keys(most))).objects
    assert message in engine.refusal(PLACES[place][0](keys(most + 1)))
    assert engine.render(PLACES["VNodes"][0](keys(most + 1))).objects
