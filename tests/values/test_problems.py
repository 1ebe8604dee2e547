"""What the renderer adds to Helm: every problem at once, each with its line and its fix, and warnings."""

import pytest

from tests.support.engines import BASE, one_group

SECRET = "hunter2-marker"


def test_all_problems_come_at_once_in_reading_order(renderer):
    values = """\
machineFlavor: big
nodeGroups:
  - name: web
    machineCount: three
    nodeDrainTimeout: 5 minutes
  - machineCount: 1
  - name: batch
    autoscale: true
    machineCountMin: 5
    machineCountMax: 2
    rolloutStrategy: {type: Recreate}
    nodeLabels:
      kubernetes.io/role: batch
      "007": [1]
"""
    assert renderer.refusal(values).splitlines() == [
        "error: 1.yaml:1: machineFlavor: unknown key; move it under nodeGroupDefaults or a group",
        'error: 1.yaml:4: nodeGroups[0].machineCount: expected a whole number, not "three"',
        'error: 1.yaml:5: nodeGroups[0].nodeDrainTimeout: "5 minutes" is not allowed; write a duration in hours, '
        "minutes and whole seconds, such as 90s, 5m or 1h30m",
        "error: 1.yaml:6: nodeGroups[1].name: this key is required; add it",
        "error: 1.yaml:9: nodeGroups[2].machineCountMin: node group 'batch' has a machineCountMin of 5, above its "
        "machineCountMax of 2; lower it",
        'error: 1.yaml:11: nodeGroups[2].rolloutStrategy.type: "Recreate" is not allowed; use one of RollingUpdate, OnDelete',
        r"error: 1.yaml:13: nodeGroups[2].nodeLabels.kubernetes\.io/role: node group 'batch' has the label "
        "'kubernetes.io/role', which the kubelet refuses and Cluster API does not sync; use node-role.kubernetes.io, "
        "node-restriction.kubernetes.io or a domain of your own",
        "error: 1.yaml:14: nodeGroups[2].nodeLabels.007: expected text, not a list; use up to 63 letters, digits and "
        "_ . - with a letter or digit at each end",
    ]


def test_a_typo_is_not_followed_by_the_error_for_the_missing_key(renderer):
    base = {**BASE, "nodeGroupDefaults": {"machineCount": 1}}
    errors = renderer.refusal({"nodeGroups": {"a": {"machineFlavour": "big"}, "b": {}}}, base=base).splitlines()
    assert [error.split(": ")[2] for error in errors] == ["nodeGroups.a.machineFlavour", "nodeGroups.b.machineFlavor"]


@pytest.mark.parametrize("level", [one_group(driver="Libvirt"), {"nodeGroupDefaults": {"driver": "Libvirt"}}])
def test_a_mistyped_driver_is_the_only_error(renderer, level):
    (error,) = renderer.refusal(one_group(memory={"guest": "1Gi"}), level).splitlines()
    assert '.driver: "Libvirt" is not allowed' in error


def test_a_fault_in_the_defaults_is_reported_once_where_it_is(renderer):
    (error,) = renderer.refusal("\nkubernetesVersion: 1.30\n", {"nodeGroups": {"a": {}, "b": {}}}).splitlines()
    assert error.startswith("error: 1.yaml:2: kubernetesVersion:")


def test_the_last_layer_to_set_a_key_is_named(renderer):
    assert "--set: nodeGroups.web.machineCount: must be at least 0" in renderer.refusal(
        one_group(machineCount=1), args=["--set", "nodeGroups.web.machineCount=-1"]
    )


def test_keys_of_digits_are_told_apart(renderer):
    errors = renderer.refusal(one_group(nodeLabels={"01": "fine", "1": "!", "²": "a"})).splitlines()
    assert [error.split(": ")[2] for error in errors] == ["nodeGroups.web.nodeLabels.1", "nodeGroups.web.nodeLabels.²"]


def test_an_anchors_line_is_named(renderer):
    assert "1.yaml:2: nodeGroups.web.paused" in renderer.refusal("x-a: &a\n  paused: 1\nnodeGroups:\n  web: {<<: *a}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nodeGroups:\n  web:\n", "1.yaml:2: nodeGroups.web: expected a map, not null; write {} for a group"),
        (
            "machineImage: {{ .Values.x }}\n",
            "1.yaml:1: machineImage: a key must be text; put a value that starts with {{",
        ),
        ("a: [1\nb: 2\n", "1.yaml:2: not valid YAML"),
        ("\nmachineImage: größer\n".encode("latin-1"), "1.yaml:2: this line is not UTF-8"),
        ("a: 1\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (b"\x89PNG\0\xff", "1.yaml: this is not a text file"),
        ("```yaml\na: 1\n```\n", "1.yaml:1: this is a Markdown fence"),
        ("clusterName:\u00a0a\nosDistro: b\n", "1.yaml:1: this line has a no-break space"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\n", "1.yaml:2: a merge conflict starts here"),
        ("nodeGroups:\n\u00a0\u00a0web: {}\n", "starts or ends with a no-break space"),
        ("x-a: !%ED%A0%80 x\n", "a tag here is not UTF-8"),
        ("- a\n", "1.yaml:1: values must be a map"),
        ("a: " + "[" * 200, "more than 100 levels deep"),
        ("a: " + "[" * 10000, " nest"),
        ("a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(200)), "more than 100 levels deep"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
            "over 2,000,000 values",
        ),
        ('"a\\e[2J\\nb": 1\n', r"a\x1b\[2J\nb: unknown key"),
    ],
    ids=lambda value: value[:20],
)
def test_unreadable_files(renderer, content, message):
    assert message in renderer.refusal(content)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (
            [{"nodeGroups": {"a": {}, "b": {}}}, "nodeGroups: [{name: b}]\n"],
            "2.yaml:1: nodeGroups: this drops the node groups a;",
        ),
        (
            [one_group(paused=True), "nodeGroups:\n  web:\n    paused:\n"],
            "2.yaml:3: nodeGroups.web.paused: this null erases the value from 1.yaml:4",
        ),
        (["nodeGroups: {web: {nodeLabels: {version: 1.10}}}\n"], "YAML reads 1.10 as 1.1; put it in quotes"),
        (["nodeGroups: {no: {}}\n"], "nodeGroups.false: YAML reads no as false"),
        (["nodeGroups:\n  web:\n    paused: true\n    <<: {paused: false}\n"], "Helm lets << override line 3"),
        (["nodeGroups:\n  web:\n    rebuild: |\n      a"], "Helm 3 and 4 read this text differently"),
        ([one_group(machineCountMax=3)], "this is not used without autoscale: true"),
        ([one_group(machineRootVolume={"volumeType": "ssd"})], "without diskSize, as there is no root volume"),
        ([one_group(machineImageId="ubuntu")], "this ID is not a UUID"),
        ([one_group(machineSpec={"securityGroups": [{"id": "default"}]})], "this ID is not a UUID"),
        (
            ["nodeGroups:\n  web:\n    kubeadmConfigSpec:\n      joinConfiguration:\n"],
            "1.yaml:4: nodeGroups.web.kubeadmConfigSpec.joinConfiguration: this null also removes",
        ),
        (
            [one_group(), "cloudCredentialsSecretName: ''\nclouds: {openstack: {password: 0123, verify: no}}\n"],
            "password: YAML reads this as other text",
        ),
        ([one_group(), {"clouds": {"openstack": {"a": 1}}}], "clouds: this is not used"),
        ([one_group(), {"cloudName": "north"}], "set machineSpec.identityRef.cloudName"),
        ([one_group(), "x-command: ! grep swap\n"], "x-command: YAML drops a word that starts with !"),
        ([one_group(), "x-password: &Passw0rd\n"], "x-password: YAML drops a word that starts with &"),
        (["nodeGroups: {web: {machineFlavor: big\u200b}}\n"], "an invisible character or a curly quote"),
        ([], "there are no node groups"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_warnings(renderer, layers, message):
    (warning,) = renderer.render(*layers).warnings.splitlines()
    assert message in warning


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        (f"clouds: {SECRET}\n", []),
        (f"clouds:\n  openstack:\n    password: *{SECRET}\n", []),
        (f"clouds:\n  openstack:\n    password: '{SECRET}\n", []),
        (f"registryAuth:\n  ghcr.io: robot:{SECRET}\n", []),
        (f"registryMirrors:\n  ghcr.io: ['https://robot:{SECRET}@example.org']\n", []),
        (f"nodeGroupDefaults:\n  kubeadmConfigSpec:\n    users: ['passwd: {SECRET}']\n", []),
        (f"nodeGroupDefaults:\n  kubeadmConfigSpec:\n    users: 'passwd: {SECRET}'\n", []),
        (f"registryAuth: {{ghcr.io: {{username: u, password:{SECRET}}}}}\n", []),
        (f"registryAuth: {{ghcr.io: {{username: u, password: a,{SECRET}}}}}\n", []),
        (f"nodeGroupDefaults: {{kubeadmConfigSpec: {{users: [{{name: a, passwd:{SECRET}}}]}}}}\n", []),
        (f"registryAuth: {{'u:{SECRET}@r.io': {{username: u, password: x}}}}\n", []),
        ("", ["--set", f"clouds.openstack.password=a,{SECRET}"]),
        ("", ["--set-json", f"clouds.openstack.password={SECRET}"]),
    ],
)
def test_no_error_shows_a_secret(renderer, content, arguments):
    assert SECRET not in renderer.refusal(content, args=arguments)


def test_a_repeated_key_is_named_beside_the_errors_that_it_may_cause(renderer):
    text = "nodeGroups: {web: {machineFlavor: a}}\nnodeGroups: {web: {machineCount: 1}}\n"
    assert "2: nodeGroups: this key repeats the one on line 1" in renderer.run(text, base={}).err


@pytest.mark.parametrize("text", ["cluster:\n  enabled:\u00a0true\n", "additionalPackages:\n  -\u00a0jq\n"])
def test_a_no_break_space_that_turns_a_map_or_list_into_text_is_named(renderer, text):
    assert "it has a no-break space" in renderer.refusal(text)
