"""The Dockerfile, built and run by Buildah, which needs no daemon."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.debian import bootstrap
from tests.support.engines import ROOT

pytestmark = pytest.mark.image

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


@pytest.fixture
def buildah(tmp_path):
    command = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/storage", f"--runroot={tmp_path}/run"]
    yield command
    output_of(*command, "rm", "--all")
    shutil.rmtree(tmp_path / "storage")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def add_base_image(buildah, name):
    """Debian with its own Python stands in for the official image, so that no container registry is needed."""
    root = Path("base")
    bootstrap(root, ["ca-certificates", "python-is-python3", "python3-dev", "python3-venv"])
    shutil.copy(CERTIFICATES, root / CERTIFICATES[1:])  # a package cache may have an authority of its own
    container = output_of(*buildah, "from", "scratch")
    output_of(*buildah, "add", container, root, "/")
    output_of(*buildah, "config", f"--env=PIP_CERT={CERTIFICATES}", "--env=PATH=/usr/sbin:/usr/bin", container)
    output_of(*buildah, "commit", "--rm", container, name)


def test_the_image_runs_the_controller(buildah, controlled):
    (base,) = set(re.findall(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE))
    add_base_image(buildah, base)
    output_of(*buildah, "build", "--isolation=chroot", "--pull-never", "--tag=nodemill", ROOT)
    config = json.loads(output_of(*buildah, "inspect", "nodemill"))["OCIv1"]["config"]
    container, run = output_of(*buildah, "from", "--pull-never", "nodemill"), [*buildah, "run", "--isolation=chroot"]

    assert output_of(*run, container, "id", "-u") == "65532"
    output_of(*run, container, "ssh", "-G", "localhost")  # only prints its settings
    output_of(*run, container, "/opt/nodemill/bin/python", "-c", "import nodemill.drivers.libvirt.driver")

    def in_the_container(kubeconfig):
        kubeconfig.write_text(controlled.kubectl("config", "view", "--flatten", f"--kubeconfig={kubeconfig}"))
        return [
            *run,
            f"--volume={kubeconfig}:/kubeconfig",
            "--env=KUBECONFIG=/kubeconfig",
            container,
            "--",
            *config["Entrypoint"],
        ]

    controlled.write({"web": {"driver": "kwok", "machineCount": 2}})
    controlled.helm()
    controlled.start_controller(program=in_the_container)
    controlled.wait_for("web")
    assert len(controlled.nodes()) == 2

    # Buildah passes no signal on. It kills its child, and exits as if that had failed.
    with controlled.processes.pop() as process:
        process.terminate()
