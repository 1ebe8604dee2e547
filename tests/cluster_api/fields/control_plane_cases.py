"""Edits of a KubeadmControlPlane that the change of one field does not show. They share starts, to save clusters."""

from tests.cluster_api.fields.cases import ABSENT, JUST_NOW, NEW, OLD, VERSIONS, Case, control_plane, edited

CONFIG = "kubeadmConfigSpec"
CLUSTER, INIT, JOIN = (f"{CONFIG}.{section}Configuration" for section in ("cluster", "init", "join"))
_LONG_AGO = "2020-01-01T00:00:00Z"
_EXTERNAL = {"endpoints": ["https://127.0.0.1:1"], "caFile": "/ca", "certFile": "/cert", "keyFile": "/key"}
_SECRET = {"secret": {"name": "one", "key": "one"}}
_HEALTH = "timeouts.controlPlaneComponentHealthCheckSeconds"
_ENV = f"{CLUSTER}.apiServer.extraEnvs.0.valueFrom"
_FILESYSTEM = {"device": "/dev/vdb", "filesystem": "ext4"}
_BESIDE_IGNITION = {
    "an-inactive-user": ("users", [{"name": "one", "inactive": True}]),
    "gzip": ("files", [{"path": "/one", "encoding": "gzip"}]),
    "base64": ("files", [{"path": "/one", "encoding": "base64"}]),
    "boot-commands": ("bootCommands", ["true"]),
    "mbr": ("diskSetup.partitions", [{"device": "/dev/vdb", "layout": True, "tableType": "mbr"}]),
    "replace-fs": ("diskSetup.filesystems", [{**_FILESYSTEM, "replaceFS": "ntfs"}]),
    "a-partition": ("diskSetup.filesystems", [{**_FILESYSTEM, "partition": "1"}]),
}


def control_plane_cases():
    for version in VERSIONS:
        for start, edits in (_plain(version), _full(version), _alike(version), _external(version)):
            for name, changes in edits.items():
                yield Case(f"{version}-{name}", [start], [edited(start, changes)])
    yield from _moves()


def _surge(version, surge):
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge}}
    return {"rolloutStrategy" if version == OLD else "rollout.strategy": strategy}


def _after(version):
    return "rolloutAfter" if version == OLD else "rollout.after"


def _flags(version, **flags):
    return flags if version == OLD else [{"name": name, "value": value} for name, value in flags.items()]


def _plain(version):
    naming = "machineNamingStrategy" if version == OLD else "machineNaming"
    expiry = "rolloutBefore" if version == OLD else "rollout.before"
    edits = {
        "next-minor": {"version": "v1.34.0"},
        "skipped-minor": {"version": "v1.35.0"},
        "version-without-v": {"version": "1.33.1"},
        "even-replicas": {"replicas": 4},
        "no-replicas": {"replicas": 0},
        "replicas-left-out": {"replicas": ABSENT},
        "surge-spelled-out": _surge(version, 1),
        "surge-2": _surge(version, 2),
        "surge-2-as-text": _surge(version, "2"),
        "surge-0-with-one-machine": {**_surge(version, 0), "replicas": 1},
        "percentage-surge-with-one-machine": {**_surge(version, "100%"), "replicas": 1},
        "to-external-etcd": {f"{CLUSTER}.etcd.external": _EXTERNAL},
        "defaults-spelled-out": {
            f"{CONFIG}.format": "cloud-config",
            f"{INIT}.nodeRegistration.imagePullPolicy": "IfNotPresent",
            f"{JOIN}.nodeRegistration.imagePullPolicy": "IfNotPresent",
            f"{JOIN}.controlPlane": {},
            f"{CLUSTER}.featureGates.ControlPlaneKubeletLocalMode": True,
        },
        "default-gate-turned-off": {f"{CLUSTER}.featureGates.ControlPlaneKubeletLocalMode": False},
        "verbosity-0": {f"{CONFIG}.verbosity": 0},
        "ntp-false": {f"{CONFIG}.ntp.enabled": False},
        "no-taints-on-init": {f"{INIT}.nodeRegistration.taints": []},
        "no-taints-on-join": {f"{JOIN}.nodeRegistration.taints": []},
        "empty-map": {f"{CLUSTER}.featureGates": {}},
        "init-made-like-join": {f"{INIT}.nodeRegistration.name": "later"},
        "join-made-like-init": {f"{JOIN}.nodeRegistration.name": "first"},
        "init-removed": {INIT: ABSENT},
        "join-removed": {JOIN: ABSENT},
        "cluster-configuration-removed": {CLUSTER: ABSENT},
        "init-left-with-a-default": {f"{INIT}.nodeRegistration": {"imagePullPolicy": "IfNotPresent"}},
        "name-without-random": {f"{naming}.template": "node"},
        "ignition-without-format": {f"{CONFIG}.ignition.containerLinuxConfig.additionalConfig": "one"},
        **{
            f"ignition-with-{name}": {f"{CONFIG}.format": "ignition", f"{CONFIG}.{field}": value}
            for name, (field, value) in _BESIDE_IGNITION.items()
        },
        "file-twice": {f"{CONFIG}.files": [{"path": "/one", "content": "1"}, {"path": "/one", "content": "2"}]},
        "file-with-two-sources": {f"{CONFIG}.files": [{"path": "/one", "content": "1", "contentFrom": _SECRET}]},
        "user-with-two-passwords": {f"{CONFIG}.users": [{"name": "one", "passwd": "1", "passwdFrom": _SECRET}]},
        "renewal-before-issue": {
            f"{CLUSTER}.certificateValidityPeriodDays": 30,
            f"{expiry}.certificatesExpiryDays": 30,
        },
    }
    if version == OLD:
        edits |= {
            "empty-lists-and-maps": {
                **{key: [] for key in (f"{CONFIG}.files", f"{CONFIG}.mounts", f"{CLUSTER}.apiServer.extraEnvs")},
                **{key: {} for key in (f"{CONFIG}.ntp", f"{CLUSTER}.etcd.local", f"{JOIN}.patches")},
                f"{CLUSTER}.scheduler.extraArgs": {},
            },
            "port-0": {f"{JOIN}.controlPlane.localAPIEndpoint.bindPort": 0},
            "init-emptied": {INIT: {}},
        }
    else:
        edits["join-left-with-an-empty-map"] = {JOIN: {"controlPlane": {}}}
        edits["both-health-timeouts"] = {f"{INIT}.{_HEALTH}": 60, f"{JOIN}.{_HEALTH}": 60}
    return control_plane(version), edits


def _full_spec(version):
    """The same in both versions, with each field that they spell differently."""
    token = {"token": "abcdef.0123456789abcdef", **({"ttl": "1h"} if version == OLD else {"ttlSeconds": 3600})}
    if version == OLD:
        timeouts = {f"{CLUSTER}.apiServer.timeoutForControlPlane": "4m", f"{JOIN}.discovery.timeout": "5m"}
    else:
        timeouts = {f"{INIT}.{_HEALTH}": 240, f"{JOIN}.{_HEALTH}": 240, f"{JOIN}.timeouts.tlsBootstrapSeconds": 300}
    changes = {
        **timeouts,
        _after(version): _LONG_AGO,
        f"{CLUSTER}.apiServer.extraArgs": _flags(version, a="1", b=""),
        f"{CLUSTER}.apiServer.certSANs": ["one", "two"],
        f"{CLUSTER}.apiServer.extraEnvs.0.name": "ONE",
        f"{_ENV}.fileKeyRef": {"key": "one", "path": "one", "volumeName": "one"},
        f"{CLUSTER}.apiServer.extraVolumes": [{"name": "one", "hostPath": "/one", "mountPath": "/one"}],
        f"{CLUSTER}.dns.imageTag": "v1.11.1",
        f"{INIT}.bootstrapTokens": [token],
        f"{JOIN}.nodeRegistration.kubeletExtraArgs": _flags(version, a="1", b="2"),
        f"{JOIN}.nodeRegistration.taints": [],
        f"{CONFIG}.files": [{"path": "/one", "content": "1"}, {"path": "/two", "content": "2"}],
        f"{CONFIG}.diskSetup.partitions": [{"device": "/dev/vdb", "layout": False}],
    }
    return edited(control_plane(version), changes)


def _full(version):
    start = _full_spec(version)
    edits = {
        "rollout-after-removed": {_after(version): ABSENT},
        "rollout-after-moved-on": {_after(version): JUST_NOW},
        "flags-reordered": {f"{CLUSTER}.apiServer.extraArgs": _flags(version, b="", a="1")},
        "empty-flag-removed": {f"{CLUSTER}.apiServer.extraArgs": _flags(version, a="1")},
        "names-reordered": {f"{CLUSTER}.apiServer.certSANs": ["two", "one"]},
        "files-reordered": {f"{CONFIG}.files": start["spec"][CONFIG]["files"][::-1]},
        "append-false": {f"{CONFIG}.files.0.append": False},
        "read-only-false": {f"{CLUSTER}.apiServer.extraVolumes.0.readOnly": False},
        "optional-false": {f"{_ENV}.fileKeyRef.optional": False},
        "usual-taint-back": {f"{JOIN}.nodeRegistration.taints": ABSENT},
        "newer-dns": {f"{CLUSTER}.dns.imageTag": "v1.11.3"},
        "older-dns": {f"{CLUSTER}.dns.imageTag": "v1.10.1"},
    }
    if version == OLD:
        edits |= {
            "durations-respelled": {f"{JOIN}.discovery.timeout": "300s", f"{INIT}.bootstrapTokens.0.ttl": "60m"},
            "control-plane-timeout-removed": {f"{CLUSTER}.apiServer.timeoutForControlPlane": ABSENT},
            "discovery-timeout-removed": {f"{JOIN}.discovery": ABSENT},
        }
    return start, edits


def _alike(version):
    """As most clusters are: the first machine registers as the others do."""
    start = edited(control_plane(version), {f"{INIT}.nodeRegistration.name": "later"})
    return start, {
        "alike-init-edited": {f"{INIT}.nodeRegistration.name": "other"},
        "alike-join-edited": {f"{JOIN}.nodeRegistration.name": "other"},
        "alike-both-edited": {f"{INIT}.skipPhases": ["one"], f"{JOIN}.skipPhases": ["one"]},
        "alike-init-edited-with-a-file": {f"{INIT}.skipPhases": ["one"], f"{CONFIG}.files": [{"path": "/one"}]},
        "older-minor": {"version": "v1.32.1"},
    }


def _external(version):
    start = edited(
        control_plane(version),
        {f"{CLUSTER}.etcd.external": _EXTERNAL, f"{CLUSTER}.caCertificateValidityPeriodDays": 365},
    )
    return start, {
        "even-replicas-with-external-etcd": {"replicas": 4},
        "certificates-outlast-their-authority": {f"{CLUSTER}.certificateValidityPeriodDays": 400},
        "to-stacked-etcd": {f"{CLUSTER}.etcd": ABSENT},
        "both-kinds-of-etcd": {f"{CLUSTER}.etcd.local.dataDir": "/one"},
    }


def _moves():
    old, new = _full_spec(OLD), _full_spec(NEW)
    append_false = {f"{CONFIG}.files.0.append": False}
    # v1beta1 has no way to say these.
    only_new = edited(new, {**append_false, f"{JOIN}.timeouts.discoverySeconds": 60})
    unsorted = edited(new, {f"{CLUSTER}.apiServer.extraArgs": _flags(NEW, b="", a="1")})
    yield Case("to-v1beta2", [old], [new])
    yield Case("to-v1beta2-with-unsorted-flags", [old], [unsorted])
    yield Case("to-v1beta2-with-append-false", [edited(old, append_false)], [edited(new, append_false)])
    yield Case("to-v1beta1", [new], [old])
    yield Case("to-v1beta1-without-what-it-cannot-say", [only_new], [old])
    yield Case("to-v1beta1-from-unsorted-flags", [unsorted], [old])
