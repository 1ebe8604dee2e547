"""Values that break other node-group tools, each with the right result, on every engine."""

import re

import pytest

from tests.support.engines import BASE, one_group

AUTOSCALER = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-"
CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/"
AUTOSCALED = {"autoscale": True, "machineCountMin": 1, "machineCountMax": 5}
UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e5f"


def annotations(manifest, prefix):
    found = manifest["metadata"].get("annotations", {})
    return {key.removeprefix(prefix): value for key, value in found.items() if key.startswith(prefix)}


def budget(**limits):
    return {"rolloutStrategy": {"rollingUpdate": limits}}


def test_a_group_switches_autoscaling_off(engine):
    deployment = engine.render(
        {"nodeGroupDefaults": AUTOSCALED}, one_group(autoscale=False, machineCount=2)
    ).deployment()
    assert deployment["spec"]["replicas"] == 2
    assert annotations(deployment, AUTOSCALER) == annotations(deployment, CAPACITY) == {}


def test_false_zero_and_empty_override_a_default(engine):
    defaults = {
        "machineConfigDrive": True,
        "machineCountMin": 2,
        "machineSSHKeyName": "ops",
        "machineNetworking": {"ports": [{"network": {"name": "storage"}}]},
    }
    bare = {
        "healthCheck": {"enabled": False},
        "machineConfigDrive": False,
        "machineCount": 0,
        "machineSSHKeyName": "",
        "machineNetworking": {"ports": []},
        **budget(maxUnavailable=0, maxSurge=1),
    }
    groups = {"bare": bare, "scaled": {**AUTOSCALED, "machineCountMin": 0}}
    rendered = engine.render({"nodeGroupDefaults": defaults, "nodeGroups": groups})

    assert not rendered.all("MachineHealthCheck", "bare")
    assert set(rendered.machine("scaled")) - set(rendered.machine("bare")) == {"configDrive", "ports", "sshKeyName"}
    spec = rendered.deployment("bare")["spec"]
    assert spec["replicas"] == 0
    assert spec["rollout"]["strategy"]["rollingUpdate"] == {"maxUnavailable": 0, "maxSurge": 1}
    assert annotations(rendered.deployment("scaled"), AUTOSCALER)["min-size"] == "0"


def test_one_groups_metadata_stays_with_it(engine):
    values = {"machineMetadata": {"site": "north"}, "nodeGroups": {"a": {}, "b": {}, "c": {}}}
    before = engine.render(values)
    after = engine.render(values, {"nodeGroups": {"b": {"machineMetadata": {"gpu": "yes"}}}})

    assert after.machine("b")["serverMetadata"] == [{"key": "gpu", "value": "yes"}, {"key": "site", "value": "north"}]
    for other in "ac":
        assert after.machine(other)["serverMetadata"] == [{"key": "site", "value": "north"}]
        assert after.names(other) == before.names(other)


def test_a_typo_is_an_error(engine):
    error = engine.refusal("nodeGroups:\n  web:\n    machineFlavour: big\n")
    assert "machineFlavour" in error
    if engine.is_renderer:
        assert error == "error: 1.yaml:3: nodeGroups.web.machineFlavour: unknown key; did you mean machineFlavor?\n"


@pytest.mark.parametrize("flavor", ['"100"', "100"])
def test_text_that_looks_like_a_number_stays_text(engine, flavor):
    rendered = engine.render(
        f'machineSSHKeyName: "1e3"\nnodeGroups:\n  web: {{machineFlavor: {flavor}, nodeLabels: {{gpu: true}}}}\n'
    )
    assert (rendered.machine()["flavor"], rendered.machine()["sshKeyName"]) == ("100", "1e3")
    assert rendered.kubelet_args()["node-labels"] == "capi.stackhpc.com/node-group=web,gpu=true"


@pytest.mark.parametrize("version", ["1.30", '"1.30"', "v1", "latest"])
def test_a_partial_version_is_an_error(engine, version):
    assert "give the full version" in engine.refusal(f"kubernetesVersion: {version}\n", one_group())


def test_a_version_with_and_without_v_is_one_result(engine):
    image = {"machineImage": "kube-v{{ .Values.kubernetesVersion }}", **one_group()}
    with_v, without = (engine.render(image, {"kubernetesVersion": version}) for version in ("v1.30.2", "1.30.2"))
    assert with_v.objects == without.objects
    assert with_v.deployment()["spec"]["template"]["spec"]["version"] == "v1.30.2"
    assert with_v.machine()["image"] == {"filter": {"name": "kube-v1.30.2"}}


def test_a_number_from_a_flag_and_from_a_file_is_one_result(engine):
    keys = ["machineCount", "machineFlavor", "rebuild"]
    from_file = engine.render(one_group(**dict.fromkeys(keys, 10000000), nodeLabels={"k": 10000000}))
    flags = ",".join(f"nodeGroups.web.{key}=10000000" for key in [*keys, "nodeLabels.k"])
    from_flag = engine.render(args=["--set", flags])
    assert from_file.objects == from_flag.objects
    assert from_file.machine()["flavor"] == "10000000"
    assert "e+07" not in from_file.text


def test_long_names_stay_distinct_and_valid(engine):
    clouds = {"cloudCredentialsSecretName": None, "clouds": {"openstack": {"region_name": "north"}}}
    rendered = engine.render(clouds, {"nodeGroups": {"workers-large-a": {}, "workers-large-b": {}}}, release="r" * 53)
    identities = {(item["kind"], item["metadata"]["name"]) for item in rendered.objects}
    assert len(identities) == len(rendered.objects) == 9
    for item in rendered.objects:
        for name in (item["metadata"]["name"], *filter(None, item["metadata"]["labels"].values())):
            assert re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name)


def test_short_group_names_are_accepted(engine):
    deployments = engine.render({"nodeGroups": {"vm": {}, "a": {}}}).all("MachineDeployment")
    assert [item["metadata"]["name"] for item in deployments] == ["prod-a", "prod-vm"]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([{"name": "web"}, {"name": "web"}], "two node groups are named 'web'"),
        ({"GPU_Nodes": {}}, "'GPU_Nodes' cannot name a node group; use 1 to 63 lower-case letters, digits and dashes"),
        ({"a" * 64: {}}, "cannot name a node group"),
        ([{"name": "web\n"}], "cannot name a node group"),
        ({"control-plane": {}}, "'control-plane' cannot name a node group"),
    ],
)
def test_bad_group_names_are_errors(engine, groups, message):
    assert message in engine.refusal({"nodeGroups": groups})


def test_a_bare_key_inherits_and_a_null_entry_removes(engine):
    mirrors = {"docker.io": ["https://a.example.org"], "ghcr.io": ["https://b.example.org"]}
    rendered = engine.render(
        {"registryMirrors": mirrors, "nodeGroupDefaults": {"nodeLabels": {"team": "data"}}},
        "registryMirrors: {ghcr.io: null}\nnodeGroups:\n  web:\n    nodeLabels:\n      # gpu: yes\n    machineFlavor:\n",
    )
    assert rendered.kubelet_args()["node-labels"].endswith(",team=data")
    assert rendered.machine()["flavor"] == "small"
    assert [file["path"] for file in rendered.kubeadm()["files"]] == ["/etc/containerd/certs.d/docker.io/hosts.toml"]


def test_the_most_specific_image_wins(engine):
    groups = {
        "named": {"machineImage": "own"},
        "both": {"machineImage": "own", "machineImageId": UUID[::-1]},
        "plain": {},
    }
    rendered = engine.render({"nodeGroupDefaults": {"machineImageId": UUID}, "nodeGroups": groups})
    assert rendered.machine("named")["image"] == {"filter": {"name": "own"}}
    assert rendered.machine("both")["image"] == {"id": UUID[::-1]}
    assert rendered.machine("plain")["image"] == {"id": UUID}


def test_an_autoscaled_group_has_no_replicas(engine):
    deployment = engine.render(
        one_group(autoscale=True, machineCount=7, machineCountMin=3, machineCountMax=3)
    ).deployment()
    assert "replicas" not in deployment["spec"]
    assert annotations(deployment, AUTOSCALER) == {"min-size": "3", "max-size": "3"}


def test_scaling_from_zero_describes_the_node(engine):
    node = {
        "capacity": {"cpu": 16, "memory": "64Gi", "ephemeralDisk": "100Gi", "maxPods": 200},
        "gpus": {"count": 2},
        "acknowledge": ["no-accelerator-label"],
        "nodeLabels": {"team": "data", "node-role.kubernetes.io/gpu": ""},
        "nodeTaints": [{"key": "gpu", "value": True, "effect": "NoSchedule"}, {"key": "a", "effect": "NoExecute"}],
    }
    rendered = engine.render(one_group(**AUTOSCALED | node | {"machineCountMin": 0}))
    assert annotations(rendered.deployment(), CAPACITY) == {
        "cpu": "16",
        "memory": "64Gi",
        "ephemeral-disk": "100Gi",
        "maxPods": "200",
        "gpu-count": "2",
        "gpu-type": "nvidia.com/gpu",
        "labels": "capi.stackhpc.com/node-group=web,node-role.kubernetes.io/gpu=,"
        "node.cluster.x-k8s.io/gpu=nvidia.com.gpu,team=data",
        "taints": "a=:NoExecute,gpu=true:NoSchedule",
    }
    assert not rendered.warnings


def test_scaling_from_zero_without_capacity_warns(renderer):
    warnings = renderer.render(one_group(**AUTOSCALED | {"machineCountMin": 0})).warnings
    assert "node group 'web' may not scale up from zero; set capacity.cpu and capacity.memory" in warnings


@pytest.mark.parametrize(
    "label", ["node-role.kubernetes.io/gpu", "x.node-restriction.kubernetes.io/pci", "node.cluster.x-k8s.io/pool"]
)
def test_synced_labels_go_on_the_machine(engine, label):
    before, after = engine.render(one_group()), engine.render(one_group(nodeLabels={label: ""}))
    assert after.deployment()["spec"]["template"]["metadata"]["labels"][label] == ""
    assert label not in after.deployment()["spec"]["selector"]["matchLabels"]
    assert after.kubeadm() == before.kubeadm()
    assert after.names() == before.names()


def test_other_kubernetes_labels_are_the_kubelets_or_an_error(engine):
    allowed = engine.render(one_group(nodeLabels={"topology.kubernetes.io/zone": "a", "node.kubernetes.io/pool": "b"}))
    assert allowed.kubelet_args()["node-labels"].endswith(",node.kubernetes.io/pool=b,topology.kubernetes.io/zone=a")
    assert "which the kubelet refuses" in engine.refusal(one_group(nodeLabels={"kubernetes.io/role": "gpu"}))


PORTS = [{}, {"network": {"name": "storage"}}, {"network": {"id": UUID, "name": "x"}}, {"network": {"tags": "a,b"}}]
V1BETA_PORTS = [
    {},
    {"network": {"filter": {"name": "storage"}}},
    {"network": {"id": UUID}},
    {"network": {"filter": {"tags": ["a", "b"]}}},
]
V1ALPHA6_PORTS = [{}, {"network": {"name": "storage"}}, {"network": {"id": UUID}}, {"network": {"tags": "a,b"}}]


@pytest.mark.parametrize(
    ("version", "expected"), [("v1alpha6", V1ALPHA6_PORTS), ("v1beta1", V1BETA_PORTS), ("v1beta2", V1BETA_PORTS)]
)
def test_ports_are_converted(engine, version, expected):
    rendered = engine.render({"apiVersions": {"openstack": version}}, one_group(machineNetworking={"ports": PORTS}))
    assert rendered.machine()["ports"] == expected
    assert ("an ID, which alone decides" in rendered.warnings) == engine.is_renderer


@pytest.mark.parametrize(
    ("versions", "keys", "what"),
    [
        (
            {"openstack": "v1alpha6"},
            {"machineNetworking": {"ports": [{"propagateUplinkStatus": False}]}},
            "a port with",
        ),
        (
            {"openstack": "v1alpha6"},
            {"machineNetworking": {"ports": [{"fixedIPs": [{"ipAddress": "::1"}]}]}},
            "a fixed",
        ),
        ({"openstack": "v1alpha6"}, {"additionalBlockDevices": {"data": {"size": 1}}}, "additionalBlockDevices"),
        (
            {"openstack": "v1alpha6"},
            {"machineSpec": {"identityRef": {"region": "a"}}},
            "machineSpec.identityRef.region",
        ),
        ({"openstack": "v1beta2"}, {"machineMetadata": {"note": ""}}, "an empty value"),
        ({}, {"kubeadmConfigSpec": {"useExperimentalRetryJoin": True}}, "useExperimentalRetryJoin"),
        ({}, {"nodeLabels": {f"label-{index}": "v" * 60 for index in range(20)}}, "over 1024 bytes"),
    ],
)
def test_what_a_version_cannot_express_is_an_error(engine, versions, keys, what):
    error = engine.refusal({"apiVersions": versions}, one_group(**keys))
    assert f"node group 'web' has {what}" in error
    assert "cannot express" in error


@pytest.mark.parametrize(
    ("spellings", "stored", "seconds"),
    [(["5m", "300s", "5m0s"], "5m0s", 300), (["1.5h", "90m"], "1h30m0s", 5400), ([0, "0", "0s"], "0s", 0)],
)
def test_durations_have_one_spelling(engine, spellings, stored, seconds):
    groups = {"nodeGroups": {f"g{index}": {"nodeDrainTimeout": text} for index, text in enumerate(spellings)}}
    for deployment in engine.render(groups, {"apiVersions": {"clusterAPI": "v1beta1"}}).all("MachineDeployment"):
        assert deployment["spec"]["template"]["spec"]["nodeDrainTimeout"] == stored
    for deployment in engine.render(groups).all("MachineDeployment"):
        assert deployment["spec"]["template"]["spec"]["deletion"]["nodeDrainTimeoutSeconds"] == seconds


@pytest.mark.parametrize(
    ("version", "warns"), [("1.35.0", True), ("1.34.10", True), ("1.9.9", False), ("v1.34.3", False)]
)
def test_a_newer_group_warns_of_skew(renderer, version, warns):
    assert ("version skew" in renderer.render(one_group(kubernetesVersion=version)).warnings) == warns


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (budget(maxUnavailable=0, maxSurge=0), "node group 'web' could never roll out"),
        (budget(maxUnavailable="0%"), "node group 'web' could never roll out"),
        (
            AUTOSCALED | {"machineCountMin": 6},
            "node group 'web' has a machineCountMin of 6, above its machineCountMax of 5",
        ),
    ],
)
def test_impossible_limits_name_the_group(engine, keys, message):
    assert message in engine.refusal(one_group(**keys))


@pytest.mark.parametrize(
    "text", ["a\nkind: Pod", "a: b", "a #b", "a\n---\nkind: Pod\n", "'\"", "<&>", "{{ .Release.Name }}", "<no value>"]
)
def test_text_stays_text(engine, text):
    def values(value):
        files = [{"path": "/etc/motd", "content": value}]
        return one_group(machineFlavor=value, machineMetadata={"k": value}, kubeadmConfigSpec={"files": files})

    rendered = engine.render(values(text))
    assert len(rendered.objects) == 4
    assert rendered.machine() == engine.render(values("x")).machine() | {
        "flavor": text,
        "serverMetadata": [{"key": "k", "value": text}],
    }
    assert rendered.kubeadm()["files"] == [{"path": "/etc/motd", "content": text}]


CLEAN = "nodeGroups:\n  web:\n    machineFlavor: größer\n    machineCount: 2\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        "---\n" + CLEAN,
        CLEAN.rstrip(),
        "x-big: &big {machineFlavor: größer, machineCount: 9}\nnodeGroups:\n  web:\n    <<: *big\n    machineCount: 2\n",
    ],
    ids=["byte-order mark", "CRLF", "leading dashes", "no last newline", "anchors"],
)
def test_files_as_editors_save_them(engine, content):
    rendered = engine.render(content, "# only a comment\n", "")
    assert rendered.objects == engine.render(CLEAN).objects
    assert not rendered.warnings


def test_utf16_is_read_as_helm_3_reads_it(engine):
    content = CLEAN.encode("utf-16")
    if engine.name == "helm4":
        assert "UTF-16" in engine.refusal(content)
    else:
        rendered = engine.render(content)
        assert rendered.objects == engine.render(CLEAN).objects
        assert ("Helm 4 cannot read UTF-16" in rendered.warnings) == engine.is_renderer


def test_a_tab_is_an_error_with_its_line(engine):
    error = engine.refusal("nodeGroups:\n  web:\n\tmachineCount: 2\n")
    assert ("1.yaml:3: this line is indented with a tab" if engine.is_renderer else "line 3") in error


def test_a_repeated_key_only_warns(engine):
    rendered = engine.render("nodeGroups:\n  web:\n    machineCount: 2\n    machineCount: 5\n")
    assert rendered.deployment()["spec"]["replicas"] == 5
    if engine.is_renderer:
        assert "1.yaml:4: nodeGroups.web.machineCount: this key repeats the one on line 3" in rendered.warnings


def test_a_second_document_is_merged_as_helm_4_does(engine):
    rendered = engine.render("nodeGroups: {web: {machineCount: 2}}\n---\nnodeGroups: {web: {machineCount: 5}}\n")
    assert rendered.deployment()["spec"]["replicas"] == (2 if engine.name == "helm3" else 5)
    assert ("1.yaml:2: a further document starts here" in rendered.warnings) == engine.is_renderer


def test_scalars_are_read_as_helm_reads_them(engine):
    read_as = {
        "52:54:00:12:34:56": "52:54:00:12:34:56",
        "y": "true",
        "n": "false",
        "1e3": "1000",
        "08": "8",
        "0o644": "420",
        "2026-01-02": "2026-01-02",
        "=": "=",
        "2.0": "2",
    }
    entries = "".join(f"  k{index}: {typed}\n" for index, typed in enumerate(read_as))
    rendered = engine.render(f"machineMetadata:\n{entries}  1: one\n  yes: two\n", one_group())
    metadata = {item["key"]: item["value"] for item in rendered.machine()["serverMetadata"]}
    assert metadata == {f"k{index}": text for index, text in enumerate(read_as.values())} | {"1": "one", "true": "two"}


def test_counts_timeouts_checks_and_budgets_rename_nothing(engine):
    before = engine.render(one_group())
    for keys in (
        {"machineCount": BASE["nodeGroupDefaults"]["machineCount"] + 1},
        AUTOSCALED,
        {"nodeDrainTimeout": "1h", "nodeVolumeDetachTimeout": "1s", "nodeDeletionTimeout": 0},
        {"healthCheck": {"spec": {"maxUnhealthy": 1}}},
        budget(maxSurge="50%"),
    ):
        after = engine.render(one_group(**keys))
        assert after.objects != before.objects
        assert after.names() == before.names()


def test_only_vnodes_leave_max_unhealthy_to_the_engine(engine):
    groups = {"web": {}, "metal": {"driver": "kwok"}, "bold": {"driver": "kwok"}}
    groups["bold"]["healthCheck"] = {"spec": {"maxUnhealthy": "100%"}}
    objects = engine.render({"nodeGroups": groups}).objects
    limited = [(item["kind"], item["metadata"]["name"].split("-")[-1]) for item in objects if "'100%'" in str(item)]
    assert sorted(limited) == [("MachineHealthCheck", "web"), ("VNodeGroup", "bold")]
