"""The controller's Deployment, with its settings and the rights that this release needs."""

from base64 import b64encode
from collections.abc import Iterator
from typing import cast

from nodemill.common.checksums import canonical_json, checksum
from nodemill.common.merging import compact, merge, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.groups.layering import mentioned
from nodemill.groups.model import Fleet
from nodemill.objects import kinds
from nodemill.objects.bundles import bundle
from nodemill.objects.manifest import Manifest

SETTINGS_KEY = "values.json"


def controller_settings(fleet: Fleet) -> Map:
    """The values that the controller reads. Under `drivers` are those that it runs, without their defaults."""
    release = fleet.release
    settings, given = release.settings, merge({}, fleet.values.data.get("drivers") or {})
    own = {key: settings["controller"].get(key) for key in ("credentialsSecret", "defaultDriver", "defaultImage")}
    machines = {
        "drivers": {name: given.get(name, {}) for name in mentioned(fleet.values.data) - {"clusterapi"}},
        "join": compact({key: settings["join"].get(key) for key in ("enabled", "kubeconfigSecret")}),
    }
    return {
        **(machines if release.manages_machines else {"drivers": {}, "join": {"enabled": False}}),
        "controller": compact(own),
        "uninstallStrategy": settings["uninstallStrategy"],
        "hostDevices": fleet.host_devices,
        "gpuJobTypes": fleet.job_types,
        **({"clusterAPI": release.cluster} if _orders_cluster_api(fleet) else {}),
    }


def runs_vnodes(settings: Map) -> bool:
    """A controller that is there only for `rollout` needs neither our CRDs nor any right to VNodes."""
    return bool(settings["drivers"]) or "clusterAPI" not in settings


def _orders_cluster_api(fleet: Fleet) -> bool:
    return any(entry["kind"] != kinds.VNODE_GROUP.name for entry in fleet.policy.values())


def _rules(fleet: Fleet, settings: Map, usual: list[Map], optional: Map) -> list[Map]:
    needs = {
        "gpuJobs": fleet.job_types,
        "rollout": fleet.policy,
        "clusterAPI": "clusterAPI" in settings,
        "surge": fleet.may_detach,
    }
    rules = usual if runs_vnodes(settings) else optional["withoutVNodes"]
    return [*rules, *(rule for purpose, is_needed in needs.items() if is_needed for rule in optional[purpose])]


def controller(fleet: Fleet) -> Iterator[Manifest]:
    release, settings = fleet.release, controller_settings(fleet)
    parts = bundle("controller.yaml", release.namespace, release.name)
    role = parts["always"][1]
    role["rules"] = _rules(fleet, settings, role["rules"], parts["rules"])
    yield from parts["always"]
    # Machines that have joined still need draining after `join` is switched off.
    mentions_join = release.manages_machines and fleet.values.data.get("join") is not None
    needs = {"join": mentions_join, "kwok": "kwok" in settings["drivers"]}
    if any(needs.values()) and "kubeconfigSecret" not in settings["join"]:
        parts["nodes"][0]["rules"] += [parts["rules"][purpose] for purpose in needs if needs[purpose]]
        yield from parts["nodes"]
        yield from parts["join"] if settings["join"]["enabled"] else ()
    secret: Manifest = parts["secret"]
    yield {**secret, "data": {SETTINGS_KEY: b64encode(canonical_json(settings).encode()).decode()}}
    yield _deployment(parts, release.settings["controller"], checksum(settings, "sha256"))


def _deployment(parts: Map, given: Map, settings_checksum: str) -> Manifest:
    spec, container = parts["deployment"]["spec"], parts["container"]
    pod = spec["template"]["spec"]
    container["args"].append(f"--port={given['port']}")
    container |= {
        "image": given["image"],
        "ports": [{"name": "http", "containerPort": given["port"]}],
        "resources": {"limits": compact({key: as_text(given[key]) for key in ("cpu", "memory")})},
    }
    if secret := given.get("credentialsSecret"):
        container["volumeMounts"].append(parts["credentialsMount"])
        source = {"secretName": secret, "defaultMode": parts["credentialsMode"]}
        pod["volumes"].append({"name": "credentials", "secret": source})
    optional = {
        "imagePullSecrets": [{"name": name} for name in given.get("imagePullSecrets", ())],
        "nodeSelector": text_map(given.get("nodeSelector")),
        "tolerations": [
            compact({**item, "value": as_text(item.get("value"))}) for item in given.get("tolerations", ())
        ],
    }
    pod |= {"containers": [container], **compact(optional)}
    spec["replicas"] = given["replicas"]
    spec["template"]["metadata"]["annotations"] = {"virt.dev/settings": settings_checksum}  # restarts it on a change
    return cast(Manifest, parts["deployment"])
