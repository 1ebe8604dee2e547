"""Each host has a flag for every machine on the others. So when one is down, we know what we cannot see."""

from collections.abc import Collection, Iterator, Mapping

from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.machines import Located, host_called
from nodemill.drivers.libvirt.names import Flagged, machine_flag, parse_machine_flag
from nodemill.drivers.libvirt.storage import Pool
from nodemill.rollout.machine import Key, Machine, State
from nodemill.rollout.target import Desired


def lacks_flags(inventory: Inventory, machine: Located) -> bool:
    return any(_flag(machine) not in inventory.volumes[pool] for pool in _pools_for(inventory, machine))


def record(inventory: Inventory, machines: Collection[Located]) -> None:
    """Makes the flags say what we see. Those of hosts that we cannot see stay."""
    wanted = {(pool, _flag(item)) for item in machines if item.domain for pool in _pools_for(inventory, item)}
    for pool in inventory.listed_pools:
        for name, flagged in _flags(inventory, pool).items():
            if (pool, name) not in wanted and not inventory.hosts.why_unseen(flagged.host):
                pool.delete(name)
    for pool, name in wanted:
        if name not in inventory.volumes[pool]:
            pool.set_flag(name)


def unseen(inventory: Inventory, seen: Collection[Key], wanted: Mapping[Key, Desired]) -> Iterator[Machine]:
    """The machines that flags put on such a host, and one for each empty slot that belongs there."""
    hosts = inventory.hosts
    flagged = (item for pool in inventory.listed_pools for item in _flags(inventory, pool).values())
    places = {item.key: item for item in flagged if item.key not in seen and hosts.why_unseen(item.host)}
    filled = {key[:2] for key in (*seen, *places)}
    for key, item in wanted.items():
        if key[:2] not in filled and is_cut_off(inventory, item):
            places[key] = Flagged(key, item.host, item.spec.get("staticIP", ""))
    for key, host, address in places.values():
        name = wanted[key].name if key in wanted else "-".join(map(str, key))
        doubt = f"it may be on {host_called(host)}, which {hosts.why_unseen(host)}"
        yield Machine(
            *("", name, key, "libvirt", State.UNKNOWN, address, address),
            host=host,
            detail=doubt,
            doubt=doubt,
            is_markable=False,
        )


def is_cut_off(inventory: Inventory, desired: Desired) -> bool:
    return desired.driver == "libvirt" and desired.host in inventory.hosts.silent


def _flags(inventory: Inventory, pool: Pool) -> dict[str, Flagged]:
    return {name: said for name in inventory.volumes[pool] if (said := parse_machine_flag(inventory.owner, name))}


def _flag(machine: Located) -> str:
    return machine_flag(machine.marks.owner, Flagged(machine.marks.key, machine.host.name, machine.marks.static_ip))


def _pools_for(inventory: Inventory, machine: Located) -> list[Pool]:
    others = (pool for pool in inventory.listed_pools if pool.place[0] != machine.host.settings["uri"])
    return [] if machine.host.is_lost else [pool for pool in others if not pool.host.is_lost]
