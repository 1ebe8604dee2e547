"""All objects of a release, each after those that it refers to.

A small render is mostly start-up, so the builders of what few releases have are imported where they are used.
"""

from collections.abc import Iterator

from nodemill.builders.clusterapi.deployment import machine_deployment
from nodemill.builders.clusterapi.health_check import health_check
from nodemill.builders.kubeadm.build import bootstrap_template
from nodemill.builders.kubeadm.node_setup import NodeSetup, node_setup
from nodemill.builders.openstack.build import machine_template
from nodemill.builders.rollout import policy_config_map
from nodemill.builders.secrets import secrets
from nodemill.groups.model import Fleet, NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.bundles import kwok_stages
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference


def objects(fleet: Fleet, with_pinned: bool = False) -> Iterator[Manifest]:
    """The objects share parts with each other and with the fleet, so copy one before changing it.

    `with_pinned` adds each pinned template as we would write it. That is for plans, never for a cluster.
    """
    release = fleet.release
    if not release.settings["enabled"]:
        return
    if release.manages_machines:
        yield from _around_the_groups(fleet)
    yield from _services(fleet)
    setup = node_setup(release.node_setup)
    for group in fleet.groups:
        if group.has_vnodes:
            yield from _vnodes(release, group, setup)
            continue
        if not group.zone and (with_pinned or not group.machine.is_pinned):
            yield machine_template(release, group)
        if group.is_control_plane:
            yield from _cluster(fleet, group)
        else:
            if not group.zone and (with_pinned or not group.bootstrap.is_pinned):
                yield bootstrap_template(release, group, setup)
            yield machine_deployment(release, group)
        if group.settings["healthCheck"]["enabled"]:
            yield health_check(release, group)


def pool_reference(release: ReleaseSettings, group: NodeGroup) -> Reference:
    """The object that owns the group's machines."""
    return Reference(group.kind, release.namespace, group.object_name)


def pinned_references(fleet: Fleet) -> dict[Reference, NodeGroup]:
    """The templates that another tool has made, each with the group that uses it."""
    return {
        Reference(kind, fleet.release.namespace, template.name): group
        for group in fleet.groups
        for kind, template in (
            (kinds.OPENSTACK_MACHINE_TEMPLATE, group.machine),
            (kinds.KUBEADM_CONFIG_TEMPLATE, group.bootstrap),
        )
        if template.is_pinned and not group.zone
    }


def _cluster(fleet: Fleet, control_plane: NodeGroup) -> Iterator[Manifest]:
    from nodemill.builders.cluster.autoscaler import autoscaler
    from nodemill.builders.cluster.build import cluster, openstack_cluster
    from nodemill.builders.control_plane.build import kubeadm_control_plane

    release = fleet.release
    yield openstack_cluster(release, fleet.infrastructure)
    yield kubeadm_control_plane(release, control_plane)
    yield cluster(release, control_plane)
    if release.settings["autoscaler"]["enabled"]:
        yield from autoscaler(release)


def _vnodes(release: ReleaseSettings, group: NodeGroup, setup: NodeSetup) -> Iterator[Manifest]:
    from nodemill.builders.vnodes.build import allocation, vnode_group, vnodes
    from nodemill.builders.vnodes.cloud_init import cloud_init_config_map

    yield allocation(release, group)
    yield cloud_init_config_map(release, group, setup)
    yield from vnodes(release, group)
    yield vnode_group(release, group)


def _services(fleet: Fleet) -> Iterator[Manifest]:
    release = fleet.release
    if release.settings["controller"]["enabled"] and (release.manages_machines or fleet.job_types):
        from nodemill.builders.controller import controller

        yield from controller(fleet)
    if fleet.job_types:
        from nodemill.builders.policies import gpu_job_policy

        yield from gpu_job_policy(release, fleet.job_types)
    if fleet.hyperconverged is not None:
        from nodemill.builders.virtualization.build import hyperconverged

        yield hyperconverged(release, fleet.hyperconverged)


def _around_the_groups(fleet: Fleet) -> Iterator[Manifest]:
    release = fleet.release
    yield from secrets(release)
    if fleet.policy:
        yield policy_config_map(fleet)
    if release.reservations or _controls_vnodes(fleet) or any(group.has_vnodes for group in fleet.groups):
        from nodemill.builders.policies import vnode_policies
        from nodemill.builders.vnodes.build import reserved_allocation

        yield from vnode_policies(release)
        yield reserved_allocation(release)
    in_use = {
        release.settings["controller"].get("defaultDriver"),
        *(group.settings["driver"] for group in fleet.groups),
    }
    if "kwok" in in_use and release.settings["drivers"]["kwok"]["stages"]:
        yield from kwok_stages(release.namespace, release.name)


def _controls_vnodes(fleet: Fleet) -> bool:
    if not fleet.release.settings["controller"]["enabled"]:
        return False
    from nodemill.builders.controller import controller_settings, runs_vnodes

    return runs_vnodes(controller_settings(fleet))
