"""A release's machines for Ansible and for SSH. Pure.

A person may rename a server to anything, and both formats would run that text. So only plain names get in.
"""

import re
from collections.abc import Iterator, Sequence

from nodemill.applying.model import MISSING, MachineStatus
from nodemill.applying.naming import short_name
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.rollout.machine import REMAINS

_PLAIN = re.compile(r"[A-Za-z0-9:][\w.:-]*", re.ASCII)


def is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def why_left_out(machine: MachineStatus) -> str:
    if machine.state in (MISSING, *REMAINS):
        return f"it is {machine.state}"
    if machine.stale:
        return "it is a stale machine, whose address may be its successor's"
    if not is_plain(machine.address):
        return "it has no known address"
    return "" if is_plain(machine.name) else "its name has characters that no host name has"


def ansible_inventory(machines: Sequence[MachineStatus], user: str | None) -> Map:
    """A group for each release, and in it one for each of its node groups."""
    releases: Map = {}
    for machine in machines:
        facts = {"group": machine.group, "slot": machine.slot, "state": str(machine.state), "host": machine.host}
        variables = {
            "ansible_host": machine.address,
            "ansible_user": user,
            **{f"nodemill_{name}": fact for name, fact in facts.items() if is_plain(str(fact))},
            "nodemill_current": machine.current,
            "nodemill_held": machine.hold is not None,
        }
        groups = releases.setdefault(_identifier(machine.release), {"children": {}})["children"]
        hosts = groups.setdefault(_identifier(f"{machine.release}_{machine.group}"), {"hosts": {}})["hosts"]
        hosts[machine.name] = compact(variables)
    return {"all": {"children": releases}}


def ssh_config(machines: Sequence[MachineStatus], user: str | None) -> Iterator[str]:
    """A slot's machines share an address, so each one's host key is kept under its own name."""
    for machine in sorted(machines, key=lambda machine: not machine.current):  # of two, SSH takes the first
        names = " ".join(dict.fromkeys([machine.name, short_name(machine)]))
        options = compact({"HostName": machine.address, "HostKeyAlias": machine.name, "User": user})
        yield f"Host {names}\n" + "".join(f"  {option} {value}\n" for option, value in options.items())


def _identifier(name: str) -> str:
    return re.sub(r"\W|^(?=\d|all$|ungrouped$)", "_", name, flags=re.ASCII)
