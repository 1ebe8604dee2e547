"""The control plane, as one more group."""

from nodemill.builders.control_plane.api_server import frozen
from nodemill.builders.control_plane.kubeadm import EXTERNAL_ETCD, kubeadm_spec
from nodemill.builders.kubeadm.versions import LONGEST_V1BETA2_ARG
from nodemill.builders.openstack import versions
from nodemill.builders.openstack.resolve import machine_spec
from nodemill.common.merging import compact
from nodemill.common.names import shorten
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups import lifecycle, names
from nodemill.groups.findings import Draft
from nodemill.groups.labels import routed_labels
from nodemill.groups.limits import check_limits, check_totals
from nodemill.groups.model import Labels, NodeGroup, Size, Template
from nodemill.objects.kubeadm import CLUSTER, JOIN

_LONGEST_FILE = 10240
_FEWEST_WITHOUT_SURGE = 3
_CERTIFICATE_DAYS = 365  # kubeadm's


def resolve(draft: Draft) -> NodeGroup:
    version = lifecycle.version(draft)
    lifecycle.check_startup_timeout(draft)
    check_limits(draft)
    spec = machine_spec(_with_etcd_disk(draft), version)
    versions.check_machine(draft, spec)
    labels = routed_labels(draft, Labels({}, {}))
    config = kubeadm_spec(draft, labels, version)
    _check_size(draft, config)
    _check_certificates(draft, config)
    _check_lengths(draft, config)
    # A new name replaces the machines as surely as a new spec does, and puts none of the user's text onto them.
    covered = compact({"template": {"spec": spec}, "rebuild": as_text(draft.settings.get("rebuild"))})
    machine = names.template(draft.release, draft.name, spec, covered)
    count = draft.settings["machineCount"]
    return NodeGroup(
        name=draft.name,
        path=draft.path,
        settings=draft.settings,
        object_name=shorten(f"{draft.release.cluster}-{draft.name}"),
        version=version,
        size=Size(count, count, autoscaled=False),
        labels=labels,
        machine=names.pinned(machine, lookup(draft.settings, ("pinnedNames", "machineTemplate"))),
        bootstrap=Template("", "", config),  # inline, so it has no name
    )


def _with_etcd_disk(draft: Draft) -> Draft:
    if not (disk := draft.release.settings["etcd"].get("blockDevice")):
        return draft
    others = draft.settings.get("additionalBlockDevices", {})
    if "etcd" in others:
        draft.refuse("bothSet", ("additionalBlockDevices", "etcd"), "additionalBlockDevices.etcd", "etcd.blockDevice")
    if "retain" in disk or not disk.get("size"):
        draft.findings.refuse("etcdDisk", ("etcd", "blockDevice"))
        return draft
    return draft._replace(settings={**draft.settings, "additionalBlockDevices": {**others, "etcd": disk}})


def _check_size(draft: Draft, config: Map) -> None:
    count, surge = draft.settings["machineCount"], ("rolloutStrategy", "rollingUpdate", "maxSurge")
    if count % 2 == 0 and not lookup(config, EXTERNAL_ETCD):
        draft.findings.refuse("evenCount", draft.origin(("machineCount",)), count)
    if count < _FEWEST_WITHOUT_SURGE and not lookup(draft.settings, surge):
        draft.findings.refuse("needsSurge", draft.origin(surge))


def _check_certificates(draft: Draft, config: Map) -> None:
    """With a renewal as long as the validity, each new machine would be outdated at once."""
    key, renewal = ("kubeadmConfigSpec", CLUSTER, "certificateValidityPeriodDays"), "certificatesExpiryDays"
    validity, longest = lookup(config, key[1:], 0), lookup(config, (CLUSTER, "caCertificateValidityPeriodDays"))
    if draft.settings.get(renewal, 0) >= (validity or _CERTIFICATE_DAYS) or validity > (longest or validity):
        draft.findings.refuse("certificateDays", draft.origin(key if validity else (renewal,)))


def _check_lengths(draft: Draft, config: Map) -> None:
    """The schema cannot, as these may come from other keys."""
    check_totals(draft, config, lookup(config, (JOIN, "nodeRegistration", "taints")))
    for file in config.get("files", ()):
        if len(file.get("content", "").encode()) > _LONGEST_FILE:
            draft.findings.refuse("longFile", draft.path, file["path"], _LONGEST_FILE)
    if draft.release.settings["apiVersions"]["clusterAPI"] == "v1beta2":
        for path in frozen()["flags"]:
            for flag, value in lookup(config, path, {}).items():
                if len(value.encode()) > LONGEST_V1BETA2_ARG:
                    what = f"over {LONGEST_V1BETA2_ARG} bytes in the flag --{flag}"
                    draft.refuse("unconvertible", ("kubeadmConfigSpec", *path, flag), what, "Cluster API v1beta2")
