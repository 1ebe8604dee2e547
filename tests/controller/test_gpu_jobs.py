"""GpuJobs on simulated GPU Nodes, with the real scheduler."""

import json

import pytest

from nodemill.common.trees import lookup
from nodemill.objects import kinds
from tools.control_plane import wait_until

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("controller")]

GPU_NODE = {
    "driver": "kwok",
    "machineCount": 1,
    "cpu": {"cores": 8},
    "memory": {"guest": "32Gi"},
    "gpus": {"count": 2, "taint": True},
}
TYPES = {"types": {"train": {"nodeGroup": "right", "image": "trainer", "command": ["train", "$(a b)"]}}}


def gpu_job(name, **spec):
    return {
        "apiVersion": "sigma.ihomefnt.com/v1",
        "kind": "GpuJob",
        "metadata": {"name": name},
        "spec": {"type": "train", "cpu": 2, "memory": 4, "gpu": 2, **spec},
    }


def test_jobs_land_on_their_group_wait_their_turn_and_report(controlled):
    def status(name):
        return lookup(controlled.get("gpujobs"), (name, "status"), {})

    def reaches(name, wanted):
        wait_until(lambda: status(name).get("status") == wanted, f"{name} is {wanted}")

    def pod(job):
        return wait_until(
            lambda: controlled.client.all(kinds.POD, controlled.namespace, {"job-name": job}), f"{job} has a pod"
        )[0]

    def end(job, phase):
        controlled.set_status("pod", pod(job)["metadata"]["name"], {"phase": phase, "conditions": []})

    def denial(job):
        return controlled.cluster.try_kubectl(
            "apply", "-n", controlled.namespace, "--dry-run=server", "-f", "-", stdin=[job]
        ).err

    controlled.create_all(gpu_job("early", type="tpyo"))  # before there is a policy
    controlled.write({"right": GPU_NODE, "other": {**GPU_NODE, "gpus": {"count": 8}}}, gpuJobs=TYPES)
    controlled.helm()
    controlled.start_controller()
    wait_until(lambda: "unknown type tpyo; use one of train" in denial(gpu_job("a", type="tpyo")), "the policy holds")
    for excess, most in (("gpu", 2), ("cpu", 8), ("memory", 32)):
        assert f"has that much {excess}; the most is {most}" in denial(gpu_job("a", **{excess: most + 1}))
    reaches("early", "Refused")
    assert "unknown type tpyo" in status("early")["message"]

    controlled.create_all(gpu_job("first", jobName="named"))
    reaches("first", "Running")
    spec = pod("named")["spec"]
    assert spec["nodeName"].startswith(f"{controlled.name}-right-")
    assert spec["containers"][0]["resources"]["limits"] == {"cpu": "2", "memory": "4Gi", "nvidia.com/gpu": "2"}
    assert spec["containers"][0]["command"] == ["train", "$(a b)"]
    assert "immutable" in denial(gpu_job("first", gpu=1))

    controlled.create_all(gpu_job("second", gpu=1), gpu_job("twin", jobName="named"))
    wait_until(lambda: "Insufficient nvidia.com/gpu" in json.dumps(pod("second")["status"]), "the second one waits")
    reaches("twin", "Refused")
    waiting = status("second")
    assert waiting["status"] == "Pending"
    controlled.kubectl("delete", "gpujob", "twin")
    end("named", "Succeeded")
    reaches("first", "Succeeded")
    reaches("second", "Running")
    assert pod("second")["spec"]["nodeName"] == spec["nodeName"]
    end("second", "Failed")
    reaches("second", "Failed")
    assert status("second")["update_last_time"] > waiting["update_last_time"]

    controlled.kubectl("delete", "gpujob", "first")
    wait_until(lambda: list(controlled.get("jobs")) == ["second"], "its Job goes with it")
