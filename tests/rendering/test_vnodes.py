"""What VNode groups render, on every engine."""

import json
import re

import jinja2
import pytest
import yaml

from nodemill.objects.vnodes import slot_spec
from tests.support.engines import BASE, one_group
from tests.support.samples import EVERY_KEY

HOSTS = {"drivers": {"libvirt": {"hosts": {"a": {}, "b": {}}}}}
JOIN = {"join": {"enabled": True}}


def libvirt(**keys):
    return one_group(driver="libvirt", **keys)


def cloud_config(rendered, group=None):
    return yaml.safe_load(rendered.one("ConfigMap", group)["data"]["user-data"])


def test_a_libvirt_group_needs_only_an_image_and_a_count(engine):
    rendered = engine.render({"machineImage": "debian"}, libvirt(machineCount=2), base={})
    first, second = rendered.vnodes()
    assert re.fullmatch("prod-web-1-[0-9a-f]{8}", second["metadata"]["name"])
    assert first["metadata"]["labels"]["virt.dev/immutability"] == "enforced"
    assert (
        first["spec"]
        == second["spec"]
        == {
            "driver": "libvirt",
            "image": {"name": "debian"},
            "cloudInit": {"configMap": rendered.one("ConfigMap")["metadata"]["name"]},
            "cpu": {"cores": 2, "sockets": 1, "threads": 1},
            "memory": {"guest": "4Gi"},
            "devices": {
                "disks": [{"name": "root", "sizeGiB": 20, "disk": {"bus": "virtio"}}],
                "interfaces": [{"name": "default", "model": "virtio", "masquerade": {}}],
            },
        }
    )
    assert [item["allocations"] for item in rendered.all("StaticIPAllocation")] == [[], []]
    assert not rendered.warnings


def test_the_group_has_enough_to_recreate_its_vnodes(engine):
    rendered = engine.render(base=EVERY_KEY[2])
    for name in ("metal", "direct", "simulated"):
        spec = rendered.one("VNodeGroup", name)["spec"]
        own = [
            {key: value for key, value in member.items() if key not in ("slot", "name")} for member in spec["members"]
        ]
        assert [slot_spec(spec["template"], fields) for fields in own] == [
            item["spec"] for item in rendered.vnodes(name)
        ]
        assert [member["name"] for member in spec["members"]] == [
            item["metadata"]["name"] for item in rendered.vnodes(name)
        ]


def test_each_driver_takes_its_own_keys(engine):
    rendered = engine.render(base=EVERY_KEY[2])
    metal, direct, simulated = (rendered.vnodes(name)[0]["spec"] for name in ("metal", "direct", "simulated"))
    assert metal["memory"] == {"guest": "1536Mi"}
    assert metal["devices"]["disks"] == [
        {"name": "disk-0", "sizeGiB": 40, "disk": {"bus": "scsi"}},
        {"name": "data", "sizeGiB": 100, "disk": {"bus": "virtio"}},
    ]
    lan, nat = metal["devices"]["interfaces"]
    assert (lan["bridge"], lan["network"], "macAddress" in lan, "macAddress" in nat) == ({}, "lan", True, False)
    assert direct.keys() == {"driver", "image", "cloudInit", "kubernetesVersion", "openstack", "staticIP", "devices"}
    assert (direct["openstack"]["flavor"], direct["openstack"]["availabilityZone"]) == ("m1.large", "zone-1")
    assert "identityRef" not in direct["openstack"]
    assert simulated["kwok"]["capacity"] == {"cpu": "16", "ephemeral-storage": "100Gi", "nvidia.com/gpu": "8"}
    assert "example.org/system" not in rendered.text
    assert "kubeconfig" not in rendered.text


def test_cloud_init_comes_from_the_cluster_api_keys(engine):
    rendered = engine.render(base=EVERY_KEY[2])
    data = rendered.one("ConfigMap", "metal")["data"]
    config = cloud_config(rendered, "metal")
    files = {file["path"]: file for file in config["write_files"]}

    assert data["user-data"].startswith("## template: jinja\n#cloud-config\n")
    assert rendered.one("ConfigMap", "direct")["data"]["user-data"].startswith("#cloud-config\n")
    assert config["runcmd"][0] == "update-ca-certificates"
    assert config["runcmd"][-3:] == [
        "echo {{ local_hostname }}",
        "kubeadm join --config /run/kubeadm/join.yaml --v=2",
        "echo after",
    ]
    assert config["users"] == [
        "default",
        {
            "name": "ops",
            "homedir": "/home/ops",
            "lock_passwd": False,
            "primary_group": "ops",
            "ssh_authorized_keys": ["ssh-ed25519 AAAA2"],
        },
    ]
    assert config["ssh_authorized_keys"] == ["ssh-ed25519 AAAA1"]
    assert config["disk_setup"] == {"/dev/vdb": {"layout": True, "table_type": "gpt"}}
    assert config["fs_setup"] == [
        {"device": "/dev/vdb", "filesystem": "ext4", "label": "data", "replace_fs": "ntfs", "extra_opts": ["-F"]}
    ]
    assert files["/etc/token"]["contentFrom"] == {"secret": {"name": "tokens", "key": "node"}}
    assert "/etc/containerd/certs.d/docker.io/hosts.toml" in files
    assert files["/etc/default/kubelet"]["content"] == (
        "KUBELET_EXTRA_ARGS=--node-labels=capi.stackhpc.com/node-group=metal,team=data --register-with-taints=dedicated=gpu:NoSchedule\n"
    )
    assert json.loads(data["join-configuration"]) == {"nodeRegistration": {"kubeletExtraArgs": {"max-pods": "110"}}}
    assert rendered.one("VNodeGroup", "metal")["spec"]["nodeLabels"] == {"node-role.kubernetes.io/gpu": "true"}
    assert "cloud-provider" not in json.dumps(data)


@pytest.mark.parametrize("text", ["a\nruncmd: [reboot]", '"}\n- {"a": 1', "<no value>\u2028é😀 \x1b"])
def test_text_stays_text_in_cloud_init(engine, text):
    config = cloud_config(engine.render(libvirt(kubeadmConfigSpec={"preKubeadmCommands": [text]})))
    assert (config.keys(), config["runcmd"]) == ({"runcmd", "write_files"}, [text])


@pytest.mark.parametrize("form", ['{{ meta["host-name"] }}', ' a\n\n\t{{ meta["host-name"] | replace("-", "") }} \n\n'])
def test_templates_reach_cloud_init_unescaped(engine, form):
    spec = {"preKubeadmCommands": [form, "last"], "files": [{"path": "/a", "content": form, "append": True}]}
    user_data = engine.render(libvirt(kubeadmConfigSpec=spec)).one("ConfigMap")["data"]["user-data"]
    config = yaml.safe_load(jinja2.Template(user_data).render(meta={"host-name": "web"}))
    expanded = re.sub("{{.*}}", "web", form)
    assert config["runcmd"] == [expanded, "last"]
    assert config["write_files"][-1] == {"path": "/a", "content": expanded, "append": True}


def test_joining_replaces_machines_and_only_then_does_the_version(engine):
    def names(*layers):
        return [item["metadata"]["name"] for item in engine.render(libvirt(), *layers).vnodes()]

    newer = {"kubernetesVersion": "1.35.0"}
    assert names() == names(newer) != names(JOIN) != names(JOIN, newer)


def test_defaults_that_a_driver_cannot_use_are_skipped(engine):
    defaults = {
        "autoscale": True,
        "machineCountMin": 1,
        "machineCountMax": 2,
        "machineImageId": "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e5f",
        "machineRootVolume": {"volumeType": "ssd", "diskSize": 20},
        "rolloutStrategy": {"remediation": {"maxInFlight": 1}},
        "kubeadmConfigSpec": {"joinConfiguration": {"discovery": {"tlsBootstrapToken": "hunter2"}}},
    }
    assert (
        engine.render(JOIN, {"nodeGroupDefaults": defaults}, libvirt()).objects
        == engine.render(JOIN, libvirt()).objects
    )
    for_vnodes = {"nodeGroupDefaults": {"cpu": {"cores": 8}, "staticIPs": ["10.0.0.1"], "hosts": ["a"]}}
    assert engine.render(for_vnodes, one_group()).objects == engine.render(one_group()).objects


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"memory": {"guest": "8Gi"}}, {"memory": {"guest": "8192Mi"}}),
        ({"memory": {"guest": "0.07Gi"}}, {"memory": {"guest": "72Mi"}}),
        ({"memory": {"guest": "1.15G"}}, {"memory": {"guest": "1097Mi"}}),
        ({}, {"cpu": {"sockets": 1}, "autoscale": False, "machineRootVolume": {"diskSize": 20}, "staticIPs": []}),
        ({}, {"devices": {"disks": [{"name": "root", "disk": {"bus": "virtio"}}]}}),
        ({}, {"devices": {"interfaces": [{"name": "default", "model": "virtio", "masquerade": {}}]}}),
        ({"staticIPs": ["10.0.0.1"]}, {"staticIPs": ["10.0.0.1 - 10.0.0.9"]}),
        ({"staticIPs": ["2001:db8::1"]}, {"staticIPs": ["2001:0DB8:0:0::0001"]}),
    ],
    ids=str,
)
def test_another_spelling_changes_nothing(engine, one, other):
    assert engine.render(libvirt(**one)).objects == engine.render(libvirt(**other)).objects


def test_hosts_repeat(engine):
    rendered = engine.render(HOSTS, libvirt(machineCount=4, hosts=["a", "a", "b"]))
    assert [item["spec"]["host"] for item in rendered.vnodes()] == ["a", "a", "b", "a"]


def test_a_static_group_skips_an_inherited_surge(engine):
    surging = {"nodeGroupDefaults": {"rolloutStrategy": {"rollingUpdate": {"maxSurge": 2}}}}
    groups = {"fixed": {"driver": "kwok", "staticIPs": ["10.0.0.1"]}, "free": {"driver": "kwok"}}
    rendered = engine.render(surging, {"nodeGroups": groups})
    assert [rendered.one("VNodeGroup", name)["spec"]["rollout"]["maxSurge"] for name in groups] == [0, 2]


@pytest.mark.parametrize(("keys", "group_is_kept"), [({}, True), ({"deletionProtection": False}, False)])
def test_what_is_kept(engine, keys, group_is_kept):
    objects = engine.render(libvirt(**keys)).objects
    kept = {item["kind"] for item in objects if "helm.sh/resource-policy" in item["metadata"].get("annotations", {})}
    assert kept == {"VNode", "ConfigMap"} | ({"VNodeGroup", "StaticIPAllocation"} if group_is_kept else set())


def test_long_names_keep_their_slot(engine):
    names = [item["metadata"]["name"] for item in engine.render(libvirt(machineCount=11), release="r" * 53).vnodes()]
    assert [name.split("-")[-2] for name in names] == [str(slot) for slot in range(11)]
    assert max(map(len, names)) == 63


def test_only_a_release_with_vnodes_or_reservations_has_policies(engine):
    def policies(*layers):
        return [
            item["metadata"]["name"]
            for item in engine.render(*layers, args=["-n", "north"]).all("ValidatingAdmissionPolicy")
        ]

    assert policies(one_group()) == []
    expected = ["vnodes-immutability.north.prod", "vnodes-unique-static-ip.north.prod"]
    assert policies(libvirt()) == policies({"reservedIPs": [{"ipAddress": "::1"}]}) == expected


def static(*addresses, **keys):
    return libvirt(staticIPs=list(addresses), **keys)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (libvirt(autoscale=True, machineCountMin=1, machineCountMax=2), "node group 'web' is autoscaled, but"),
        (libvirt(machineFlavor="big"), "sets machineFlavor, which the driver libvirt has no use for"),
        (
            libvirt(additionalBlockDevices={"a": {"size": 1, "volumeType": "ssd"}}),
            "sets additionalBlockDevices.a.volumeType,",
        ),
        (one_group(cpu={"cores": 1}), "sets cpu, which the driver clusterapi has no use for"),
        (one_group(driver="openstack", machineFlavor=""), "no flavor specified"),
        (libvirt(machineImage=""), "has no image; set machineImage"),
        ({**JOIN, "kubernetesVersion": None, **libvirt()}, "no Kubernetes version"),
        (
            {"kubernetesVersion": None, **libvirt(machineImage="{{ .Values.kubernetesVersion }}")},
            "no Kubernetes version",
        ),
        (libvirt(machineCount=10**9), "has over 5000 machines"),
        ({"nodeGroups": {f"g{i}": {"driver": "kwok", "machineCount": 5000} for i in range(11)}}, "over 50000 VNodes"),
        ({"osDistro": "flatcar", **libvirt()}, "boots with cloud-init"),
        (libvirt(kubeadmConfigSpec={"users": [{"name": "a", "passwd": "b"}]}), "use passwdFrom"),
        (libvirt(kubeadmConfigSpec={"files": [{"path": "/a", "contentFormat": "Template"}]}), "sets contentFormat"),
        (libvirt(kubeadmConfigSpec={"files": [{"path": "/etc/default/kubelet"}]}), "holds its labels and taints"),
        (libvirt(machineImage="/var/lib/a.qcow2"), "a machineImage with a slash"),
        ({"nodeGroupDefaults": {"autoscale": True, "machineCount": None}, **libvirt()}, "is autoscaled, but"),
        (
            one_group(driver="openstack", machineNetworking={"ports": [{"fixedIPs": [{"ipAddress": "::1"}]}]}),
            "use staticIPs",
        ),
        (
            one_group(driver="openstack", machineNetworking={"ports": [{"macAddress": "02:00:00:00:00:01"}]}),
            "use staticIPs",
        ),
        (libvirt(hosts=["c"]), "names the host 'c'"),
        (libvirt(devices={"interfaces": [{"name": "a"}, {"name": "a"}]}), "two interfaces named 'a'"),
        (
            libvirt(devices={"interfaces": [{"name": "a", "bridge": {}, "masquerade": {}}]}),
            "both masquerade and bridge",
        ),
        (libvirt(additionalBlockDevices={"root": {"size": 1}}), "named 'root'"),
        (libvirt(additionalBlockDevices={"data": {}}), "no size for the block device"),
        (static("10.0.0.1", devices={"interfaces": []}), "has staticIPs and no interface"),
        (static("10.0.0.1", rolloutStrategy={"rollingUpdate": {"maxSurge": 1}}), "cannot surge"),
        ({"reservedIPs": [{"ipAddress": "10.0.0.1-10.0.0.2"}]}, "write a single IPv4 or IPv6 address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(engine, values, message):
    assert message in engine.refusal(values, base={**BASE, **HOSTS})


@pytest.mark.parametrize(("join", "may_drain", "makes_tokens"), [(None, 0, 0), (False, 1, 0), (True, 1, 1)])
def test_the_controller_may_drain_for_as_long_as_join_is_mentioned(engine, join, may_drain, makes_tokens):
    mention = {} if join is None else {"join": {"enabled": join}}
    rendered = engine.render({"controller": {"enabled": True, "image": "a"}, **mention, **libvirt()})
    assert len(rendered.all("ClusterRole")) == may_drain
    assert [role["metadata"]["namespace"] for role in rendered.all("Role")].count("kube-system") == makes_tokens
