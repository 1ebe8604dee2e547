"""The drivers. Each imports its SDK only when a release uses it."""

from collections.abc import Callable

from nodemill.common.assets import DEFAULTS
from nodemill.common.errors import InputError, Problem
from nodemill.common.merging import merge
from nodemill.common.trees import Map
from nodemill.kube.client import Client
from nodemill.kube.joining import access_in_secret
from nodemill.kube.kubeconfig import Access
from nodemill.rollout.backends import Backends
from nodemill.rollout.clock import Clock
from nodemill.rollout.custody import APPLY
from nodemill.rollout.machine import Owner
from nodemill.rollout.model import Driver
from nodemill.rollout.nodes import Nodes


def backends_for(owner: Owner, settings: Map, current_cluster: Callable[[], Client], manager: str) -> Backends:
    """`settings` are as `controller_settings` gives them. `manager` is who runs the machines, as marks name it."""
    clock, join = Clock(), settings["join"]

    def connect() -> Client:
        if path := join.get("kubeconfig"):
            return Client(Access(path))
        if secret := join.get("kubeconfigSecret"):
            return Client(access_in_secret(current_cluster(), owner.namespace, secret))
        return current_cluster()

    nodes = Nodes(connect, owner, join["enabled"], settings["uninstallStrategy"] != "RemoveWorkloads")

    def driver(name: str, given: Map) -> Driver:
        own = merge(DEFAULTS["drivers"][name], given)
        if name == "kwok":
            from nodemill.drivers.kwok import KwokDriver

            return KwokDriver(owner, own, nodes, is_alone=manager == APPLY)
        if name == "openstack":
            from nodemill.drivers.openstack.driver import OpenStackDriver

            return OpenStackDriver(owner, own, clock)
        return _libvirt(owner, own, clock, uses_default_host="uri" in given or not given.get("hosts"))

    return Backends(
        {name: driver(name, given) for name, given in sorted(settings["drivers"].items())}, clock, nodes, manager
    )


def _libvirt(owner: Owner, settings: Map, clock: Clock, uses_default_host: bool) -> Driver:
    try:
        from nodemill.drivers.libvirt.driver import LibvirtDriver
    except ModuleNotFoundError as error:
        if error.name not in ("libvirt", "pycdlib"):
            raise
        fix = "install libvirt-dev and pkg-config, then run pip install '.[libvirt]' in a clone of nodemill"
        raise InputError(Problem(f"the libvirt driver needs the libvirt extra; {fix}")) from None
    return LibvirtDriver(owner, settings, clock, uses_default_host)
