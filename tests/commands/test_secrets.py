"""A marker in every kind of secret that values hold reaches nothing but the rendered objects."""

from pathlib import Path

import pytest

from tests.support.engines import BASE, one_group, write_layers
from tests.support.markers import MARKER, assert_no_marker

PLAN = ("plan", "--all", "--base-ref", "main", "--format")


def secrets(text):
    token = f"abcdef.{text:0<16}"
    discovery = {"tlsBootstrapToken": token, "bootstrapToken": {"token": token}}
    return {
        "password": {"clouds": {"openstack": {"auth": {"password": text}}}},
        "application credential": {"clouds": {"openstack": {"auth": {"application_credential_secret": text}}}},
        "registry login": {"registryAuth": {"ghcr.io": {"username": "robot", "password": text}}},
        "password hash": one_group(kubeadmConfigSpec={"users": [{"name": "admin", "passwd": text}]}),
        "join token": one_group(kubeadmConfigSpec={"joinConfiguration": {"discovery": discovery}}),
    }


def values(kind, text, **more):
    return {**BASE, "cloudCredentialsSecretName": "", **one_group(), **secrets(text)[kind], **more}


@pytest.mark.parametrize("kind", secrets(MARKER))
def test_no_command_shows_it(repository, nodemill, kind):
    project = {"releases": [{"name": "prod", "values": ["values.yaml"]}]}
    repository.commit({"nodemill.yaml": project, "values.yaml": values(kind, f"{MARKER}1")})
    with pytest.raises(AssertionError):
        assert_no_marker(nodemill("render", "prod").out)
    results = [nodemill("golden", "update"), nodemill("render", "--all", "-o", "deploy")]

    for later in (values(kind, f"{MARKER}2", machineImage="new"), values(kind, MARKER, machineImage=[]), BASE):
        repository.write({"values.yaml": later})
        results += [nodemill(*PLAN, form) for form in ("text", "markdown", "json")]
        results += [nodemill("explain", "prod", "web", "--format", form) for form in ("text", "json")]
        results += [nodemill("lint", "prod"), nodemill("golden", "check")]
    assert {result.status for result in results} >= {0, 1, 2}
    assert_no_marker("\n".join(result.out + result.err for result in results))
    assert_no_marker(
        "\n".join(path.read_text() for folder in ("golden", "deploy") for path in Path(folder).rglob("*.yaml"))
    )


@pytest.mark.parametrize(
    "cut",
    [
        f"nodeGroups: {{web: {{kubeadmConfigSpec: {{users: [{{name: a, passwd: ab,{MARKER}}}]}}}}}}",
        f"registryAuth: {{r: {{username: a, password: ab,{MARKER}}}}}",
        f"x-a: &a {{username: a, password: ab,{MARKER}}}\nregistryAuth: {{r: {{<<: *a, password: other}}}}",
        f"clouds: {{openstack: {{auth: {{password: ab,{MARKER}}}}}}}",
        f"--set=registryAuth.r.password=ab,{MARKER}=x",
        f"--set-string=clouds.openstack.auth.password=ab,{MARKER}.a=x",
    ],
)
def test_a_secret_that_a_comma_cuts_is_noticed_and_no_part_is_shown(nodemill, cut):
    Path("cut.yaml").write_text(f"{cut}\n")
    result = nodemill(
        "lint", "--strict", *write_layers(".", [BASE, one_group()]), cut if cut[0] == "-" else "-fcut.yaml"
    )
    assert (bool(result.status), "comma" in result.err) == (True, True)
    assert_no_marker(result.out + result.err)


def test_a_real_key_after_a_secret_is_read(renderer):
    assert renderer.render(one_group(), args=["--set=registryAuth.r.password=a,registryAuth.r.username=b"]).one(
        "Secret"
    )
