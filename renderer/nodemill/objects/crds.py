"""Our CustomResourceDefinitions, as the chart holds them."""

from collections.abc import Iterable
from typing import cast

from nodemill.common.assets import CHART, chart_data
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest


def crds() -> list[Manifest]:
    return [_read(path.name) for path in sorted((CHART / "crds").glob("*.yaml"))]


def crd_of(kind: Kind) -> Manifest:
    return _read(f"{kind.name.lower()}s.yaml")


def _read(file: str) -> Manifest:
    return cast(Manifest, chart_data(f"crds/{file}"))


def needed_crds(manifests: Iterable[Manifest]) -> list[Manifest]:
    """The CRDs that the objects need. Each kind in use has an admission policy, so those tell."""
    rules = (item["spec"]["matchConstraints"]["resourceRules"] for item in manifests if kind_of(item) == kinds.POLICY)
    groups = {rule[0]["apiGroups"][0] for rule in rules}
    return [crd for crd in crds() if crd["spec"]["group"] in groups]
