"""What only the chart has: its literal YAML, its own reading of the shared tables, its notes and its README."""

import json
import re
import shutil

import pytest
import yaml

from tests.support.engines import BASE, HELMS, RENDERER, ROOT, Rendered, one_group, run_helm, write_layers
from tests.support.generator import AWKWARD_TEXT
from tests.support.samples import API_VERSIONS, EVERY_KEY, for_versions

pytestmark = pytest.mark.parametrize("helm", HELMS, ids=lambda helm: helm.name)

# Label keys and values that YAML reads as booleans, numbers, dates or null unless they are quoted.
RETYPED = ["y", "no", "null", "08", "1e3", "0x1f", "1_000", "2026-01-02"]


def exactly(rendered):
    """As text, because Python holds true, 1 and 1.0 to be equal."""
    return json.dumps(rendered.objects, indent=1, sort_keys=True)


def made_large(values):
    """With enough further groups that the chart writes free-form values as JSON."""
    filler = {f"filler{index}": {"driver": "kwok", "machineCount": 0} for index in range(101)}
    return {**values, "nodeGroups": values["nodeGroups"] | filler}


def test_only_free_form_values_turn_to_json_in_a_large_release(helm):
    values = one_group(kubeadmConfigSpec={"files": [{"path": "/motd", "content": "one\ntwo\n"}]})

    small, large = helm.render(values).text, helm.render(made_large(values)).text

    assert "      files:\n      - content: |\n          one\n          two\n        path: /motd\n" in small
    assert '      files: [{"content":"one\\ntwo\\n","path":"/motd"}]\n' in large
    assert all('\nkind: MachineDeployment\nmetadata:\n  name: "prod-web"\n' in text for text in (small, large))


@pytest.mark.parametrize("versions", [("v1beta1", "v1alpha6"), ("v1beta2", "v1beta2")], ids="-".join)
@pytest.mark.parametrize("is_large", [False, True], ids=["small", "large"])
def test_awkward_text_stays_text_at_every_indent(helm, versions, is_large):
    def kubeadm(text):
        return {
            "joinConfiguration": {"nodeRegistration": {"name": text, "kubeletExtraArgs": {"y": text}}},
            "files": [{"path": "/f", "content": text}],
            "postKubeadmCommands": [text or "x"],
        }

    groups = {}
    for index, text in enumerate(AWKWARD_TEXT):
        keys = {"failureDomain": text, "machineFlavor": text or "x", "machineMetadata": {"08": text or "x"}}
        groups[f"c{index}"] = {**keys, "kubeadmConfigSpec": kubeadm(text)}
    for index, text in enumerate(AWKWARD_TEXT[1::2]):
        groups[f"v{index}"] = {"driver": "openstack", "failureDomain": text, "kubeadmConfigSpec": kubeadm(text)}
    values = {
        "apiVersions": {"clusterAPI": versions[0], "openstack": versions[1]},
        "join": {"enabled": True},
        "nodeGroups": groups,
    }
    values = made_large(values) if is_large else values

    assert exactly(helm.render(values)) == exactly(RENDERER.render(values))


def test_names_and_labels_that_look_like_other_types_stay_text(helm):
    labels = {text: text for text in RETYPED}
    values = {
        "clusterName": "1e3",
        "controller": {"enabled": True, "image": "1.10", "nodeSelector": labels, "imagePullSecrets": RETYPED},
        "nodeGroups": {"no": {"pinnedNames": {"selector": {"on": "off"}, "templateLabels": labels}}},
    }

    rendered = helm.render(values, release="123", args=["-n", "08"])

    assert rendered.deployment("no")["spec"]["template"]["metadata"]["labels"] == {"on": "off", **labels}
    assert rendered.one("Deployment")["spec"]["template"]["spec"]["nodeSelector"] == labels
    assert exactly(rendered) == exactly(RENDERER.render(values, release="123", args=["-n", "08"]))


def test_large_numbers_stay_whole(helm):
    million = 10**6
    rollout = {"rollingUpdate": {"maxSurge": million}}
    values = one_group(machineCount=million, rolloutStrategy=rollout, healthCheck={"spec": {"maxUnhealthy": million}})

    rendered = helm.render(values)

    for field in ("replicas", "maxSurge", "unhealthyLessThanOrEqualTo"):
        assert f" {field}: 1000000\n" in rendered.text


def test_a_disk_that_does_not_mention_retain_leaves_the_surge_alone(helm):
    rollout = {"rollingUpdate": {"maxSurge": 2}}
    values = one_group(driver="kwok", additionalBlockDevices={"data": {"size": 5}}, rolloutStrategy=rollout)

    assert helm.render(values).one("VNodeGroup")["spec"]["rollout"]["maxSurge"] == 2


def test_no_key_is_printed_twice(helm):
    """YAML parsers keep the last of two equal keys in silence, but kubectl's strict validation refuses them."""
    for sample in EVERY_KEY:
        for versions in API_VERSIONS[::2]:
            nodes = list(yaml.compose_all(helm.render(base=for_versions(sample, *versions)).text, yaml.CSafeLoader))
            assert nodes
            while nodes:
                node = nodes.pop()
                if isinstance(node, yaml.MappingNode):
                    keys = [key.value for key, _ in node.value]
                    assert len(keys) == len(set(keys)), keys
                    nodes += [value for _, value in node.value]
                elif isinstance(node, yaml.SequenceNode):
                    nodes += node.value


@pytest.fixture
def chart(tmp_path):
    """A copy that a test may edit."""
    return shutil.copytree(ROOT / "chart", tmp_path / "chart")


def render_copy(helm, chart, values):
    result = run_helm(helm.name, "template", "prod", chart, *write_layers(chart.parent, [BASE, values]))
    assert result.status == 0, result.err
    return Rendered(result)


def add_supersedes_rows(chart, rows):
    path = chart / "files/facts.json"
    facts = json.loads(path.read_text())
    facts["keys"]["supersedes"] |= rows
    path.write_text(json.dumps(facts))


def test_a_new_row_of_supersedes_applies_at_any_depth(helm, chart):
    rows = {
        "machineRootVolume.volumeType": [["machineMetadata", "two"]],
        "rolloutStrategy.rollingUpdate.maxSurge": [["machineMetadata", "three"]],
    }
    add_supersedes_rows(chart, rows)
    groups = {
        "two": {"machineRootVolume": {"volumeType": "ssd"}},
        "three": {"rolloutStrategy": {"rollingUpdate": {"maxSurge": 1}}},
        "siblings": {"machineRootVolume": {"diskSize": 9}, "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": 2}}},
        "empty": {"machineRootVolume": {"volumeType": ""}, "rolloutStrategy": {"rollingUpdate": None}},
    }

    rendered = render_copy(helm, chart, {"machineMetadata": {"two": "2", "three": "3"}, "nodeGroups": groups})

    inherited = {name: [item["key"] for item in rendered.machine(name)["serverMetadata"]] for name in groups}
    assert inherited == {"two": ["three"], "three": ["two"], "siblings": ["three", "two"], "empty": ["three", "two"]}


@pytest.mark.parametrize("openstack", ["v1alpha6", "v1beta1", "v1beta2"])
def test_a_field_that_the_schema_gains_is_passed_through(helm, openstack):
    taint = {"key": "gpu", "effect": "NoSchedule", "future": "yes"}
    values = {"apiVersions": {"openstack": openstack}, **one_group(machineSpec={"future": "yes"}, nodeTaints=[taint])}

    rendered = helm.render(values, args=["--skip-schema-validation"])

    assert rendered.machine()["future"] == "yes"
    assert rendered.kubeadm()["joinConfiguration"]["nodeRegistration"]["taints"] == [taint]


def test_null_removes_a_top_level_default_where_the_table_says_so(helm, chart):
    defaults = yaml.safe_load((chart / "defaults.yaml").read_text())
    defaults["registryMirrors"] = {name: ["https://mirror.example.org"] for name in ("docker.io", "quay.io")}
    (chart / "defaults.yaml").write_text(json.dumps(defaults))

    rendered = render_copy(helm, chart, {"registryMirrors": {"docker.io": None}, **one_group()})

    assert [file["path"] for file in rendered.kubeadm()["files"]] == ["/etc/containerd/certs.d/quay.io/hosts.toml"]


def notes(helm, chart, values):
    """`helm template` hides the notes, and Helm 3's dry run needs a cluster. So an extra object carries them."""
    carrier = 'kind: Notes\nmetadata: {name: notes}\ntext: {{ include "nodemill/templates/NOTES.txt" . | toJson }}\n'
    (chart / "templates/carrier.yaml").write_text(carrier)
    return render_copy(helm, chart, values).one("Notes")["text"]


def test_the_notes_count_the_enabled_groups_by_what_runs_them(helm, chart):
    groups = {"a": {}, "b": {"enabled": None}, "c": {"driver": "kwok"}, "d": {"enabled": False}}

    text = notes(helm, chart, {"clusterName": "north", "nodeGroups": groups})

    assert text.startswith("Release prod has 3 node groups in namespace default.\n")
    assert "Cluster API runs 2 of them, in cluster north." in text
    assert "kubectl get machinedeployments -n default -l virt.dev/release=prod --watch" in text
    assert "VNodes make up 1 of them, but this release has no controller." in text
    assert "keeps running when you remove it" in text


def test_the_notes_follow_the_group_defaults(helm, chart):
    values = {
        "controller": {"enabled": True, "image": "nodemill"},
        "nodeGroupDefaults": {"driver": "kwok", "enabled": False},
        "nodeGroups": [{"name": "a", "enabled": True}, {"name": "b"}],
    }

    text = notes(helm, chart, values)

    assert "has 1 node group in" in text
    assert "The nodemill controller runs 1 of them" in text
    assert "Cluster API" not in text


@pytest.mark.parametrize("has_controller", [False, True])
@pytest.mark.parametrize(
    ("values", "is_ordered"),
    [
        (one_group(), False),
        ({**one_group(), "rollout": {}}, True),
        ({**one_group(), "nodeGroupDefaults": {"rollout": {}}}, True),
        (one_group(rollout={}), True),
    ],
)
def test_the_notes_warn_of_a_rollout_that_nothing_carries_out(helm, chart, values, is_ordered, has_controller):
    text = notes(helm, chart, {**values, "controller": {"enabled": has_controller, "image": "nodemill"}})

    assert ("have rollout, but this release has no controller" in text) == (is_ordered and not has_controller)
    assert ("replaces outdated machines as rollout allows" in text) == (is_ordered and has_controller)


@pytest.mark.parametrize(("key", "value", "said"), [("enabled", False, "nothing"), ("side", "workload", "only what")])
def test_the_notes_claim_no_groups_that_are_not_installed(helm, chart, key, value, said):
    text = notes(helm, chart, {key: value, **one_group()})

    assert f"so it installs {said}" in text
    assert "kubectl" not in text


def test_the_notes_hold_no_secret(helm, chart):
    values = {
        "cloudCredentialsSecretName": "",
        "clouds": {"openstack": {"auth": {"password": "hunter2"}}},
        "registryAuth": {"docker.io": {"username": "me", "password": "hunter2"}},
    }

    assert notes(helm, chart, values | one_group()) == notes(helm, chart, one_group())


def test_the_example_in_the_readme(helm):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "chart/README.md").read_text(), re.DOTALL)[1]

    rendered = helm.render(example, base={}, release="demo-nodes")

    assert len(rendered.objects) == 4
    assert (rendered.deployment()["spec"]["clusterName"], rendered.deployment()["spec"]["replicas"]) == ("demo", 3)
