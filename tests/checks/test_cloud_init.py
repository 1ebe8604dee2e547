"""The real cloud-init trips over the user data of VNodes exactly when we have warned."""

import re

import pytest

from tests.checks.places import PLACES, spec
from tests.support.cloud_init import cloud_config
from tests.support.engines import RENDERER
from tests.support.samples import EVERY_KEY

pytestmark = pytest.mark.server

# A command, and what the machine runs.
COMMANDS = {
    "echo '{{ local_hostname }}' \"{{ ds.meta_data['name'] }}\"": "echo 'host-1' \"host.1\"",
    "echo {{ site | default('north') }}": "echo north",
    "echo {% raw %}{{ .status }}{% endraw %}": "echo {{ .status }}",
    "echo ${#array[@]}": "echo ${#array[@]}",
    "echo ${#array[@]} {{ local_hostname }}": None,
    "echo {{ .status }}": None,
    "echo {{ hostname }}": None,
    "echo {{ Values.name }}": None,
    "echo {{ v1.hostname }}": None,
    "echo ${{ '{#' }}PATH}": "echo ${#PATH}",
    "echo {% raw %}{{ .a }}{% endraw +%}\necho b": "echo {{ .a }}\necho b",
}


@pytest.mark.parametrize(("command", "expected"), COMMANDS.items())
def test_a_command(command, expected):
    rendered = RENDERER.render(PLACES["VNodes"][0](spec(preKubeadmCommands=[command, "true"])))
    config = cloud_config(rendered.one("ConfigMap")["data"]["user-data"])
    assert (config and config["runcmd"][:2]) == (expected and [expected, "true"])
    assert ("[jinja-" in rendered.warnings) == (expected is None)


def test_a_tag_at_the_end_of_a_line_joins_the_next():
    rendered = RENDERER.render(PLACES["VNodes"][0](spec(preKubeadmCommands=["{% raw %}{{ a }}{% endraw %}\nb"])))
    assert cloud_config(rendered.one("ConfigMap")["data"]["user-data"])["runcmd"][0] == "{{ a }}  b"
    assert "[joined-line]" in rendered.warnings


def test_every_key_passes_the_schema():
    maps = [item["data"] for sample in EVERY_KEY for item in RENDERER.render(sample, base={}).all("ConfigMap")]
    # What comes from a Secret is filled in when a machine is created.
    texts = {re.sub(r'.*"(contentFrom|passwdFrom)".*\n', "", data["user-data"]) for data in maps if "user-data" in data}
    assert len(texts) > 3
    assert [text for text in texts if not cloud_config(text)] == []
