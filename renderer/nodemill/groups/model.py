"""What resolving a release's values gives. The maps inside are shared between groups, so never change one."""

from typing import NamedTuple, TypedDict

from nodemill.common.errors import Problem
from nodemill.common.trees import KeyPath, Map
from nodemill.values.layers import Values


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
    own: dict[str, str]  # the host, staticIP and macAddress that it adds to the group's template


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
    bootstrap: Template  # holds the inputs of the bootstrap data
    slots: tuple[Slot, ...] = ()
    addresses: tuple[AddressRange, ...] = ()

    @property
    def driver(self) -> str:
        return str(self.settings["driver"])

    @property
    def has_vnodes(self) -> bool:
        return bool(self.settings["driver"] != "clusterapi")

    @property
    def pins(self) -> Map:
        return dict(self.settings.get("pinnedNames", ()))


class Fleet(NamedTuple):
    release: ReleaseSettings
    groups: tuple[NodeGroup, ...]
    values: Values
    warnings: tuple[Problem, ...]
    # These are derived from all groups, even when a command works on only some of them.
    hyperconverged: Map | None
    job_types: Map
    host_devices: list[str]  # the selectors and mediated types that its machines use
