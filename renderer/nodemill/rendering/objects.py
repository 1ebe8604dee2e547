"""All objects of a release, each after those that it refers to."""

from collections.abc import Iterator

from nodemill.builders.clusterapi.deployment import machine_deployment
from nodemill.builders.clusterapi.health_check import health_check
from nodemill.builders.controller import controller
from nodemill.builders.kubeadm.build import bootstrap_template
from nodemill.builders.kubeadm.node_setup import node_setup
from nodemill.builders.openstack.build import machine_template
from nodemill.builders.policies import gpu_job_policy, vnode_policies
from nodemill.builders.secrets import secrets
from nodemill.builders.virtualization.build import hyperconverged
from nodemill.builders.vnodes import build as vnodes
from nodemill.builders.vnodes.cloud_init import cloud_init_config_map
from nodemill.common.trees import Map
from nodemill.groups.model import Fleet
from nodemill.objects.bundles import kwok_stages


def objects(fleet: Fleet, with_pinned: bool = False) -> Iterator[Map]:
    """The objects share parts with each other and with the fleet, so copy one before changing it.

    `with_pinned` adds our own account of each pinned template, for a comparison and never for a cluster.
    """
    site = fleet.site
    if not site.settings["enabled"]:
        return
    if site.manages_machines:
        yield from _around_the_groups(fleet)
    if site.settings["controller"]["enabled"] and (site.manages_machines or fleet.job_types):
        yield from controller(fleet)
    if fleet.job_types:
        yield from gpu_job_policy(site, fleet.job_types)
    if fleet.hyperconverged is not None:
        yield hyperconverged(site, fleet.hyperconverged)
    setup = node_setup(site.node_setup)
    for group in fleet.groups:
        if group.has_vnodes:
            yield vnodes.allocation(site, group)
            yield cloud_init_config_map(site, group, setup)
            yield from vnodes.vnodes(site, group)
            yield vnodes.vnode_group(site, group)
        else:
            if with_pinned or not group.machine.is_pinned:
                yield machine_template(site, group)
            if with_pinned or not group.bootstrap.is_pinned:
                yield bootstrap_template(site, group, setup)
            yield machine_deployment(site, group)
            if group.settings["healthCheck"]["enabled"]:
                yield health_check(site, group)


def _around_the_groups(fleet: Fleet) -> Iterator[Map]:
    site = fleet.site
    yield from secrets(site)
    if site.reservations or site.settings["controller"]["enabled"] or any(group.has_vnodes for group in fleet.groups):
        yield from vnode_policies(site)
        yield vnodes.reserved_allocation(site)
    in_use = {site.settings["controller"].get("defaultDriver"), *(group.settings["driver"] for group in fleet.groups)}
    if "kwok" in in_use and site.settings["drivers"]["kwok"]["stages"]:
        yield from kwok_stages(site.namespace, site.release)
