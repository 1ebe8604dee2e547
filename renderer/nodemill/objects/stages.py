"""The order in which objects can be applied: each stage needs only those before it."""

from nodemill.common.trees import Map

CLUSTER_WIDE_KINDS = (
    *("CustomResourceDefinition", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
    *("ClusterRole", "ClusterRoleBinding", "Stage"),
)
STAGES = (
    ("CustomResourceDefinition",),
    (
        *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "StaticIPAllocation", "Secret"),
        *("Stage", "ServiceAccount", "Role", "ClusterRole"),
    ),
    ("OpenStackMachineTemplate", "KubeadmConfigTemplate", "ConfigMap", "RoleBinding", "ClusterRoleBinding"),
    (
        "VNode",
        "VNodeGroup",
        "Machine",
        "MachineDeployment",
        "MachineHealthCheck",
        "Deployment",
        "Service",
        "HyperConverged",
    ),
)


def stage(manifest: Map) -> int:
    return next(index for index, kinds in enumerate(STAGES) if manifest["kind"] in kinds)
