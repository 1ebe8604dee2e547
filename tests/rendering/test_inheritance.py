"""Groups share the work on keys that they inherit, and nothing else."""

from nodemill.groups.findings import Draft, Findings
from nodemill.groups.inheritance import reads_only
from nodemill.values.layers import Values

RELEASE = object()


def draft(name, findings=None, release=RELEASE, **settings):
    return Draft(name, ("nodeGroups", name), settings, release, findings or Findings(Values({}), set()))


@reads_only("machineMetadata")
def seen(draft, *arguments):
    return [draft.name, draft.settings, *arguments]


def test_the_function_sees_only_its_keys():
    assert seen(draft("a", machineMetadata={"x": 1}, machineFlavor="small"), 7) == [
        "",
        {"machineMetadata": {"x": 1}},
        7,
    ]


def test_a_result_is_shared_until_an_input_differs():
    inherited = {"x": 1}
    first = seen(draft("a", machineMetadata=inherited, machineFlavor="small"), 7)

    assert seen(draft("b", machineMetadata=inherited, machineFlavor="large"), 7) is first
    assert seen(draft("b", machineMetadata=inherited), 8)[2] == 8
    assert seen(draft("b", machineMetadata={"x": True}), 8)[1]["machineMetadata"]["x"] is True
    last = seen(draft("b"), 8)
    assert seen(draft("b", release=object()), 8) is not last


def test_each_group_gets_its_own_fault_although_another_has_acknowledged_it():
    @reads_only("serverGroupId")
    def check(draft):
        draft.warn("not-a-uuid", ("serverGroupId",))

    groups = {name: {"serverGroupId": "same"} for name in "abc"}
    groups["a"]["acknowledge"] = ["not-a-uuid"]
    findings = Findings(Values({"nodeGroups": groups}), set())
    for name, settings in groups.items():
        check(draft(name, findings, **settings))

    assert [found.key for found in findings.warnings.values()] == [f"nodeGroups.{name}.serverGroupId" for name in "bc"]
