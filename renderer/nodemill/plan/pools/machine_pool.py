"""Cluster API's MachinePool. Its provider decides what replaces an instance, and we know those of AWS and Azure."""

from collections.abc import Mapping

from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind
from nodemill.objects.metadata import annotations_of
from nodemill.objects.reference import references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Difference, dotted
from nodemill.plan.model import Effect
from nodemill.plan.pools.pool import Pool

_MANAGED_BY = "cluster.x-k8s.io/replicas-managed-by"


def _rules(effect: Effect, fields: str, under: str = "infrastructure.") -> dict[str, Effect]:
    return {under + field: effect for field in fields.split()}


_LAUNCH_TEMPLATE = {
    **_rules(
        Effect.ROLLOUT,
        "ami imageLookupFormat imageLookupOrg imageLookupBaseOS instanceType iamInstanceProfile sshKeyName "
        "instanceMetadataOptions spotMarketOptions capacityReservationId privateDnsName additionalSecurityGroups",
        under="infrastructure.awsLaunchTemplate.",
    ),
    **_rules(Effect.NEW_MACHINES_ONLY, "rootVolume nonRootVolumes marketType", "infrastructure.awsLaunchTemplate."),
}
# By provider, the effect of each field and of all below it. That of any other field is unknown.
_EFFECTS: dict[Kind, dict[str, Effect]] = {
    kinds.AWS_MACHINE_POOL: {
        **_LAUNCH_TEMPLATE,
        **_rules(Effect.ROLLOUT, "version bootstrapTemplate infrastructure.additionalTags", under=""),
        **_rules(Effect.NEW_MACHINES_ONLY, "bootstrap failureDomains", under=""),
        **_rules(Effect.NEW_MACHINES_ONLY, "mixedInstancesPolicy subnets availabilityZones"),
        **_rules(Effect.IN_PLACE, "minSize maxSize capacityRebalance"),
        **_rules(Effect.IN_PLACE, "lifecycleHooks suspendProcesses refreshPreferences"),
    },
    kinds.AWS_MANAGED_MACHINE_POOL: {
        **_LAUNCH_TEMPLATE,
        **_rules(Effect.ROLLOUT, "version infrastructure.amiVersion", under=""),
        **_rules(Effect.IN_PLACE, "labels taints scaling updateConfig nodeRepairConfig"),
    },
    kinds.AZURE_MACHINE_POOL: {
        **_rules(Effect.ROLLOUT, "version infrastructure.template.image", under=""),
        **_rules(Effect.NEW_MACHINES_ONLY, "bootstrap bootstrapTemplate", under=""),
        **_rules(Effect.NEW_MACHINES_ONLY, "osDisk dataDisks sshPublicKey vmExtensions", "infrastructure.template."),
        **_rules(Effect.IN_PLACE, "additionalTags strategy"),
    },
    kinds.AZURE_MANAGED_MACHINE_POOL: {
        **_rules(Effect.ROLLOUT, "version", under=""),
        **_rules(Effect.IN_PLACE, "nodeLabels taints additionalTags mode scaling scaleDownMode spotMaxPrice"),
    },
}
# With one of these the version no longer chooses the image.
_PINNED_IMAGES = {
    kinds.AWS_MACHINE_POOL: ("awsLaunchTemplate", "ami", "id"),
    kinds.AZURE_MACHINE_POOL: ("template", "image"),
}


class MachinePool(Pool):
    kind = kinds.MACHINE_POOL

    @property
    def triggers(self) -> Mapping[str, object]:
        """It refers to objects that are edited in place, and not to templates."""
        return {
            **references_in(self.root),
            "version": self.version,
            "failureDomains": self.root["spec"].get("failureDomains"),
            "infrastructure": self._infrastructure,
            "bootstrap": lookup(self.linked("bootstrapTemplate"), ("spec",)),
        }

    def effect_of(self, difference: Difference) -> Effect:
        rules, path = _EFFECTS.get(self._provider, {}), difference.path
        effects = (rules.get(dotted(path[:length])) for length in range(len(path), 0, -1))
        effect = next(filter(None, effects), Effect.UNKNOWN)
        if effect != Effect.ROLLOUT:
            return effect
        if not self.linked("machineTemplate"):
            return Effect.UNKNOWN
        image = _PINNED_IMAGES.get(self._provider)
        keeps_image = path == ("version",) and image and lookup(self._infrastructure, image)
        return Effect.NEW_MACHINES_ONLY if keeps_image or self._never_refreshes else effect

    @property
    def strategy(self) -> Strategy:
        spec = self._infrastructure
        if self._provider == kinds.AWS_MACHINE_POOL:
            healthy = {"minHealthyPercentage": 90, "maxHealthyPercentage": 100} | (spec.get("refreshPreferences") or {})
            return Strategy(f"{100 - healthy['minHealthyPercentage']}%", f"{healthy['maxHealthyPercentage'] - 100}%")
        if self._provider == kinds.AWS_MANAGED_MACHINE_POOL:
            update = spec.get("updateConfig") or {}
            share = update.get("maxUnavailablePercentage")
            return Strategy(f"{share}%" if share else update.get("maxUnavailable", 1), 0)
        given = lookup(spec, ("strategy", "rollingUpdate")) or {}
        return Strategy(given.get("maxUnavailable", 0), given.get("maxSurge", 1))

    @property
    def is_autoscaled(self) -> bool:
        return super().is_autoscaled or self._is_sized_by_its_provider

    @property
    def count(self) -> int:
        largest = self._infrastructure.get("maxSize") or lookup(self._infrastructure, ("scaling", "maxSize"))
        return int(largest) if largest and self._is_sized_by_its_provider and self.running is None else super().count

    @property
    def _provider(self) -> Kind:
        return references_in(self.root)["machineTemplate"].kind

    @property
    def _infrastructure(self) -> Map:
        return lookup(self.linked("machineTemplate"), ("spec",)) or {}

    @property
    def _is_sized_by_its_provider(self) -> bool:
        return annotations_of(self.root).get(_MANAGED_BY, "false") != "false"

    @property
    def _never_refreshes(self) -> bool:
        if self._provider == kinds.AZURE_MACHINE_POOL:
            return self._is_sized_by_its_provider
        return bool(lookup(self._infrastructure, ("refreshPreferences", "disable")))
