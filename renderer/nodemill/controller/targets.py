"""Turns VNodeGroups and VNodes into the engine's targets, and caches those."""

import time
from collections.abc import Callable
from dataclasses import replace

import yaml

from nodemill.applying.machines.targets import target_from
from nodemill.common.checksums import checksum
from nodemill.common.errors import BackendError
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.controller.specs import RefusedError, completed
from nodemill.controller.store import Store
from nodemill.objects import kinds
from nodemill.objects.bundles import controller_name
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.rollout.machine import Owner
from nodemill.rollout.node_marks import DRIVER_LABEL
from nodemill.rollout.target import DEFAULT_DRAIN_SECONDS, Target

_FRESH_SECONDS = 60  # how long a Secret's value is used before it is read again
_RETRY_SECONDS = 5


class Targets:
    def __init__(self, store: Store, owner: Owner, settings: Map) -> None:
        self._store, self._settings = store, settings
        own = (lookup(settings, ("join", "kubeconfigSecret")), lookup(settings, ("controller", "credentialsSecret")))
        self._own_secrets = {controller_name(owner.release), *own}
        self._known: dict[str, tuple[object, float, Target | BackendError]] = {}

    def of_group(self, group: Manifest) -> Target:
        name, spec = group["metadata"]["name"], group["spec"]

        def build(cloud_init: Map) -> Target:
            target = target_from(name, spec, cloud_init, self._read_secret)
            desired = [replace(item, spec=completed(item.spec, self._settings)) for item in target.desired]
            if [item.slot for item in desired] != list(range(len(desired))):
                raise RefusedError("its members have to be the slots from 0 up, in order")
            return replace(target, desired=tuple(desired))

        return self._remembered(name, group, spec["template"], build)

    def of_lone_vnode(self, name: str, vnode: Manifest) -> Target:
        """A hand-written VNode as a group of one. Its checksum omits defaults, so that new ones replace nothing."""
        given = vnode.get("spec", {})
        digest = checksum([vnode["metadata"]["uid"], given], "sha256")

        def build(cloud_init: Map) -> Target:
            spec = completed(self.with_defaults(vnode), self._settings)
            member = {"slot": 0, "name": vnode["metadata"]["name"]}
            if "staticIP" in spec and not lookup(spec, ("devices", "interfaces", 0, "macAddress")):
                # Each of its machines gets the same MAC, or the old DHCP lease would block the address.
                seed = bytes.fromhex(checksum([self._store.namespace, name], "sha256"))
                member["macAddress"] = f"02:{seed[:5].hex(':')}"
            group = {"template": spec, "members": [member], "rollout": {}}
            target = target_from(name, group, cloud_init, self._read_secret)
            desired = replace(target.desired[0], checksum=digest)
            return replace(target, desired=(desired,), drain_seconds=DEFAULT_DRAIN_SECONDS)

        return self._remembered(name, vnode, given, build)

    def with_defaults(self, vnode: Manifest) -> Map:
        """A VNode stays with the driver that first ran it."""
        defaults = self._settings["controller"]
        driver = annotations_of(vnode).get(DRIVER_LABEL) or defaults.get("defaultDriver")
        image = compact({"name": defaults.get("defaultImage")})
        return {**compact({"driver": driver, "image": image}), **vnode.get("spec", {})}

    def forget(self, name: str) -> None:
        self._known.pop(name, None)

    def _remembered(self, name: str, source: Manifest, spec: Map, build: Callable[[Map], Target]) -> Target:
        wanted = lookup(spec, ("cloudInit", "configMap"))
        config_map = self._store.get(kinds.CONFIG_MAP, wanted) if wanted else None
        if wanted and config_map is None:
            raise BackendError(f"the ConfigMap {wanted} does not exist")
        version = (
            source["metadata"]["uid"],
            source["metadata"]["generation"],
            lookup(config_map, ("metadata", "resourceVersion")),
        )
        known_version, expiry, outcome = self._known.get(name, (None, 0, Target(name)))
        if known_version != version or time.monotonic() > expiry:
            try:
                outcome, life = build(lookup(config_map, ("data",)) or {}), _FRESH_SECONDS
            except BackendError as error:
                outcome, life = error, _RETRY_SECONDS
            except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
                outcome, life = RefusedError("its spec or its cloud-init data is malformed"), _FRESH_SECONDS
            self._known[name] = version, time.monotonic() + life, outcome
        if isinstance(outcome, BackendError):
            raise outcome.with_traceback(None)
        return outcome

    def _read_secret(self, name: str, key: str) -> str:
        if name in self._own_secrets:
            raise RefusedError(f"the Secret {name} is the controller's own, and no machine may have it")
        secret = self._store.client.api(kinds.SECRET, self._store.namespace).get(name)
        if (encoded := lookup(secret, ("data", key))) is None:
            raise BackendError(f"there is no Secret {name} with the key {key}")
        return str(encoded)
