"""The Cluster API lab and the OpenStack lab in one network namespace, with CAPO's controllers at work between them.

The controllers do call the control plane's address, but the namespace has no route to it.
"""

import contextlib
from unittest import mock

from tests.labs import openstack
from tests.labs.cluster_api import running_cluster_api
from tests.labs.cluster_api.managers import MANAGERS

# These win over Neutron's file, so the cached lab stays as it is.
_ROUTERS = {"OS_DEFAULT__SERVICE_PLUGINS": "lab_router.Plugin", "OS_DEFAULT__NOTIFY_NOVA_ON_PORT_DATA_CHANGES": "true"}


@contextlib.contextmanager
def running_capo(folder):
    """Gives the Cluster API lab. The cloud has routers, for which the other tests need not pay."""
    if not openstack._EMPTY_STATE.exists():
        with openstack.running_openstack():  # it installs itself, which takes the machine's network
            pass
    (capo,) = (manager for manager in MANAGERS if manager.name == "capo")
    with (
        mock.patch.dict(capo.flags, namespace=""),
        mock.patch.dict(openstack._ENVIRONMENT, _ROUTERS),
        running_cluster_api(folder) as lab,
        openstack.running_openstack(),
    ):
        yield lab
