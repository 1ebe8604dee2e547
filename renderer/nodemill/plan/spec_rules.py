"""Specs that pass their CRD's schema, and that Cluster API's webhooks then refuse. Each rule yields its reasons."""

from collections import Counter
from collections.abc import Callable, Iterator

from nodemill.common.trees import Map, format_key, lookup, matching_paths
from nodemill.objects.clusterapi import renewal_days
from nodemill.objects.kubeadm import CLUSTER, HEALTH_TIMEOUT, INIT, JOIN

_NOT_IN_IGNITION: dict[str, Callable[[object], bool]] = {
    "users.*.inactive": bool,
    "files.*.encoding": lambda encoding: encoding in ("gzip", "gzip+base64"),
    "bootCommands": bool,
    "diskSetup.partitions.*.tableType": lambda table: table != "gpt",
    "diskSetup.filesystems.*.replaceFS": bool,
    "diskSetup.filesystems.*.partition": bool,
}


def naming_faults(spec: Map) -> Iterator[str]:
    template = lookup(spec.get("machineNaming") or spec.get("machineNamingStrategy"), ("template",))
    if template and "{{ .random }}" not in template:
        yield "the template for its machines' names lacks {{ .random }}"


def kubeadm_faults(config: Map) -> Iterator[str]:
    """`config` is a control plane's, as it is stored."""
    files = config.get("files", ())
    for path, count in Counter(file.get("path") for file in files).items():
        if count > 1:
            yield f"it has more than one file at {path}"
    for entries, key, field in ((files, "path", "content"), (config.get("users", ()), "name", "passwd")):
        for entry in entries:
            if field in entry and f"{field}From" in entry:
                yield f"{entry.get(key)} has both {field} and {field}From"
    if "ignition" in config and config.get("format") != "ignition":
        yield "it has ignition settings, but another format"
    if config.get("format") == "ignition":
        yield from (f"Ignition cannot do what its {field} asks" for field in _unlike_ignition(config))
    if {"local", "external"} <= lookup(config, (CLUSTER, "etcd"), {}).keys():
        yield "its etcd is both local and external"
    if len({lookup(config, (section, "timeouts", HEALTH_TIMEOUT)) for section in (INIT, JOIN)}) > 1:
        yield f"{HEALTH_TIMEOUT} (timeoutForControlPlane in v1beta1) would differ between {INIT} and {JOIN}"


def _unlike_ignition(config: Map) -> Iterator[str]:
    for pattern, is_refused in _NOT_IN_IGNITION.items():
        paths = matching_paths(config, [tuple(pattern.split("."))])
        yield from (format_key(path) for path in paths if is_refused(lookup(config, path)))


def certificate_faults(spec: Map, config: Map) -> Iterator[str]:
    validity = lookup(config, (CLUSTER, "certificateValidityPeriodDays"))
    renewal = renewal_days(spec)
    if validity and renewal and renewal >= validity:
        yield "its certificatesExpiryDays must be less than its certificateValidityPeriodDays"
    if validity and validity > lookup(config, (CLUSTER, "caCertificateValidityPeriodDays"), validity):
        yield "its certificates would be valid for longer than their authority"
