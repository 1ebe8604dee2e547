"""The Python API. It hands out copies, as objects share parts with each other and with later renders."""

import os
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, cast

from nodemill.applying.model import Intent
from nodemill.common.errors import BackendError, Problem
from nodemill.common.trees import Map
from nodemill.objects.crds import crds
from nodemill.objects.manifest import Manifest
from nodemill.objects.normalize import as_authored
from nodemill.objects.writer import to_stream as to_yaml
from nodemill.plan.compare import Base
from nodemill.plan.gates import with_gate
from nodemill.plan.model import Plan
from nodemill.rendering.fleet import resolve
from nodemill.rendering.objects import objects
from nodemill.trace.plans import traced_plan
from nodemill.values.files import ValuesFile
from nodemill.values.layers import Values, load
from nodemill.values.releases import DEFAULT_NAMESPACE

__all__ = ["Plan", "Values", "apply", "lint", "load_values", "make_plan", "render", "to_yaml"]


def load_values(
    *files: str | os.PathLike[str],
    set: Sequence[str] = (),
    set_string: Sequence[str] = (),
    set_json: Sequence[str] = (),
    set_file: Sequence[str] = (),
    set_literal: Sequence[str] = (),
    values_key: str | None = None,
) -> Values:
    """Layer values files and `key=value` arguments as Helm does. Raises InputError."""
    arguments = {
        "--set": set,
        "--set-string": set_string,
        "--set-json": set_json,
        "--set-file": set_file,
        "--set-literal": set_literal,
    }
    flags = [
        (flag, text) for flag, given in arguments.items() for text in ([given] if isinstance(given, str) else given)
    ]
    return load([ValuesFile(os.fspath(file), values_key) for file in files], flags)


def render(
    values: Values, release: str, namespace: str = DEFAULT_NAMESPACE, *, include_crds: bool = False
) -> list[dict[str, Any]]:
    """The release's objects, each after those that it refers to. Raises InputError with every problem."""
    rendered = [*(crds() if include_crds else ()), *objects(resolve(values, release, namespace))]
    return [cast(Map, deepcopy(manifest)) for manifest in rendered]


def lint(values: Values, release: str, namespace: str = DEFAULT_NAMESPACE) -> list[Problem]:
    """The warnings for values that render. Raises InputError for those that do not."""
    return list(resolve(values, release, namespace).warnings)


def make_plan(
    values: Values, release: str, namespace: str = DEFAULT_NAMESPACE, *, base: Sequence[dict[str, Any]]
) -> Plan:
    """What it takes to get from the objects `base`, whichever tool made them, to the release."""
    stored = Base([as_authored(cast(Manifest, manifest)) for manifest in base])
    return deepcopy(traced_plan(stored, [resolve(values, release, namespace)]))


def apply(
    values: Values,
    release: str,
    namespace: str = DEFAULT_NAMESPACE,
    *,
    dry_run: bool = False,
    prune: bool = False,
    wait: bool = False,
    max_disrupted: int | None = None,
    via_cluster: bool = False,
    kubeconfig: str | None = None,
    context: str | None = None,
    take_over: bool = False,
    now: bool = False,
) -> Plan:
    """As the command, without asking. Gives the plan that it carried out, and raises BackendError where it cannot."""
    from nodemill.applying.releases import open_releases
    from nodemill.kube.kubeconfig import Access

    fleets = [resolve(values, release, namespace)]
    with open_releases(
        fleets, Intent(prune=prune, wait=wait, take_over=take_over, now=now), Access(kubeconfig, context), via_cluster
    ) as releases:
        plan = with_gate(releases.propose(), max_disrupted)
        if plan.errors:
            raise BackendError("\n".join(plan.errors))
        releases.check()
        if not dry_run:
            list(releases.carry_out(lambda event: None))
    return deepcopy(plan)
