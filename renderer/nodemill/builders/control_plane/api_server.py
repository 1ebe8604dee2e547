"""What the top-level keys make of the API server. Each function gives a part of a kubeadmConfigSpec."""

from collections.abc import Iterator

from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.common.assets import chart_data
from nodemill.common.checksums import canonical_json
from nodemill.common.durations import seconds, spelled
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.common.versions import version_numbers
from nodemill.groups.findings import Draft
from nodemill.groups.release import certificate

_AZIMUTH = "azimuthAuthorizationWebhook"
_LONGEST_WEBHOOK_SECONDS = 30


def frozen() -> Map:
    return chart_data("files/control-plane.yaml")


def api_server_parts(draft: Draft, version: str) -> Iterator[Map]:
    settings = draft.release.settings
    if "logLevel" in settings["apiServer"]:
        yield _with_flags({"v": as_text(settings["apiServer"]["logLevel"])})
    if settings["oidc"].get("issuerUrl"):
        yield _oidc(draft)
    if settings["etcd"]["encryption"]["enabled"]:
        yield _encryption(settings["etcd"]["encryption"], draft.release.cluster)
    if plugins := settings["apiServer"].get("admissionConfiguration"):
        listed = [{"name": name, "configuration": plugins[name]} for name in sorted(plugins)]
        yield _configured(frozen()["admission"], {**frozen()["admission"]["header"], "plugins": listed})
    if settings["authWebhook"] == "k8s-keystone-auth":
        keystone = frozen()["keystone"]
        yield {**_configured(keystone, _kubeconfig(keystone["cluster"])), "postKubeadmCommands": [keystone["command"]]}
    elif settings["authWebhook"] == "azimuth-authorization-webhook":
        yield _azimuth(draft, version)


def file(path: str, **source: object) -> Map:
    return {**GENERATED["file"], "permissions": "0600", "path": path, **source}


def _with_flags(flags: dict[str, str], **others: object) -> Map:
    return {"clusterConfiguration": {"apiServer": {"extraArgs": flags, **others}}}


def _configured(feature: Map, document: Map, *other_files: Map) -> Map:
    """JSON is YAML, and both engines write it to the byte."""
    return {
        **_with_flags({feature["flag"]: feature["path"]}, extraVolumes=[feature["volume"]]),
        "files": [file(feature["path"], content=canonical_json(document) + "\n"), *other_files],
    }


def _oidc(draft: Draft) -> Map:
    given = draft.release.settings["oidc"]
    if not as_text(given.get("clientId")) and ("oidc",) not in draft.findings.rejected:
        draft.findings.refuse("noClientId", ("oidc", "clientId"))
    return _with_flags({flag: as_text(given.get(key)) for key, flag in frozen()["oidcFlags"].items()})


def _encryption(given: Map, cluster: str) -> Map:
    """The first provider writes. The others read what an earlier choice has written, or what was never encrypted."""
    own = frozen()["encryption"]
    providers = [{name: {"keys": own["keys"]}} for name in dict.fromkeys([given["provider"], *own["providers"]])]
    resources = [{"resources": given["resources"], "providers": [*providers, {"identity": {}}]}]
    key = file(own["keyPath"], contentFrom={"secret": {"name": f"{cluster}-etcd-key", "key": "key"}})
    return {**_configured(own, {**own["header"], "resources": resources}, key), "preKubeadmCommands": [own["command"]]}


def _kubeconfig(cluster: Map) -> Map:
    return {**frozen()["kubeconfig"], "clusters": [{"name": "webhook", "cluster": cluster}]}


def _azimuth(draft: Draft, version: str) -> Map:
    own, given = frozen()["azimuth"], draft.release.settings[_AZIMUTH]
    authority = certificate(given["tls"].get("cert", ""))
    _check_azimuth(draft, version, authority)
    trust, files = {"insecure-skip-tls-verify": True}, []
    if given["tls"]["enabled"]:
        trust, files = {"certificate-authority": own["caPath"]}, [file(own["caPath"], content=authority + "\n")]
    kubeconfig = canonical_json(_kubeconfig({"server": given.get("server"), **trust})) + "\n"
    conditions = [
        own["condition"] % canonical_json(["", *given["filteredNamespaces"]]),
        *given.get("extraPreFilters", ()),
    ]
    webhook = {
        "timeout": spelled(given["timeout"]),
        "failurePolicy": given["failurePolicy"],
        "subjectAccessReviewVersion": given["webhookVersion"],
        "matchConditionSubjectAccessReviewVersion": given["webhookVersion"],
        "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": own["kubeconfigPath"]},
        "matchConditions": [{"expression": condition} for condition in conditions],
    }
    document = {
        "apiVersion": f"apiserver.config.k8s.io/{'v1' if version_numbers(version) >= [1, 32] else 'v1beta1'}",
        "kind": "AuthorizationConfiguration",
        "authorizers": [{"type": "Webhook", "name": "webhook", "webhook": webhook}, *given["additionalAuthorizers"]],
    }
    return _configured(own, document, file(own["kubeconfigPath"], content=kubeconfig), *files)


def _check_azimuth(draft: Draft, version: str, authority: str) -> None:
    given, findings = draft.release.settings[_AZIMUTH], draft.findings
    if (_AZIMUTH,) in findings.rejected:
        return
    if not given.get("server"):
        findings.refuse("webhookNeeds", (_AZIMUTH, "server"), f"{_AZIMUTH}.server")
    if given["tls"]["enabled"] and not authority:
        findings.refuse("webhookNeeds", (_AZIMUTH, "tls", "cert"), f"{_AZIMUTH}.tls.cert")
    if not 0 < seconds(given["timeout"]) <= _LONGEST_WEBHOOK_SECONDS:
        findings.refuse("webhookNeeds", (_AZIMUTH, "timeout"), "a timeout from 1s to 30s")
    if version and version_numbers(version) < [1, 30]:
        findings.refuse("webhookNeeds", ("authWebhook",), "Kubernetes 1.30 or later")
