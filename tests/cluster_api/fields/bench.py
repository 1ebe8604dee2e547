"""Puts cases to the lab. Those with the same start take turns on one cluster: edit, observe, revert."""

import json
import time
from dataclasses import dataclass, field

from nodemill.objects.reference import references_in
from tests.cluster_api.fields.cases import (
    CONFIG_TEMPLATE,
    DEPLOYMENT,
    JUST_NOW,
    MACHINE_TEMPLATE,
    config_template,
    edited,
    machine_template,
)
from tests.cluster_api.fields.other_provider import OTHER_GROUP, OTHER_KIND, other_template
from tests.cluster_api.fields.running import RUNNING
from tests.labs.cluster_api.api import RefusedError

_LONGEST_TURN = 18  # after a pass that finds a machine unhealthy, a control plane's controller pauses for 5 seconds
_TEMPLATES = {MACHINE_TEMPLATE: machine_template, CONFIG_TEMPLATE: config_template}


@dataclass(frozen=True)
class Observation:
    after: list[dict] = field(repr=False)  # as it was applied
    refusal: str = ""
    replaced: frozenset[int] = frozenset({0})  # more than one count, if that depends on the cluster's past
    abandons: bool = False  # its machines, and makes others beside them
    growth: int = 0
    edits_template: bool = False


def in_turns(cases):
    """Lists of cases that can share a cluster."""
    by_start = {}
    for case in cases:
        by_start.setdefault(json.dumps(case.before, sort_keys=True), []).append(case)
    return [same[at : at + _LONGEST_TURN] for same in by_start.values() for at in range(0, len(same), _LONGEST_TURN)]


def observe_in_turn(lab, cases):
    bench, observations = None, []
    for position, case in enumerate(cases):
        if not (bench and bench.revert()):
            if bench:
                bench.close()
            bench = _Bench(lab.new_namespace(), cases[position:])
        observations.append(bench.observe(case.after))
    bench.close()
    return observations


class _Bench:
    def __init__(self, namespace, cases):
        self._namespace, self._before, self._templates = namespace, cases[0].before, set()
        self._applied, self._is_spent = self._before, False
        *parts, root = self._before
        self._kind = root["kind"]
        self._add_templates(self._before)
        for part in parts:
            namespace.apply(part)
        self._running = RUNNING[self._kind](namespace, root, cases)
        self._start, self._started_at = self._stored(), time.time()

    def observe(self, after):
        after = self._with_time(after)
        self._add_templates(after)
        try:
            self._apply(after)
        except RefusedError as error:
            return Observation(after, refusal=str(error))
        if after[-1]["apiVersion"] != self._before[-1]["apiVersion"]:
            self._namespace.apply(after[-1])  # the first write passes through the old version, and the next does not
        if after[-1] == self._before[-1] and self._kind == DEPLOYMENT:
            # A new generation makes the controller look, and say so.
            self._apply([edited(after[-1], {"template.metadata.annotations": {"look": "again"}})])
        outcome, (*parts, spec) = self._running.outcome(), self._stored()
        # A second MachineSet stays, and so do abandoned Machines.
        self._is_spent = self._kind == DEPLOYMENT and (outcome["replaced"] != {0} or outcome["abandons"])
        growth = spec["replicas"] - self._start[-1]["replicas"]
        sides = zip(self._before, self._start, parts, strict=False)
        edits_template = any(was != now for part, was, now in sides if part["kind"] == CONFIG_TEMPLATE)
        return Observation(after, growth=growth, edits_template=edits_template, **outcome)

    def revert(self):
        """Whether all is as it was. Some edits cannot be undone."""
        if self._is_spent:
            return False
        try:
            self._apply(self._before)
        except RefusedError:
            return False
        return self._stored() == self._start

    def close(self):
        """Or the controllers would go on trying to reach its machines."""
        self._namespace.patch("Cluster", "prod", {"spec": {"paused": True}})

    def _apply(self, manifests):
        for manifest in manifests:
            if manifest not in self._applied:
                self._namespace.apply(manifest)
                self._applied = [*(item for item in self._applied if _key(item) != _key(manifest)), manifest]

    def _stored(self):
        return [self._namespace.get(*_key(manifest))["spec"] for manifest in self._before]

    def _add_templates(self, manifests):
        """Those that the case refers to and does not bring. A controller backs off if one is missing."""
        for kind, _, name in references_in(manifests[-1]).values():
            if kind.group == OTHER_GROUP or kind.name == OTHER_KIND:
                template = other_template(kind.group, kind.name, name)
            else:
                template = _TEMPLATES[kind.name](name)
            is_brought = _key(template) in map(_key, manifests)
            if not is_brought and (kind, name) not in self._templates:
                self._namespace.apply(template)
                self._templates.add((kind, name))

    def _with_time(self, manifests):
        text, moment = json.dumps(manifests), int(self._started_at) + 1
        if JUST_NOW in text:
            self._namespace.wait_until(lambda: time.time() > moment + 1, "the time of the rollout has passed")
        return json.loads(text.replace(JUST_NOW, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))))


def _key(manifest):
    return manifest["kind"], manifest["metadata"]["name"]
