"""`apply` and the controller's loop, as they run in the world."""

import contextlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from unittest.mock import patch

from nodemill.applying.machines import release
from nodemill.applying.machines.targets import target_of
from nodemill.applying.model import Intent
from nodemill.common.errors import BackendError
from nodemill.controller.runs import Reason, Run
from nodemill.rollout.backends import Backends
from nodemill.rollout.checks import problems
from nodemill.rollout.custody import APPLY
from nodemill.rollout.machine import grouped
from nodemill.rollout.target import Target
from tests.rollout.bad_day.witness import STARTUP_SECONDS, UNHEALTHY_SECONDS, Witness
from tests.rollout.bad_day.world import DRIVER, HOME, KilledError, WorldDriver, WorldNodes
from tests.support.plans import fleet_of

GROUPS = ("prod-a", "prod-b", "prod-c")

_DEFAULTS = {
    "driver": DRIVER,
    "machineFlavor": "small",
    "machineNetworking": {"ports": [{"network": {"name": "nodes"}}]},
    "healthCheck": {
        "spec": {
            "nodeStartupTimeout": f"{STARTUP_SECONDS}s",
            "unhealthyConditions": [{"type": "Ready", "status": "Unknown", "timeout": f"{UNHEALTHY_SECONDS}s"}],
        }
    },
}


def random_groups(dice, images):
    """Any group but the first may be absent. One that retains a disk cannot surge."""
    return {
        name: {
            "machineCount": dice.randint(1, 5),
            "image": dice.choice(images),
            "budget": dice.choice([(1, 0), (2, 0)] if name == GROUPS[0] else [(1, 0), (0, 1), (2, 2)]),
            "hasNoFuse": dice.random() < 0.3,
        }
        for name in GROUPS
        if name == GROUPS[0] or dice.random() < 0.8
    }


@lru_cache(maxsize=16)
def _fleet(groups_as_json):
    def values_of(name, group):
        unavailable, surge = group["budget"]
        return {
            "machineCount": group["machineCount"],
            "machineImage": group["image"],
            "additionalBlockDevices": {"data": {"size": 1, "retain": name == GROUPS[0]}},
            "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge}},
            "healthCheck": {"spec": {"maxUnhealthy": "100%"} if group["hasNoFuse"] else {}},
        }

    groups = {name.removeprefix("prod-"): values_of(name, group) for name, group in json.loads(groups_as_json).items()}
    top_level = {"kubernetesVersion": "1.34.3", "join": {"enabled": True}, "nodeGroupDefaults": _DEFAULTS}
    fleet = fleet_of({**top_level, "nodeGroups": groups})
    return fleet, {group.object_name: target_of(fleet, group) for group in fleet.groups}


def wanted_names(groups):
    return {desired.name for target in _fleet(json.dumps(groups))[1].values() for desired in target.desired}


@dataclass(frozen=True)
class Manager:
    name: str
    cluster: str

    def run(self, world, groups, tally, take_over=False, delete_retained=False):
        """One process, until it is done, gives up or is killed."""
        witness = Witness(world, groups, tally, lambda server: take_over or self._owns(server))
        witness.wanted_names = wanted_names(groups)
        backends = Backends({DRIVER: WorldDriver(world, witness)}, world, WorldNodes(world, self.cluster), self.name)
        intent = Intent(prune=True, take_over=take_over, delete_retained=delete_retained)
        with contextlib.suppress(KilledError, BackendError):
            (_apply if self.name == APPLY else _control)(world, *_fleet(json.dumps(groups)), backends, intent, witness)
        world.stop()

    def _owns(self, server):
        manager, cluster = server.machine.custody
        return manager in ("", APPLY, self.name) and (cluster or HOME) == self.cluster


def _apply(world, fleet, targets, backends, intent, witness):
    applier = release.DirectRelease(fleet, backends, intent)
    plan = applier.propose()
    witness.plan = {item.name for group in plan.groups for item in group.deletions} | {
        item.name for item in plan.objects
    }
    world.sleep(world.dice.choice([0, 20]))  # a person reads the plan
    if not (plan.errors or applier.problems()):
        with patch.object(release, "ThreadPoolExecutor", lambda _: contextlib.nullcontext(world)):
            applier.carry_out(lambda event: None)


def _control(world, fleet, targets, backends, intent, witness):
    """With `delete_retained`, every disk is approved, which leaves it to the gate to keep those that are wanted."""
    runs = {name: Run(name, backends, world, lambda event: None) for name in GROUPS}
    targets = [replace(targets.get(name, Target(name, is_removal=True)), take_over=intent.take_over) for name in GROUPS]
    while not all(run.verdict.reason == Reason.SETTLED for run in runs.values()):
        world.sleep(4)
        for run in runs.values():
            run.collect()
        try:
            seen = backends.observe_once(targets)
        except BackendError:
            continue
        by_group = grouped(seen.machines)
        for target in targets:
            disks = [disk for disk in seen.disks if disk.group == target.name and intent.delete_retained]
            run, machines = runs[target.name], by_group[target.name]
            approving = replace(
                target,
                approved_disks=frozenset(disk.place for disk in disks),
                retiring=frozenset(item.key for item in machines if item.name not in witness.wanted_names),
                rebuild=frozenset(world.given_up),
            )
            run.advance(approving, machines, partial(problems, [target], seen, backends), lambda: True)
            run.delete_disks(approving, machines, disks, lambda: True)
