"""The machines and retained disks as the engine sees them."""

from collections.abc import Callable
from functools import cache

from nodemill.common.trees import Map
from nodemill.drivers.libvirt import networks
from nodemill.drivers.libvirt.host import Host, found
from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.machines import Located, locate
from nodemill.drivers.libvirt.names import COPY_OF_MARKS, SERIAL_LOG
from nodemill.drivers.libvirt.retained import RetainedDisks, copies_in_progress
from nodemill.drivers.libvirt.state import Status, status_of
from nodemill.rollout.model import Custody, Machine, Observation, State


def observation(inventory: Inventory) -> Observation:
    @cache
    def leases(host: Host, network: str) -> dict[str, Map]:
        return {lease["mac"]: lease for lease in networks.leases(host, network)}

    disks, machines, located = RetainedDisks(inventory), [], locate(inventory).values()
    for machine in located:
        with machine.host.errors():
            machines.append(found(_reported, inventory, disks, machine, leases))  # or it was deleted just now
    copies = {name for machine in located for name in copies_in_progress(inventory, machine)}
    return Observation(tuple(filter(None, machines)), tuple(disk for disk in disks.observe() if disk.id not in copies))


def _reported(
    inventory: Inventory, disks: RetainedDisks, machine: Located, leases: Callable[[Host, str], dict[str, Map]]
) -> Machine:
    marks, domain = machine.marks, machine.domain
    lease = leases(machine.host, marks.dhcp_network).get(marks.mac)
    status = status_of(domain, marks, lease) if domain else Status(State.INCOMPLETE)
    detail = f"its serial log is the volume {marks.volumes[SERIAL_LOG]}" if domain else "its domain is gone"
    lacks_copy = machine.pool is not None and marks.volumes.get(COPY_OF_MARKS) not in inventory.volumes[machine.pool]
    is_whole = domain is not None and marks.phase == "made"
    doubt = machine.doubt or status.doubt
    return Machine(
        id=machine.id,
        name=marks.name,
        key=marks.key,
        driver="libvirt",
        state=status.state,
        static_ip=marks.static_ip,
        address=marks.static_ip or (lease["ipaddr"] if lease else ""),
        host=marks.host,
        created=marks.created,
        detail=doubt or (status.busy and f"it is {status.busy}") or ("" if status.state == State.READY else detail),
        facts=marks.facts,
        data_disks=tuple(marks.data_disks),
        custody=Custody(marks.manager, marks.cluster),
        has_run=status.has_run,
        busy=status.busy,
        doubt=doubt,
        missing_disks=machine.missing_disks,
        # Flags wait for a doubt to end, as they say where the machine is.
        needs_marks=is_whole and not doubt and (not marks.uuid or lacks_copy or disks.lacks_flags(machine)),
    )
