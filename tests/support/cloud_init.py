"""What the real cloud-init makes of user data."""

import json
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.debian import unpacked
from tests.support.engines import run_program

INSTANCE = {"v1": {"local_hostname": "host-1"}, "ds": {"meta_data": {"name": "host.1", "uuid": "7"}}}


def cloud_config(user_data):
    """With its Jinja rendered and its schema checked. None if cloud-init fails or complains."""
    environment = {"PYTHONPATH": str(unpacked("cloud-init") / "usr/lib/python3/dist-packages")}
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments, text):
            Path(folder, "data").write_text(text)
            command = [sys.executable, "-W", "ignore", "-m", "cloudinit.cmd.main", *arguments, "data"]
            return run_program(*command, env=environment, cwd=folder)

        Path(folder, "instance.json").write_text(json.dumps(INSTANCE))
        if user_data.startswith("## template: jinja"):
            rendered = run("devel", "render", "--instance-data", "instance.json", text=user_data)
            if rendered.status or rendered.err:
                return None
            user_data = rendered.out
        return None if run("schema", "--config-file", text=user_data).status else yaml.safe_load(user_data)
