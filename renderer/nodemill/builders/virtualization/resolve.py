"""The spec of the HyperConverged resource: what the user gave, and what follows from the groups."""

from collections.abc import Sequence

from nodemill.common.assets import TABLES
from nodemill.common.durations import seconds
from nodemill.common.merging import compact, merge
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Findings
from nodemill.groups.gpus import card_of
from nodemill.groups.labels import selector_of, tolerations_of
from nodemill.groups.model import NodeGroup, ReleaseSettings

_SPEC = ("virtualization", "spec")
_SPELLINGS = ("mediatedDeviceTypes", "mediatedDevicesTypes")
_SELECTORS = {"mediatedDevices": "mdevNameSelector", "pciHostDevices": "pciDeviceSelector"}
_SHORTEST_CERTIFICATE_SECONDS = 600


def hyperconverged_spec(release: ReleaseSettings, groups: Sequence[NodeGroup], findings: Findings) -> Map | None:
    settings = release.settings["virtualization"]
    if not settings["enabled"]:
        return None
    spec = settings.get("spec", {})
    _check_certificates(spec.get("certConfig", {}), findings)
    profile = spec.get("tlsSecurityProfile", {})
    if (profile.get("type") == "Custom") != ("custom" in profile):
        findings.refuse("customProfile", (*_SPEC, "tlsSecurityProfile"))

    by_role = {
        role: [group for group in groups if role in group.settings.get("virtualizationRoles", ())]
        for role in TABLES["roleLabels"]
    }
    for role, members in by_role.items():
        if members:
            spec = merge(spec, {role: {"nodePlacement": _placement(role, members, spec)}})
    with_gpus = [group for group in by_role["workloads"] if group.settings["gpus"].get("count")]
    derived = {
        "permittedHostDevices": _permitted(spec.get("permittedHostDevices", {}), with_gpus, findings),
        "mediatedDevicesConfiguration": _mediated(
            release, spec.get("mediatedDevicesConfiguration", {}), with_gpus, findings
        ),
    }
    return {key: value for key, value in spec.items() if key not in derived} | compact(derived)


def _check_certificates(given: Map, findings: Findings) -> None:
    """The rules of HCO's own webhook."""
    durations = merge(TABLES["hcoCertificates"], given)

    def refuse(what: str) -> None:
        findings.refuse("certificateOrder", (*_SPEC, "certConfig"), what)

    for name, own in durations.items():
        if seconds(own["renewBefore"]) >= seconds(own["duration"]):
            refuse(f"a {name}.renewBefore that is not below its duration")
        elif seconds(own["renewBefore"]) < _SHORTEST_CERTIFICATE_SECONDS:
            refuse(f"a {name}.renewBefore below 10m")
    if seconds(durations["ca"]["duration"]) < seconds(durations["server"]["duration"]):
        refuse("a ca.duration below the server's")


def _placement(role: str, members: list[NodeGroup], spec: Map) -> Map:
    """Selects by a label that all of the role's groups have, so that adding a group does not change it."""
    tolerations = list(lookup(spec, (role, "nodePlacement", "tolerations"), ()))
    for toleration in (toleration for group in members for toleration in tolerations_of(group)):
        tolerations += [] if toleration in tolerations else [toleration]
    return compact({"nodeSelector": {TABLES["roleLabels"][role]: ""}, "tolerations": tolerations})


def _permitted(given: Map, groups: list[NodeGroup], findings: Findings) -> Map:
    permitted = {}
    for kind, field in _SELECTORS.items():
        entries: dict[str, Map] = {}
        for index, entry in enumerate(given.get(kind, ())):
            selector = entry[field].lower() if kind == "pciHostDevices" else entry[field]
            if entries.setdefault(selector, entry) is not entry:
                findings.refuse("repeatedHostDevice", (*_SPEC, "permittedHostDevices", kind, index), selector)
        for group in groups:
            gpus, card = group.settings["gpus"], card_of(group.settings["gpus"])
            mediated = "mediatedType" in card and (gpus.get("mediatedName") or card["mediatedType"])
            if selector := card.get("pciSelector") if kind == "pciHostDevices" else mediated:
                name = gpus["resourceName"]
                earlier = entries.setdefault(selector, {field: selector, "resourceName": name})["resourceName"]
                if earlier != name:
                    findings.refuse("twoResourceNames", (*group.path, "gpus"), selector, earlier, name)
        permitted[kind] = [entries[selector] for selector in sorted(entries)]
    return compact(permitted)


def _mediated(release: ReleaseSettings, given: Map, groups: list[NodeGroup], findings: Findings) -> Map:
    """HCO also needs the cluster-wide list of types. Each Node uses only the types that its cards support."""
    field = release.settings["virtualization"]["mediatedTypesField"]

    def types_of(entry: Map) -> list[str]:
        return list(dict.fromkeys(name for spelling in _SPELLINGS for name in entry.get(spelling) or ()))

    per_node = [
        {"nodeSelector": entry["nodeSelector"], field: types_of(entry)}
        for entry in given.get("nodeMediatedDeviceTypes", ())
    ]
    if not all(entry[field] for entry in per_node):
        findings.refuse("noMediatedTypes", (*_SPEC, "mediatedDevicesConfiguration", "nodeMediatedDeviceTypes"))
    per_node += [
        {"nodeSelector": selector_of(release, group), field: [name]}
        for group in groups
        if (name := group.settings["gpus"].get("mediatedType"))
    ]
    general = types_of(given) or list(dict.fromkeys(name for entry in per_node for name in entry[field]))
    return compact({field: general, "nodeMediatedDeviceTypes": per_node})
