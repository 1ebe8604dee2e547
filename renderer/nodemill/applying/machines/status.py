"""What runs, and whether it is current."""

from collections.abc import Callable, Sequence

from nodemill.applying.model import MachineStatus
from nodemill.rollout.model import Machine, Target


def machine_statuses(
    release: str, targets: Sequence[Target], machines: Sequence[Machine], short_name: Callable[[str], str]
) -> list[MachineStatus]:
    wanted = {desired.key: desired for target in targets for desired in target.desired}
    filled = {machine.key[:2] for machine in machines}
    existing = [
        MachineStatus(
            release=release,
            group=short_name(item.key.group),
            slot=item.key.slot,
            name=item.name,
            driver=item.driver,
            state=item.state,
            current=item.key in wanted,
            address=item.address,
            host=item.host,
            detail=item.detail,
        )
        for item in machines
    ]
    return existing + [
        MachineStatus(
            release, short_name(key.group), key.slot, item.name, item.driver, "missing", False, host=item.host
        )
        for key, item in wanted.items()
        if key[:2] not in filled
    ]
