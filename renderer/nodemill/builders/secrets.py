"""The release's own Secrets. They are kept: without its credentials, a machine cannot even be deleted."""

from base64 import b64encode
from collections.abc import Iterator

from nodemill.builders.kubeadm.resolve import GENERATED
from nodemill.builders.metadata import metadata
from nodemill.builders.openstack.resolve import CLOUD_NAME
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.model import Site
from nodemill.objects.metadata import KEPT


def secrets(site: Site) -> Iterator[Map]:
    if site.cloud:
        # JSON is YAML, and both engines write it to the byte.
        clouds = canonical_json({"clouds": {CLOUD_NAME: site.cloud}}) + "\n"
        files = compact({"clouds.yaml": clouds, "cacert": site.settings.get("cloudCACert")})
        yield _secret(site, site.credentials_secret, "cloud-credentials", files)
    if site.registry_logins:
        auth = GENERATED["auth"]
        entries = [
            auth["entry"] % tuple(map(_toml_string, (registry, login["username"], login["password"])))
            for registry, login in sorted(site.registry_logins.items())
        ]
        yield _secret(site, site.registry_secret, "containerd-auth", {auth["key"]: auth["header"] + "".join(entries)})


def _toml_string(text: str) -> str:
    return canonical_json(text).replace("\x7f", r"\u007f")


def _secret(site: Site, name: str, component: str, files: dict[str, str]) -> Map:
    labels = {f"{site.prefix}/cluster": site.cluster, f"{site.prefix}/component": component}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": metadata(site, name, labels, KEPT),
        "type": "Opaque",
        "data": {key: b64encode(text.encode()).decode() for key, text in files.items()},
    }
