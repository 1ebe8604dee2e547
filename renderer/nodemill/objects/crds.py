"""Our CustomResourceDefinitions, as the chart holds them."""

from collections.abc import Iterable

from nodemill.common.assets import CHART, chart_data
from nodemill.common.trees import Map
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of


def crds() -> list[Map]:
    return [chart_data(f"crds/{path.name}") for path in sorted((CHART / "crds").glob("*.yaml"))]


def crd_of(kind: Kind) -> Map:
    return chart_data(f"crds/{kind.name.lower()}s.yaml")


def needed_crds(manifests: Iterable[Map]) -> list[Map]:
    """Wherever one of our kinds is used, a policy guards it."""
    rules = (item["spec"]["matchConstraints"]["resourceRules"] for item in manifests if kind_of(item) == kinds.POLICY)
    groups = {rule[0]["apiGroups"][0] for rule in rules}
    return [crd for crd in crds() if crd["spec"]["group"] in groups]
