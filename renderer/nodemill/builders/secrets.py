"""The release's own Secrets. They are kept: without its credentials, a machine cannot even be deleted."""

from base64 import b64encode
from collections.abc import Iterator

from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.builders.metadata import metadata
from nodemill.builders.openstack.resolve import CLOUD_NAME
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact
from nodemill.groups.model import ReleaseSettings
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import KEPT, MOVED


def secrets(release: ReleaseSettings) -> Iterator[Manifest]:
    if release.cloud:
        # JSON is YAML, and both engines write it to the byte.
        clouds = canonical_json({"clouds": {CLOUD_NAME: release.cloud}}) + "\n"
        files = compact({"clouds.yaml": clouds, "cacert": release.settings.get("cloudCACert")})
        yield _secret(release, release.credentials_secret, "cloud-credentials", files)
    if release.registry_logins:
        auth = GENERATED["auth"]
        hub = next(filter(None, map(release.registry_logins.get, auth["hubNames"])), None)
        logins = ({auth["hubHost"]: hub} if hub else {}) | release.registry_logins
        entries = [
            auth["entry"] % tuple(map(_toml_string, (registry, login["username"], login["password"])))
            for registry, login in sorted(logins.items())
        ]
        yield _secret(
            release, release.registry_secret, "containerd-auth", {auth["key"]: auth["header"] + "".join(entries)}
        )


def _toml_string(text: str) -> str:
    return canonical_json(text).replace("\x7f", r"\u007f")


def _secret(release: ReleaseSettings, name: str, component: str, files: dict[str, str]) -> Manifest:
    labels = {f"{release.prefix}/cluster": release.cluster, f"{release.prefix}/component": component}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": metadata(release, name, labels | MOVED, KEPT),
        "type": "Opaque",
        "data": {key: b64encode(text.encode()).decode() for key, text in files.items()},
    }
