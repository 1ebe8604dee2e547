"""Refuses what the chosen version of Cluster API cannot express, so that no conversion drops a field."""

from nodemill.common.trees import KeyPath, Map
from nodemill.groups.findings import Draft
from nodemill.groups.kubelet_flags import kubelet_args
from nodemill.groups.labels import KUBELET_ARGS

LONGEST_V1BETA2_ARG = 1024


def check_bootstrap(draft: Draft, inputs: Map) -> None:
    def refuse(key: KeyPath, what: str) -> None:
        draft.refuse("unconvertible", key, what, "Cluster API v1beta2")

    if draft.release.settings["apiVersions"]["clusterAPI"] != "v1beta2":
        return
    if "useExperimentalRetryJoin" in inputs.get("kubeadmConfigSpec", ()):
        refuse(("kubeadmConfigSpec", "useExperimentalRetryJoin"), "useExperimentalRetryJoin")
    for flag, value in kubelet_args(inputs).items():
        if len(value.encode()) > LONGEST_V1BETA2_ARG:
            key = ("nodeLabels",) if flag == "node-labels" else (*KUBELET_ARGS, flag)
            refuse(key, f"over {LONGEST_V1BETA2_ARG} bytes in the kubelet's --{flag}")
