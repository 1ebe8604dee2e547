"""The plan as JSON. Its fields are a contract: later releases only add to them."""

import json
from dataclasses import asdict

from nodemill.common.trees import Map
from nodemill.plan.model import GroupPlan, Plan, Schedule

FORMAT_VERSION = 1


def to_json(plan: Plan) -> str:
    data = {
        "formatVersion": FORMAT_VERSION,
        "groups": [_group(group) for group in plan.groups],
        "objects": [
            {
                "release": item.release,
                "namespace": item.namespace,
                "kind": item.kind,
                "name": item.name,
                "action": item.action,
            }
            for item in plan.objects
        ],
        "totals": asdict(plan.totals),
        "warnings": plan.warnings,
        "errors": plan.errors,
        "partial": plan.is_partial,
        "schedules": list(map(_schedule, plan.schedules)),
        "findings": [
            {"code": item.code, "message": item.message, "source": item.source, "key": item.key, "new": item.is_new}
            for item in plan.findings
        ],
    }
    return json.dumps(data, indent=2) + "\n"


def _schedule(schedule: Schedule) -> Map:
    waves = [
        [
            {
                "name": group.policy.name,
                "canaryMachines": group.policy.canaries,
                "soakSeconds": group.policy.soak_seconds,
                "mostDown": group.most_down,
                "nextWindow": group.next_window,
                "windowOpen": group.is_open,
            }
            for group in wave
        ]
        for wave in schedule.waves
    ]
    return {
        "release": schedule.release,
        "namespace": schedule.namespace,
        "waves": waves,
        "mostDown": schedule.most_down,
    }


def _group(group: GroupPlan) -> Map:
    return {
        "release": group.release,
        "namespace": group.namespace,
        "name": group.name,
        "driver": group.driver,
        "cluster": group.cluster,
        "kind": group.kind,
        "action": group.action,
        "effect": group.effect,
        "machines": asdict(group.machines),
        "minAvailable": group.min_available,
        "maxExisting": group.max_existing,
        "atATime": group.at_a_time,
        "autoscaled": group.autoscaled,
        "causes": [
            {
                "field": cause.field,
                "from": cause.before,
                "to": cause.after,
                "key": cause.key,
                "source": cause.source,
                "replaces": cause.replaces,
                "chart": cause.chart,
            }
            for cause in group.causes
        ],
        "destroyedDisks": group.destroyed_disks,
        "deletions": [asdict(deletion) for deletion in group.deletions],
        "inDoubt": group.in_doubt,
        "unmatched": group.unmatched,
        "notes": group.notes,
    }
