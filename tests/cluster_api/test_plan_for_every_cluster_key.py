"""The plan for a change of each key of a whole cluster, against what the webhooks and the controllers do with it."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import nodemill
from tests.cluster_api.fields.bench import in_turns, observe_in_turn
from tests.cluster_api.fields.cases import VERSIONS, Case
from tests.cluster_api.outcomes import render
from tests.labs.cluster_api.api import RefusedError
from tests.support.clusters import CLUSTER_EDITS, with_edit
from tests.support.engines import group_of
from tests.support.samples import for_versions

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api-plans")]

_SIDE_BY_SIDE = 12
_ONE_IN = 1 if os.environ.get("NODEMILL_TEST_ALL_FIELDS") else 8


class Edit:
    def __init__(self, name, sample, path, version):
        self.name = f"{version}-{name}"
        self.sides = [for_versions(values, version, "v1beta1") for values in (sample, with_edit(sample, path))]
        self.case = Case(self.name, *(self._control_plane(values) for values in self.sides))

    def around_it(self, namespace):
        """Before and after, the objects that own no machine."""
        return [[item for item in render(values, namespace) if not group_of(item)] for values in self.sides]

    @staticmethod
    def _control_plane(values):
        own = [item for item in render(values) if group_of(item) == "control-plane" and "Health" not in item["kind"]]
        for item in own:
            del item["metadata"]["namespace"]
        return own


EDITS = [Edit(case.id, *case.values, version) for version in VERSIONS for case in CLUSTER_EDITS]
OF_THE_CONTROL_PLANE = [edit for edit in EDITS if edit.case.before != edit.case.after]
_CHOSEN = {case.name for turn in in_turns(edit.case for edit in OF_THE_CONTROL_PLANE)[::_ONE_IN] for case in turn}
OF_THE_REST = [edit for edit in EDITS[len(CLUSTER_EDITS) :] if edit not in OF_THE_CONTROL_PLANE]


def plan_for(edit):
    plan = nodemill.make_plan(nodemill.Values(edit.sides[1]), "prod", base=render(edit.sides[0]))
    return plan.groups[0], any("will refuse" in error for error in plan.errors)


@pytest.fixture(scope="module")
def observations(request, lab):
    """By name, for each edit that was selected, a future of its turn and its position in that."""
    items = (item for item in request.session.items if item.module is request.module)
    cases = [item.callspec.params["edit"].case for item in items if "observations" in item.fixturenames]
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        futures = [(turn, pool.submit(observe_in_turn, lab, turn)) for turn in in_turns(cases)]
        yield {case.name: (future, place) for turn, future in futures for place, case in enumerate(turn)}
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize(
    "edit", [edit for edit in OF_THE_CONTROL_PLANE if edit.name in _CHOSEN], ids=lambda edit: edit.name
)
def test_the_control_plane_does_what_the_plan_says(observations, edit):
    future, place = observations[edit.name]
    seen, (group, is_refused) = future.result()[place], plan_for(edit)
    assert is_refused == bool(seen.refusal), seen.refusal
    if not is_refused:
        assert (group.machines.replace, group.machines.create) == (max(seen.replaced), seen.growth)


@pytest.mark.parametrize("edit", OF_THE_REST, ids=lambda edit: edit.name)
def test_the_other_objects_are_refused_when_the_plan_says_so(lab, edit):
    namespace, refusal = lab.new_namespace(), ""
    before, after = edit.around_it(namespace.name)
    changed = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    for old, new in changed:
        namespace.apply(old)
        try:
            namespace.apply(new)
        except RefusedError as error:
            refusal = str(error)
    group, is_refused = plan_for(edit)
    assert (is_refused, group.machines.disrupted) == (bool(refusal), 0), refusal
