"""Which Machines of an OnDelete MachineDeployment to take now, so that it rolls within its budget. Pure.

Cluster API makes a successor only once its MachineSet has one Machine fewer. So where no machine may be missing, the
old one is first detached from its MachineSet, and keeps running until the successor is ready.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from nodemill.plan.budget import Strategy
from nodemill.rollout.states import Member


class Moves(NamedTuple):
    delete: list[str]
    detach: list[str]


def next_moves(machines: Sequence[Member], released: Collection[str], wanted: int, strategy: Strategy) -> Moves:
    staying = [item for item in machines if not item.is_leaving]
    if len(staying) > wanted:
        return Moves([], [])  # it is scaling down, and Cluster API has yet to choose which go
    unavailable, surge = strategy.budget(wanted)
    # As many detached machines stay as there are places without a ready one.
    stand_ins = sorted((item for item in machines if item.is_detached), key=lambda item: not item.is_ready)
    relieved = stand_ins[max(wanted - sum(item.is_ready for item in staying) - unavailable, 0) :]
    # A new machine that is not ready earns no credit, which is what stops a bad rollout.
    open_places = wanted - sum(item.is_ready or item.name in released for item in staying)
    due = sorted((item for item in staying if item.name in released), key=lambda item: item.is_ready)
    chosen = due[: max((unavailable or surge) - open_places, 0)]
    working = [] if unavailable else [item for item in chosen if item.is_ready]
    return Moves(
        [item.name for item in (*relieved, *chosen) if item not in working],
        [item.name for item in working[: max(surge - (len(machines) - len(staying)), 0)]],
    )
