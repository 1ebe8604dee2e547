"""The table of kinds: all that nodemill knows about a kind of object, apart from how to build one."""

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from functools import cache
from typing import Any, NamedTuple

from nodemill.common.trees import KeyPath

CLUSTER_API = "cluster.x-k8s.io"
BOOTSTRAP_API = "bootstrap.cluster.x-k8s.io"
CONTROL_PLANE_API = "controlplane.cluster.x-k8s.io"
INFRASTRUCTURE_API = "infrastructure.cluster.x-k8s.io"
ADMISSION_API = "admissionregistration.k8s.io"
RBAC_API = "rbac.authorization.k8s.io"
VNODE_API = "virt.dev"

TEMPLATE_SPEC = ("spec", "template", "spec")
# Within a kubeadm config spec of any API version.
KUBEADM_SECRETS: tuple[KeyPath, ...] = (
    ("joinConfiguration", "discovery", "tlsBootstrapToken"),
    ("joinConfiguration", "discovery", "bootstrapToken", "token"),
    ("users", "*", "passwd"),
)


class Stage(IntEnum):
    """The order of an apply. An object needs only those of earlier stages."""

    DEFINITIONS = 0
    FOUNDATIONS = 1
    TEMPLATES = 2
    WORKLOADS = 3


class Purpose(StrEnum):
    """What a release renders a kind for."""

    CLUSTER_API = "Cluster API groups"
    CLUSTER = "a whole cluster"
    VNODES = "VNode groups"
    RELEASE = "the release as a whole"


class Link(NamedTuple):
    """A field that refers to another object in the same namespace. Each API version's path is a link of one role."""

    role: str
    path: KeyPath
    kind: str  # the name of a kind in the table, which counts unless the field names another


class Kind(NamedTuple):
    """The defaults are those of a kind that the table lacks."""

    group: str  # empty for the core group
    name: str
    stage: Stage = Stage.TEMPLATES
    rendered_for: Purpose | None = None
    is_namespaced: bool = True
    also_in: tuple[str, ...] = ()  # the namespaces that we write it to besides the release's; "" stands for any
    is_template: bool = False  # a new one takes its place, and it stays until it is pruned
    uses_templates: bool = False  # so that no template which it names may be pruned
    uses_secrets: bool = False  # the same for Secrets, which the users of templates hold too
    links: tuple[Link, ...] = ()
    secrets: tuple[KeyPath, ...] = ()  # * stands for every key or index
    immutable: tuple[KeyPath, ...] = ()  # the server refuses any change to these
    write_once: tuple[KeyPath, ...] = ()  # and to these, once they are set
    implied: tuple[tuple[KeyPath, object], ...] = ()  # values that the server takes for the same as none

    def __str__(self) -> str:
        return self.name


def _in_spec(fields: str, under: KeyPath = ()) -> tuple[KeyPath, ...]:
    return tuple(("spec", *under, field) for field in fields.split())


# Kubernetes itself
SECRET = Kind("", "Secret", Stage.FOUNDATIONS, Purpose.RELEASE, secrets=(("data", "*"), ("stringData", "*")))
CONFIG_MAP = Kind("", "ConfigMap", Stage.TEMPLATES, Purpose.VNODES)
SERVICE_ACCOUNT = Kind("", "ServiceAccount", Stage.FOUNDATIONS, Purpose.RELEASE)
SERVICE = Kind("", "Service", Stage.WORKLOADS, Purpose.RELEASE)
DEPLOYMENT = Kind("apps", "Deployment", Stage.WORKLOADS, Purpose.RELEASE)
ROLE = Kind(RBAC_API, "Role", Stage.FOUNDATIONS, Purpose.RELEASE, also_in=("kube-system",))
ROLE_BINDING = Kind(RBAC_API, "RoleBinding", Stage.TEMPLATES, Purpose.RELEASE, also_in=("kube-system",))
CLUSTER_ROLE = Kind(RBAC_API, "ClusterRole", Stage.FOUNDATIONS, Purpose.RELEASE, is_namespaced=False)
CLUSTER_ROLE_BINDING = Kind(RBAC_API, "ClusterRoleBinding", Stage.TEMPLATES, Purpose.RELEASE, is_namespaced=False)
POLICY = Kind(ADMISSION_API, "ValidatingAdmissionPolicy", Stage.FOUNDATIONS, Purpose.RELEASE, is_namespaced=False)
POLICY_BINDING = POLICY._replace(name="ValidatingAdmissionPolicyBinding")
CRD = Kind("apiextensions.k8s.io", "CustomResourceDefinition", Stage.DEFINITIONS, is_namespaced=False)
NODE = Kind("", "Node", is_namespaced=False)
NAMESPACE = Kind("", "Namespace", is_namespaced=False)
POD = Kind("", "Pod")
EVENT = Kind("", "Event")
JOB = Kind("batch", "Job")
LEASE = Kind("coordination.k8s.io", "Lease")

# Cluster API and its providers
OPENSTACK_MACHINE_TEMPLATE = Kind(
    INFRASTRUCTURE_API,
    "OpenStackMachineTemplate",
    Stage.TEMPLATES,
    Purpose.CLUSTER_API,
    is_template=True,
    immutable=(TEMPLATE_SPEC,),
    implied=tuple(
        ((*TEMPLATE_SPEC, *path.split(".")), value)
        for path, value in (
            ("trunk", False),
            ("sshKeyName", ""),
            ("identityRef.type", "Secret"),
            ("rootVolume.availabilityZone.from", "Name"),
            ("additionalBlockDevices.*.storage.volume.availabilityZone.from", "Name"),
        )
    ),
)
KUBEADM_CONFIG_TEMPLATE = Kind(
    BOOTSTRAP_API,
    "KubeadmConfigTemplate",
    Stage.TEMPLATES,
    Purpose.CLUSTER_API,
    is_template=True,
    secrets=tuple((*TEMPLATE_SPEC, *path) for path in KUBEADM_SECRETS),
)
_MACHINE_LINKS = (
    Link("machineTemplate", (*TEMPLATE_SPEC, "infrastructureRef"), "OpenStackMachineTemplate"),
    Link("bootstrapTemplate", (*TEMPLATE_SPEC, "bootstrap", "configRef"), "KubeadmConfigTemplate"),
)
_CONTROL_PLANE_LINKS = tuple(
    Link("machineTemplate", ("spec", *path), "OpenStackMachineTemplate")
    for path in (  # the last that is set counts
        ("infrastructureTemplate",),
        ("infrastructureRef",),
        ("machineTemplate", "infrastructureRef"),
        ("machineTemplate", "spec", "infrastructureRef"),
    )
)
MACHINE_DEPLOYMENT = Kind(
    CLUSTER_API,
    "MachineDeployment",
    Stage.WORKLOADS,
    Purpose.CLUSTER_API,
    uses_templates=True,
    links=_MACHINE_LINKS,
    immutable=_in_spec("clusterName"),
)
MACHINE_HEALTH_CHECK = Kind(CLUSTER_API, "MachineHealthCheck", Stage.WORKLOADS, Purpose.CLUSTER_API)
MACHINE_SET = Kind(CLUSTER_API, "MachineSet", uses_templates=True, links=_MACHINE_LINKS)
MACHINE_POOL = Kind(
    CLUSTER_API, "MachinePool", uses_templates=True, links=_MACHINE_LINKS, immutable=_in_spec("clusterName")
)
MACHINE = Kind(CLUSTER_API, "Machine", Stage.WORKLOADS, uses_templates=True)
KUBEADM_CONTROL_PLANE = Kind(
    CONTROL_PLANE_API,
    "KubeadmControlPlane",
    Stage.WORKLOADS,
    Purpose.CLUSTER,
    uses_templates=True,
    links=_CONTROL_PLANE_LINKS,
    secrets=tuple(("spec", "kubeadmConfigSpec", *path) for path in KUBEADM_SECRETS),
    immutable=_in_spec(
        "controlPlaneEndpoint certificatesDir caCertificateValidityPeriodDays",
        under=("kubeadmConfigSpec", "clusterConfiguration"),
    ),
)
CLUSTER = Kind(
    CLUSTER_API,
    "Cluster",
    Stage.WORKLOADS,
    Purpose.CLUSTER,
    links=(Link("controlPlane", ("spec", "controlPlaneRef"), "KubeadmControlPlane"),),
)
CLUSTER_CLASS = Kind(CLUSTER_API, "ClusterClass")
KUBEADM_CONFIG = Kind(BOOTSTRAP_API, "KubeadmConfig", uses_templates=True)
OPENSTACK_CLUSTER = Kind(
    INFRASTRUCTURE_API,
    "OpenStackCluster",
    Stage.TEMPLATES,
    Purpose.CLUSTER,
    uses_secrets=True,
    write_once=_in_spec("controlPlaneEndpoint"),
)
OPENSTACK_MACHINE = Kind(INFRASTRUCTURE_API, "OpenStackMachine", uses_templates=True)

# Other providers, which we only plan. docs/reference/pools.md gives the versions that these rows were read from.
RKE2_CONTROL_PLANE = Kind(
    CONTROL_PLANE_API, "RKE2ControlPlane", links=_CONTROL_PLANE_LINKS, write_once=_in_spec("registrationMethod")
)
K3S_CONTROL_PLANE = Kind(CONTROL_PLANE_API, "KThreesControlPlane", links=_CONTROL_PLANE_LINKS)
TALOS_CONTROL_PLANE = Kind(CONTROL_PLANE_API, "TalosControlPlane", links=_CONTROL_PLANE_LINKS)
K0S_CONTROL_PLANE = Kind(CONTROL_PLANE_API, "K0sControlPlane", links=_CONTROL_PLANE_LINKS)
AWS_MACHINE_POOL = Kind(INFRASTRUCTURE_API, "AWSMachinePool")
AWS_MANAGED_MACHINE_POOL = Kind(
    INFRASTRUCTURE_API,
    "AWSManagedMachinePool",
    immutable=_in_spec("subnetIDs diskSize remoteAccess availabilityZones availabilityZoneSubnetType"),
    write_once=_in_spec("eksNodegroupName roleName capacityType amiType"),
)
AZURE_MACHINE_POOL = Kind(INFRASTRUCTURE_API, "AzureMachinePool")
AZURE_MANAGED_MACHINE_POOL = Kind(
    INFRASTRUCTURE_API,
    "AzureManagedMachinePool",
    immutable=_in_spec("sku osDiskSizeGB maxPods scaleSetPriority kubeletConfig kubeletDiskType linuxOSConfig"),
    write_once=_in_spec("name osType osDiskType subnetName enableFIPS enableEncryptionAtHost"),
)
_OTHER_TEMPLATES = (
    *(
        Kind(INFRASTRUCTURE_API, f"{provider}MachineTemplate", immutable=(TEMPLATE_SPEC,))
        for provider in ("AWS", "Azure", "VSphere", "Docker", "Dev")
    ),
    *(
        Kind(INFRASTRUCTURE_API, f"{provider}MachineTemplate", immutable=(("spec",),))
        for provider in ("HCloud", "HetznerBareMetal", "Proxmox", "Kubevirt")
    ),
    Kind(INFRASTRUCTURE_API, "Metal3MachineTemplate"),
    Kind(INFRASTRUCTURE_API, "Metal3DataTemplate", immutable=_in_spec("metaData networkData")),
    Kind(BOOTSTRAP_API, "TalosConfigTemplate", immutable=(("spec",),)),
    *(Kind(BOOTSTRAP_API, f"{provider}ConfigTemplate") for provider in ("RKE2", "KThrees", "K0sWorker", "EKS")),
)

# Ours, and those of kwok and KubeVirt
STATIC_IP_ALLOCATION = Kind(VNODE_API, "StaticIPAllocation", Stage.FOUNDATIONS, Purpose.VNODES)
VNODE = Kind(VNODE_API, "VNode", Stage.WORKLOADS, Purpose.VNODES, uses_templates=True)
VNODE_GROUP = Kind(
    VNODE_API,
    "VNodeGroup",
    Stage.WORKLOADS,
    Purpose.VNODES,
    uses_templates=True,
    links=(Link("cloudInit", ("spec", "template", "cloudInit", "configMap"), "ConfigMap"),),
)
GPU_JOB = Kind("sigma.ihomefnt.com", "GpuJob")
KWOK_STAGE = Kind("kwok.x-k8s.io", "Stage", Stage.FOUNDATIONS, Purpose.VNODES, is_namespaced=False)
HYPERCONVERGED = Kind("hco.kubevirt.io", "HyperConverged", Stage.WORKLOADS, Purpose.RELEASE, also_in=("",))

# Every row above is in the table, also one that no code names.
ALL = (*(value for value in tuple(globals().values()) if isinstance(value, Kind)), *_OTHER_TEMPLATES)


def rendered_for(*purposes: Purpose) -> list[Kind]:
    return [kind for purpose in purposes for kind in ALL if kind.rendered_for == purpose]


def kind_of(typed: Mapping[str, Any]) -> Kind:
    """The kind of an object, or of the one that a reference such as `infrastructureRef` points to."""
    group = typed.get("apiGroup") or str(typed.get("apiVersion")).rpartition("/")[0]
    return find(str(typed.get("kind", "")), str(group))


@cache
def find(name: str, group: str = "") -> Kind:
    """With no group, it is the table's kind of that name. No two there share a name."""
    known = (kind for kind in ALL if kind.name == name and group in ("", kind.group))
    # Cluster API's contract says where any control plane names its template.
    return next(known, Kind(group, name, links=_CONTROL_PLANE_LINKS if group == CONTROL_PLANE_API else ()))
