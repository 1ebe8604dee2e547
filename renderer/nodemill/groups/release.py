"""The top-level values: the cluster, its Secrets, and what every machine is set up with."""

from functools import reduce
from typing import Any

from nodemill.common.assets import DEFAULTS, KEYS, TABLES, chart_data
from nodemill.common.merging import compact, merge, sorted_set
from nodemill.common.names import shorten
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup, without
from nodemill.groups.addresses import read_reservations
from nodemill.groups.findings import Findings
from nodemill.groups.model import ReleaseSettings


def resolve_release(data: Map, name: str, namespace: str, findings: Findings) -> ReleaseSettings:
    own = {key: value for key, value in data.items() if key not in ("nodeGroups", "nodeGroupDefaults")}
    settings = merge(DEFAULTS, own)
    cluster = settings["clusterName"] = settings.get("clusterName") or name
    if settings["cluster"]["enabled"]:
        settings |= _cluster_settings(data)
        _warn_of_addons(settings, name, findings)
    else:
        _check_cluster_level_keys(settings, name, findings)
    if not settings["projectPrefix"]:
        findings.refuse("emptyPrefix", ("projectPrefix",))
    if settings["osDistro"] == "flatcar" and settings.get("additionalPackages"):
        findings.refuse("flatcarPackages", ("additionalPackages",))
    if settings["controller"]["enabled"]:
        _check_controller(settings, findings)

    logins = _registry_logins(settings, findings)
    registry_secret = shorten(f"{name}-containerd-auth") if logins else settings.get("registryAuthSecretName", "")
    reservations, reserved = read_reservations(settings, findings)
    return ReleaseSettings(
        name=name,
        namespace=namespace,
        cluster=cluster,
        prefix=settings["projectPrefix"],
        settings=settings,
        credentials_secret=settings.get("cloudCredentialsSecretName") or shorten(f"{name}-cloud-credentials"),
        cloud=_cloud(settings, findings),
        registry_secret=registry_secret,
        registry_logins=logins,
        node_setup={
            "osDistro": settings["osDistro"],
            "additionalPackages": sorted_set(settings.get("additionalPackages")),
            "trustedCAs": compact({file: certificate(pem) for file, pem in settings.get("trustedCAs", {}).items()}),
            "registryMirrors": compact(
                {host: _registry(host, entry) for host, entry in settings.get("registryMirrors", {}).items()}
            ),
            "registryAuthSecretName": registry_secret,
        },
        reservations=reservations,
        reserved=reserved,
    )


def cluster_defaults(data: Map) -> Map:
    defaults = chart_data("files/cluster-defaults.yaml")
    if lookup(data, ("controlPlane", "kubeadmDefaults")) is not False:
        return defaults
    return reduce(without, chart_data("files/control-plane.yaml")["kubeadmDefaults"], defaults)


def _cluster_settings(data: Map) -> Map:
    """Each key is merged apart, so that a null removes a default inside its `extraArgs`, say."""
    return {
        key: merge(default, data.get(key) or {}) if isinstance(default, dict) else data.get(key) or default
        for key, default in cluster_defaults(data).items()
    }


def _warn_of_addons(settings: Map, release: str, findings: Findings) -> None:
    if "addons" in settings and settings["clusterName"] == release:
        findings.warn("uninstalled-addons", ("addons",))
    elif "addons" in settings:
        findings.warn("skipped-keys", ("addons",), keys="addons", remedy="install them as a release of their own")


def _check_cluster_level_keys(settings: Map, release: str, findings: Findings) -> None:
    if not (keys := [key for key in KEYS["clusterLevelKeys"] if key in settings]):
        return
    if settings["clusterName"] != release:
        remedy = "the cluster's own release renders those"
        findings.warn("skipped-keys", (keys[0],), keys=", ".join(keys), remedy=remedy)
    elif findings.rejected.isdisjoint({("clusterName",), ("cluster",)}):
        findings.refuse("clusterLevelKeys", (keys[0],), ", ".join(keys))


def _check_controller(settings: Map, findings: Findings) -> None:
    if not settings["controller"].get("image") and ("controller",) not in findings.rejected:
        findings.refuse("noControllerImage", ("controller", "image"))
    if settings["join"].get("kubeconfig") and not settings["join"].get("kubeconfigSecret"):
        findings.refuse("unreachableJoin", ("join", "kubeconfig"))


def _cloud(settings: Map, findings: Findings) -> Map | None:
    clouds, name = settings.get("clouds"), as_text(settings["cloudName"])
    if settings.get("cloudCredentialsSecretName"):
        for key in ("clouds", "cloudCACert"):
            if settings.get(key):
                findings.warn("unused-key", (key,), when="while cloudCredentialsSecretName names an existing Secret")
        if name != DEFAULTS["cloudName"]:
            findings.warn("unused-cloud-name", ("cloudName",))
        return None
    if not clouds:
        return None
    if not clouds.get(name) and ("clouds",) not in findings.rejected:
        findings.refuse("unknownCloud", ("cloudName",), name, ", ".join(sorted(clouds)))
    cloud: Map | None = clouds.get(name)
    return cloud


def _registry_logins(settings: Map, findings: Findings) -> Map:
    logins: Map = settings.get("registryAuth", {})
    if logins and settings.get("registryAuthSecretName"):
        findings.warn("unused-key", ("registryAuth",), when="while registryAuthSecretName names an existing Secret")
        return {}
    return logins


def certificate(pem: str) -> str:
    return pem.replace("\r\n", "\n").strip(" \t\r\n")


def _registry(name: str, entry: Any) -> Map | None:
    """A registry's mirrors, with every default spelled out. None if the entry changes nothing."""
    entry = entry if isinstance(entry, dict) else {"mirrors": entry}
    usual = usual_upstream(name)
    upstream = entry.get("upstream", usual)
    mirrors = [_mirror(mirror) for mirror in entry.get("mirrors", ())]
    return compact({"upstream": upstream, "mirrors": mirrors}) if mirrors or upstream != usual else None


def usual_upstream(registry: str) -> str:
    return str(TABLES["upstreams"].get(registry, f"https://{registry}"))


def _mirror(entry: Any) -> Map:
    mirror = TABLES["mirrorDefaults"] | (compact(entry) if isinstance(entry, dict) else {"url": entry})
    return {**mirror, "capabilities": sorted_set(mirror["capabilities"])}
