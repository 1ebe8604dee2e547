"""Our CRDs and admission policies on a real API server."""

import copy
import json

import pytest

from nodemill.common.assets import CHART
from nodemill.objects.crds import crds
from tests.support.cluster import running_cluster
from tests.support.engines import BASE, RENDERER, one_group, write_layers
from tests.support.samples import EVERY_KEY
from tools.control_plane import wait_until

pytestmark = pytest.mark.server

CONFLICT = "conflicting static IP allocation exists: "
LAB = one_group(driver="libvirt", machineCount=2, staticIPs=["10.0.0.1-10.0.0.2"])
# Objects in the form of the virt.dev API before nodemill's additions: they have to keep working.
PLAIN_ALLOCATIONS = [
    {"ipAddress": "192.168.255.100", "hwAddress": "da:5a:20:f5:e4:ce"},
    {"ipAddress": "192.168.255.108", "hwAddress": "da:5a:20:f5:e4:cf"},
]
PLAIN_SPEC = {
    "cpu": {"cores": 1, "sockets": 1, "threads": 1},
    "memory": {"guest": "3996Mi"},
    "devices": {
        "disks": [{"name": "disk-0", "disk": {"bus": "virtio"}}],
        "interfaces": [{"name": "default", "model": "virtio", "masquerade": {}, "macAddress": "da:5a:20:f5:e4:ce"}],
    },
}


def vnode(name="mine", labels=None, **spec):
    metadata = {"name": name, "labels": {"virt.dev/immutability": "enforced"} if labels is None else labels}
    return {"apiVersion": "virt.dev/v1alpha1", "kind": "VNode", "metadata": metadata, "spec": PLAIN_SPEC | spec}


def allocation(*entries):
    return {
        "apiVersion": "virt.dev/v1alpha1",
        "kind": "StaticIPAllocation",
        "metadata": {"name": "allocated"},
        "allocations": entries,
    }


class Namespace:
    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name

    def apply(self, *objects):
        self.cluster.apply(objects, "-n", self.name)

    def denial(self, *objects):
        """Why the server would refuse the objects; empty if it would not."""
        return self.cluster.try_kubectl("apply", "-n", self.name, "--dry-run=server", "-f", "-", stdin=objects).err

    def patch(self, name, patch, *flags):
        return self.cluster.try_kubectl(
            "patch", "vnode", name, "-n", self.name, "--type=merge", "-p", json.dumps(patch), *flags
        )

    def wait_for_conflict(self, candidate):
        wait_until(lambda: CONFLICT in self.denial(candidate), "the address policy denies")
        return self.denial(candidate)

    def wait_for_immutability(self, name):
        change = {"spec": {"cpu": {"cores": 99}}}
        wait_until(lambda: self.patch(name, change, "--dry-run=server").status, "the immutability policy denies")
        return self.patch(name, change).err


@pytest.fixture(scope="module")
def server(cluster):
    cluster.install_crds(crds())
    return cluster


@pytest.fixture
def guarded(server):
    """A namespace with policies that are in force, and no allocation."""
    namespace = Namespace(server, server.new_namespace())
    rendered = RENDERER.render(LAB, args=["-n", namespace.name])
    namespace.apply(*(item for item in rendered.objects if item["kind"].startswith("Validating")))
    namespace.apply(allocation({"ipAddress": "192.0.2.1"}), vnode("probe"))
    namespace.wait_for_conflict(vnode(staticIP="192.0.2.1"))
    namespace.wait_for_immutability("probe")
    server.kubectl("delete", "staticipallocation", "allocated", "-n", namespace.name)
    return namespace


def test_an_allocated_address_is_denied_and_a_free_one_admitted(guarded):
    guarded.apply(allocation(*PLAIN_ALLOCATIONS))
    assert CONFLICT + "da:5a:20:f5:e4:ce/192.168.255.100" in guarded.wait_for_conflict(
        vnode(staticIP="192.168.255.100")
    )
    guarded.apply(vnode(staticIP="192.168.255.101"), vnode("dhcp"))
    guarded.apply({"apiVersion": "virt.dev/v1alpha1", "kind": "VNode", "metadata": {"name": "no-spec"}})
    assert guarded.cluster.get("vnodes", guarded.name).keys() == {"probe", "mine", "dhcp", "no-spec"}


def test_any_address_is_admitted_where_nothing_is_allocated(guarded):
    wait_until(lambda: not guarded.denial(vnode(staticIP="192.0.2.1")), "the deleted allocation is forgotten")
    other = Namespace(guarded.cluster, guarded.cluster.new_namespace())
    other.apply(allocation(*PLAIN_ALLOCATIONS))
    assert guarded.denial(vnode(staticIP="192.168.255.100")) == other.denial(vnode(staticIP="192.168.255.100")) == ""


def test_an_address_is_denied_in_any_spelling(guarded):
    guarded.apply(allocation({}, *PLAIN_ALLOCATIONS, {"ipAddress": "2001:DB8:0::1"}))
    assert CONFLICT + "/2001:DB8:0::1" in guarded.wait_for_conflict(vnode(staticIP="2001:db8::0001"))
    assert guarded.denial(vnode(staticIP="2001:db8::2")) == ""


def test_only_the_owner_takes_an_address_and_its_old_and_new_vnode_coexist(guarded):
    old, new = (RENDERER.render(LAB, {"machineImage": image}, args=["-n", guarded.name]) for image in ("old", "new"))
    guarded.apply(*old.objects, allocation({"ipAddress": "10.0.0.9", "owner": "mine"}))
    guarded.wait_for_conflict(vnode("other", staticIP="10.0.0.9"))
    guarded.apply(*new.objects, vnode("mine", staticIP="10.0.0.9"))
    assert len(guarded.cluster.get("vnodes", guarded.name)) == 6

    neighbour = copy.deepcopy(old.vnodes()[1])
    neighbour["metadata"]["name"], neighbour["spec"]["staticIP"] = "neighbour", "10.0.0.1"
    assert CONFLICT in guarded.denial(neighbour)
    assert CONFLICT in guarded.denial(vnode("stranger", staticIP="10.0.0.1"))


def test_a_vnode_whose_address_is_listed_later_stays_writable(guarded):
    guarded.apply(vnode(staticIP="192.168.255.100"), vnode("loose", labels={}, staticIP="192.168.255.1"))
    guarded.apply(allocation(*PLAIN_ALLOCATIONS))
    guarded.wait_for_conflict(vnode("late", staticIP="192.168.255.100"))

    for metadata in ({"annotations": {"a": "b"}, "finalizers": ["virt.dev/test"]}, {"finalizers": None}):
        assert guarded.patch("mine", {"metadata": metadata}).err == ""
    assert CONFLICT in guarded.patch("loose", {"spec": {"staticIP": "192.168.255.108"}}).err
    assert guarded.patch("loose", {"spec": {"staticIP": "192.168.255.2"}}).err == ""


def test_a_labelled_spec_is_immutable_and_the_label_stays(guarded):
    assert guarded.wait_for_immutability("probe").rstrip().endswith("VNode spec is immutable")
    assert "VNode spec is immutable" in guarded.patch("probe", {"spec": None}).err
    for value in (None, "off"):
        assert (
            "cannot be removed"
            in guarded.patch("probe", {"metadata": {"labels": {"virt.dev/immutability": value}}}).err
        )
    assert "cannot be removed" in guarded.patch("probe", {"metadata": {"labels": None}}).err
    assert guarded.patch("probe", {"metadata": {"labels": {"team": "data"}}}).err == ""

    guarded.apply(vnode("loose", labels={}))
    assert guarded.patch("loose", {"spec": {"cpu": {"cores": 2}}}).err == ""


def test_status_is_a_subresource(guarded):
    status = {"phase": "Running", "k8sNodeName": "node-1", "addresses": [{"type": "InternalIP", "address": "10.0.0.1"}]}
    guarded.patch("probe", {"status": status})
    assert "status" not in guarded.cluster.get("vnodes", guarded.name)["probe"]
    guarded.patch("probe", {"status": status}, "--subresource=status")
    assert guarded.cluster.get("vnodes", guarded.name)["probe"]["status"] == status


@pytest.mark.parametrize(
    ("candidate", "field"),
    [
        *[(vnode(staticIP=text), "spec.staticIP") for text in ("not-an-ip", "10.0.0.01", "::ffff:10.0.0.1", "")],
        *[(vnode(memory={"guest": text}), "spec.memory.guest") for text in ("lots", "0", "-1Gi")],
        (vnode(cpu={"cores": 0}), "spec.cpu.cores"),
        (vnode(devices={"interfaces": [{"macAddress": "01:00:5e:00:00:01"}]}), "macAddress"),
        (allocation({"ipAddress": "not-an-ip"}), "allocations[0].ipAddress"),
        (allocation({"hwAddress": "da:5a"}), "allocations[0].hwAddress"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_crds_refuse_malformed_fields(server, candidate, field):
    assert f"{field}: Invalid value" in Namespace(server, "default").denial(candidate)


def test_every_key_passes_strict_validation_and_kubectl_get_is_useful(server):
    server.serve()
    namespace = server.new_namespace()
    rendered = RENDERER.render(base=EVERY_KEY[2], args=["-n", namespace])
    server.apply(rendered.text)
    server.assert_stored(namespace, rendered.objects)

    other = server.new_namespace()
    with_run_keys = RENDERER.render(base=EVERY_KEY[3], args=["-n", other])
    server.apply(with_run_keys.text)
    server.assert_stored(other, with_run_keys.objects)

    rows = [line.split() for line in server.kubectl("get", "nodemill", "-n", namespace).splitlines()]
    columns = {row[0].partition("/")[::2]: row[1:-1] for row in rows if row}
    assert columns["vnodegroup.virt.dev", "prod-metal"] == ["libvirt", "3", "true"]
    assert columns["vnode.virt.dev", rendered.vnodes("metal")[0]["metadata"]["name"]] == ["libvirt", "192.168.255.10"]
    assert columns["staticipallocation.virt.dev", "prod-metal"] == ["prod", "192.168.255.10", "2001:db8::a1"]


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_on_an_empty_cluster(helm, tmp_path):
    def deploy(command, release, namespace, *layers):
        files = write_layers(tmp_path, [BASE, {"drivers": {"kwok": {"stages": False}}}, *layers])
        return empty.try_helm(helm, command, release, CHART, "-n", namespace, "--create-namespace", *files)

    with running_cluster(tmp_path) as empty:
        assert deploy("install", "one", "lab", LAB).err == ""
        assert deploy("install", "one", "elsewhere", LAB).err == ""
        lab = Namespace(empty, "lab")
        lab.wait_for_conflict(vnode(staticIP="10.0.0.1"))

        assert CONFLICT in deploy("install", "thief", "lab", LAB).err
        empty.helm(helm, "uninstall", "thief", "-n", "lab")
        empty.kubectl("delete", "nodemill", "-n", "lab", "-l", "virt.dev/release=thief")
        second = one_group(driver="kwok", staticIPs=["10.0.1.1"])
        assert deploy("install", "two", "lab", second, {"reservedIPs": [{"ipAddress": "10.0.1.2"}]}).err == ""
        grown = {"machineImage": "newer", **one_group(machineCount=2, staticIPs=["10.0.1.1-10.0.1.2"])}
        # The policy learns of the freed reservation a moment after Helm has written it.
        wait_until(lambda: deploy("upgrade", "two", "lab", second, grown).status == 0, "the upgrade takes the address")
        empty.helm(helm, "uninstall", "one", "-n", "lab")

        names = list(empty.get("vnodes", "lab"))
        assert [name[:-9] for name in names] == ["one-web-0", "one-web-1", "two-web-0", "two-web-0", "two-web-1"]
        wait_until(
            lambda: "vnodes-unique-static-ip.lab.two" in lab.denial(vnode(staticIP="10.0.1.1")), "two's policy denies"
        )
        wait_until(lambda: "vnodes-immutability.lab.two" in lab.wait_for_immutability(names[-1]), "its other one does")
