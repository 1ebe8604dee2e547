"""The real kubelet refuses the flags that we refuse or warn of, and no others."""

import re
import shlex

import pytest

from nodemill.common.assets import chart_data
from tests.checks.places import flags
from tests.support.engines import RENDERER, one_group, run_program
from tools.binaries import binary


def test_we_know_its_flags():
    listed = re.findall(r"(?m)^ +(?:-[a-z], )?--([a-z0-9-]+)", run_program(binary("kubelet"), "--help").out)
    known = chart_data("files/kubelet-flags.yaml")
    assert set(listed) == set(known["known"])
    assert f" v{known['newest']}." in run_program(binary("kubelet"), "--version").out


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("node-labels", text) for text in ("a=b", "a=", "a", "a=b/c", "a/b=c", "a=b c", "a=-b", f"a={'b' * 64}")),
        *(("node-labels", f"{prefix}/a=b") for prefix in ("k8s.io", "nodes.k8s.io", "node.kubernetes.io", "ak8s.io")),
        *(("register-with-taints", text) for text in ("a:NoSchedule", "a=b:NoExecute", "a=b", "a=b:Never", "a=b/c:NoExecute")),
        *((name, "9") for name in ("max-pods", "max_pods", "maxPods", "max-pod", "network-plugin", "cloud-config")),
        *(("kube-reserved", text) for text in ("cpu=1,memory=1Gi", "cpu=1, memory=1Gi", "cpu:1")),
        *(("eviction-hard", text) for text in ("memory.available<1Gi,nodefs.available<5%", "memory.available=1Gi", "")),
        *(("feature-gates", text) for text in ("NodeSwap=true", "NodeSwap", "NodeSwap=yes")),
        *((name, "lots") for form in chart_data("files/kubelet-flags.yaml")["forms"] for name in form["flags"]),
    ],
)  # fmt: skip
def test_a_flag(name, value, tmp_path):
    result = RENDERER.run(one_group(**flags({name: value})))
    # It reads its configuration only after it has checked its flags, and goes no further without it.
    verdict = run_program(binary("kubelet"), f"--config={tmp_path}/missing", *shlex.split(f"--{name}={value}"))
    assert bool(result.err) == ("missing: no such file" not in verdict.err), verdict.err
