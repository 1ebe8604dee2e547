"""What befalls the world. Each fault gives the function that ends it."""

from dataclasses import replace


def partition(world, server):
    world.partitions += 1

    def heal():
        world.partitions -= 1

    return heal


def host_vanishes(world, server):
    world.outages += 1

    def come_back():
        world.outages -= 1
        for guest in world.servers.values():
            if guest.phase == "up":
                world.boot(guest)

    return come_back


def _passing_phase(name):
    def fault(world, server):
        server.phase = name

        def recover():
            if server.phase == name:
                server.phase = "up"

        return recover

    return fault


def kubelet_dies(world, server):
    """For good, so that only a replacement helps."""
    server.is_silent = True
    return lambda: None


def kubelet_hangs(world, server):
    was_silent, server.is_silent = server.is_silent, True

    def wake():
        server.is_silent = was_silent

    return wake


def copied_with_its_marks(world, server):
    serial = world.new_id()
    world.servers[serial] = replace(server, machine=replace(server.machine, id=serial, created=serial), is_copy=True)

    def remove():
        if (copy := world.servers.get(serial)) and copy.is_copy:
            copy.phase = "deleting"
            world.agenda.append((world.now() + 10, lambda: world.servers.pop(serial, None)))

    return remove


def deleted_by_hand(world, server):
    """Its data disks remain."""
    server.phase = "parts"
    return lambda: None


FAULTS = [
    partition,
    host_vanishes,
    _passing_phase("error"),
    _passing_phase("rescued"),
    kubelet_dies,
    kubelet_hangs,
    copied_with_its_marks,
    deleted_by_hand,
]


def schedule(world, count, within):
    def begin():
        if running := [server for server in world.servers.values() if server.phase == "up" and not server.is_copy]:
            end = world.dice.choice(FAULTS)(world, world.dice.choice(running))
            world.agenda.append((world.now() + world.dice.choice([5, 20, 60, 200]), end))

    world.agenda += [(world.now() + world.dice.uniform(0, within), begin) for _ in range(count)]
