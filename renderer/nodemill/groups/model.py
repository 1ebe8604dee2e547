"""What resolving a release's values gives. The maps inside are shared between groups, so never change one."""

from typing import NamedTuple, TypedDict

from nodemill.common.codes import Finding
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, Map
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind
from nodemill.values.layers import Values

CONTROL_PLANE = "control-plane"  # its name as a group
CONTROL_PLANE_PATH = ("controlPlane",)


class AddressRange(NamedTuple):
    """One entry of `staticIPs` or `reservedIPs`, as numbers."""

    ip_version: int
    first: int
    last: int
    holder: str  # the entry and its group, for messages
    path: KeyPath


class Slot(NamedTuple):
    """A place for one machine of a group, and the VNode that should fill it."""

    number: int
    name: str
    checksum: str
    spec: Map
    own: dict[str, str]  # the host, failureDomain, staticIP and macAddress that it adds to the group's template


class NodeSetupInputs(TypedDict):
    """The top-level values that every bootstrap checksum covers, each in one spelling."""

    osDistro: str
    additionalPackages: list[str]
    trustedCAs: dict[str, str]
    registryMirrors: dict[str, Map]
    registryAuthSecretName: str


class ReleaseSettings(NamedTuple):
    """What all groups of a release have in common."""

    name: str
    namespace: str
    cluster: str
    prefix: str
    settings: Map  # the top-level values over our defaults
    credentials_secret: str
    cloud: Map | None  # the entry of `clouds` for our own Secret
    registry_secret: str
    registry_logins: Map  # for our own Secret
    node_setup: NodeSetupInputs
    reservations: list[Map]  # reservedIPs in one spelling
    reserved: list[AddressRange]

    @property
    def manages_machines(self) -> bool:
        """Whether this render is for the cluster that manages the machines."""
        return bool(self.settings["side"] != "workload")

    @property
    def has_cluster(self) -> bool:
        """Whether it renders the cluster itself, and not only workers."""
        return bool(self.settings["cluster"]["enabled"])


class Template(NamedTuple):
    """An immutable description of machines, named after its checksum."""

    name: str
    checksum: str
    content: Map
    is_pinned: bool = False  # another tool made it under this name, so we do not render it


class Size(NamedTuple):
    minimum: int
    maximum: int
    autoscaled: bool


class Labels(NamedTuple):
    """A Node's labels, by how they reach it."""

    kubelet: dict[str, str]
    synced: dict[str, str]


class NodeGroup(NamedTuple):
    name: str
    path: KeyPath  # where the values have it
    settings: Map  # its keys over the defaults
    object_name: str
    version: str
    size: Size
    labels: Labels
    machine: Template  # holds the machine spec in v1beta1 form, or what the specs of all its VNodes share
    bootstrap: Template  # holds the inputs of the bootstrap data, or a control plane's whole kubeadmConfigSpec
    slots: tuple[Slot, ...] = ()
    addresses: tuple[AddressRange, ...] = ()
    zone: int = 0  # for a MachineDeployment, its place in `failureDomains`

    @property
    def failure_domain(self) -> str:
        zones = self.settings.get("failureDomains")
        return as_text(zones[self.zone] if zones else self.settings.get("failureDomain"))

    @property
    def is_scheduled(self) -> bool:
        """Whether `rollout` decides when its machines are replaced. With its own OnDelete, the user does."""
        return "rollout" in self.settings and self.settings["rolloutStrategy"]["type"] != "OnDelete"

    @property
    def driver(self) -> str:
        return str(self.settings["driver"])

    @property
    def has_vnodes(self) -> bool:
        return bool(self.settings["driver"] != "clusterapi")

    @property
    def is_control_plane(self) -> bool:
        return self.path == CONTROL_PLANE_PATH

    @property
    def kind(self) -> Kind:
        """Of the object that owns its machines."""
        workers = kinds.VNODE_GROUP if self.has_vnodes else kinds.MACHINE_DEPLOYMENT
        return kinds.KUBEADM_CONTROL_PLANE if self.is_control_plane else workers

    @property
    def pins(self) -> Map:
        return dict(self.settings.get("pinnedNames", ()))


class Fleet(NamedTuple):
    release: ReleaseSettings
    groups: tuple[NodeGroup, ...]  # the control plane, if it has one, and then the workers
    values: Values
    warnings: tuple[Finding, ...]
    # These are derived from all groups, even when a command works on only some of them.
    hyperconverged: Map | None
    job_types: Map
    host_devices: list[str]  # the selectors and mediated types that its machines use
    infrastructure: Map  # the spec of its OpenStackCluster in v1beta1 form, if it has one
    policy: dict[str, Map]  # by the name of each group that `rollout` applies to, as its ConfigMap holds it
    may_detach: bool = False  # whether a Cluster API group under `rollout` may have to surge
