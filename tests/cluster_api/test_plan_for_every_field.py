"""The plan for a change of each field of a control plane or a MachineDeployment, against what Cluster API does."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from nodemill.plan.compare import Base, Head, make_plan
from nodemill.plan.model import Effect
from tests.cluster_api.fields.bench import in_turns, observe_in_turn
from tests.cluster_api.fields.cases import ROOTS, VERSIONS
from tests.cluster_api.fields.control_plane_cases import control_plane_cases
from tests.cluster_api.fields.deployment_cases import deployment_cases
from tests.cluster_api.fields.from_crds import field_cases
from tests.cluster_api.fields.other_provider import install_other_provider

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api-plans")]

_SIDE_BY_SIDE = 20  # a case mostly waits for the controllers, and more would keep the API server busy with idle passes
_ONE_IN = 1 if os.environ.get("NODEMILL_TEST_ALL_FIELDS") else 6


def _share(cases):
    return [case for turn in in_turns(cases)[::_ONE_IN] for case in turn]


@pytest.fixture(scope="module")
def observations(request, lab):
    """For each test that was selected, its cases, each with a function that waits for what the lab did."""
    install_other_provider(lab)
    items = [item for item in request.session.items if item.module is request.module]
    cases = {item.name: _cases_of(**item.callspec.params) for item in items}
    turns = sorted(in_turns(case for own in cases.values() for case in own), key=len, reverse=True)
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        places = {}
        for turn in turns:
            future = pool.submit(observe_in_turn, lab, turn)
            places |= {id(case): (future, position) for position, case in enumerate(turn)}
        yield {name: [(case, *places[id(case)]) for case in own] for name, own in cases.items()}
        pool.shutdown(cancel_futures=True)


def _cases_of(case=None, kind=None, version=None):
    """The CRDs exist only once the lab is built, which is too late to give each field a test of its own."""
    return [case] if case else _share(field_cases(kind, version))


@pytest.fixture
def disagreements(request, observations):
    own = observations[request.node.name]
    assert own
    found = (_disagreement(case, future.result()[position]) for case, future, position in own)
    return list(filter(None, found))


def _disagreement(case, seen):
    assert str(seen.after) != str(case.before)
    plan = make_plan(Base(case.before), Head(seen.after, [], owner="prod"))
    (group,) = plan.groups
    machines = group.machines
    if seen.refusal:
        is_of_the_group = case.before[0]["kind"] != "OpenStackCluster"
        agrees = any("will refuse" in error for error in plan.errors)
        agrees &= (group.effect == Effect.REFUSED) == is_of_the_group
    else:
        agrees = (
            group.effect in _effects(seen)
            and (machines.replace, machines.create - machines.delete) == (max(seen.replaced), seen.growth)
            and (len(seen.replaced) == 1 or any("started the cluster" in note for note in group.notes))
            and ["abandon" in error for error in plan.errors] == [True] * seen.abandons
        )
    return None if agrees else f"{case.name}: {seen}, but planned {group.effect}, {machines}, {plan.errors}"


def _effects(seen):
    if max(seen.replaced):
        return [Effect.ROLLOUT]
    return [Effect.NEW_MACHINES_ONLY] if seen.edits_template else [Effect.NONE, Effect.IN_PLACE]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("kind", ROOTS)
def test_the_plan_is_right_for_each_field_in_the_crd(disagreements, kind, version):
    assert not disagreements, "\n".join(disagreements)


@pytest.mark.parametrize("case", _share(control_plane_cases()), ids=lambda case: case.name)
def test_the_plan_is_right_for_a_control_plane(disagreements, case):
    assert not disagreements, disagreements[0]


@pytest.mark.parametrize("case", _share(deployment_cases()), ids=lambda case: case.name)
def test_the_plan_is_right_for_a_machine_deployment(disagreements, case):
    assert not disagreements, disagreements[0]
