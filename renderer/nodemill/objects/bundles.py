"""The chart's files of whole objects, which lack only the release's names."""

import yaml

from nodemill.common.assets import CHART
from nodemill.common.trees import Map
from nodemill.objects.manifest import Manifest


def controller_name(release: str) -> str:
    """The prefix and the dashes make it a valid name for a Service."""
    return f"nodemill-{release.replace('.', '-')}"


def bundle(file: str, namespace: str, release: str) -> Map:
    """The file with the names filled in. They are validated, so they are safe in YAML text."""
    text = (CHART / "files" / file).read_text()
    for marker, name in (("%NAME%", controller_name(release)), ("%NAMESPACE%", namespace), ("%RELEASE%", release)):
        text = text.replace(marker, name)
    parsed: Map = yaml.load(text, yaml.CSafeLoader)
    return parsed


def kwok_stages(namespace: str, release: str) -> list[Manifest]:
    return list(bundle("kwok.yaml", namespace, release)["stages"])
