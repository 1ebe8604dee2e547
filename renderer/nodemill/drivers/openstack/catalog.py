"""Finds what a machine's spec names in the cloud. Each thing is looked up once, however many machines name it."""

from functools import cached_property
from ipaddress import ip_address, ip_network
from urllib.parse import quote

from nodemill.common.checksums import canonical_json
from nodemill.common.errors import BackendError
from nodemill.common.trees import Map, lookup
from nodemill.drivers.openstack.cloud import Cloud

_QUERY_NAMES = {
    "gatewayIP": "gateway_ip",
    "ipVersion": "ip_version",
    "ipv6AddressMode": "ipv6_address_mode",
    "ipv6RAMode": "ipv6_ra_mode",
    "notTags": "not-tags",
    "notTagsAny": "not-tags-any",
    "projectID": "project_id",
    "tagsAny": "tags-any",
}


class UnusableSpecError(BackendError):
    """The spec asks for what this cloud cannot give, such as an image that it has none or several of."""


class Catalog:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._listings: dict[str, list[Map]] = {}
        self._images: dict[str, list[Map]] = {}  # by ID

    def image(self, given: Map) -> Map:
        if "id" not in given:
            return _the_match("active image", given, self._list("image", "/images", status="active", **given))
        # A listing leaves out hidden and community images.
        if given["id"] not in self._images:
            image = self._cloud.find("image", "GET", f"/images/{quote(given['id'], safe='')}")
            self._images[given["id"]] = [image] if image and image["status"] == "active" else []
        return _the_one("active image", given, self._images[given["id"]])

    def flavor(self, server: Map) -> Map:
        wanted = {"id": server["flavorID"]} if "flavorID" in server else {"name": server["flavor"]}
        return _the_match("flavor", wanted, self._list("compute", "/flavors/detail"))

    def server_group(self, given: Map) -> Map:
        return _the_match("server group", given.get("filter", given), self._list("compute", "/os-server-groups"))

    def check_names(self, server: Map) -> None:
        key = server.get("sshKeyName")
        if key and all(item["keypair"]["name"] != key for item in self._list("compute", "/os-keypairs")):
            raise UnusableSpecError(f"there is no key pair {key}")
        if zone := server.get("availabilityZone"):
            zones = self._cloud.request("compute", "GET", "/os-availability-zone")["availabilityZoneInfo"]
            if all(item["zoneName"] != zone for item in zones):
                raise UnusableSpecError(f"there is no availability zone {zone}")
        data_volumes = (device["storage"].get("volume") for device in server.get("additionalBlockDevices", ()))
        for name in filter(None, (lookup(volume, ("type",)) for volume in (server.get("rootVolume"), *data_volumes))):
            self.volume_type(name)

    def volume_type(self, name_or_id: str) -> Map:
        for item in self._volume_types:
            if name_or_id in (item["name"], item["id"]):
                return item
        raise UnusableSpecError(f"there is no volume type {name_or_id}")

    def network(self, port: Map) -> Map:
        """The port's own, or that of its subnet, or else the project's only one."""
        if "network" in port:
            return self.selected("networks", port["network"])
        if subnet := lookup(port, ("fixedIPs", 0, "subnet")):
            return self.selected("networks", {"id": self.selected("subnets", subnet)["network_id"]})
        internal = [item for item in self._list("network", "/networks") if not item.get("router:external")]
        if len(internal) != 1:
            raise UnusableSpecError(f"the project has {len(internal)} networks; name one in machineNetworking.ports")
        return internal[0]

    def selected(self, kind: str, selector: Map, **within: str) -> Map:
        given = selector.get("filter", selector)
        query = {
            _QUERY_NAMES.get(name, name): ",".join(value) if isinstance(value, list) else value
            for name, value in given.items()
        }
        return _the_one(kind[:-1].replace("-", " "), given, self._list("network", f"/{kind}", **query, **within))

    def subnet_holding(self, network: Map, address: str) -> Map:
        subnets = self._list("network", "/subnets", network_id=network["id"])
        for subnet in subnets:
            if ip_address(address) in (cidr := ip_network(subnet["cidr"])):
                if address == subnet["gateway_ip"] or ip_address(address) in (cidr[0], cidr[-1]):
                    raise UnusableSpecError(f"{address} is the gateway or an end of the subnet {subnet['cidr']}")
                return subnet
        cidrs = ", ".join(subnet["cidr"] for subnet in subnets)
        raise UnusableSpecError(f"{address} is outside the network {network['name']} ({cidrs})")

    @cached_property
    def _volume_types(self) -> list[Map]:
        return list(self._cloud.request("block_storage", "GET", "/types")["volume_types"])

    def _list(self, service: str, path: str, **query: object) -> list[Map]:
        key = canonical_json([service, path, query])
        if key not in self._listings:
            self._listings[key] = list(self._cloud.each(service, path, **query))
        return self._listings[key]


def _the_match(what: str, wanted: Map, listing: list[Map]) -> Map:
    return _the_one(what, wanted, [item for item in listing if wanted.items() <= item.items()])


def _the_one(what: str, wanted: Map, matches: list[Map]) -> Map:
    if len(matches) != 1:
        described = ", ".join(f"{name} {value}" for name, value in wanted.items())
        raise UnusableSpecError(f"there is {'more than one' if matches else 'no'} {what} with {described}")
    return matches[0]
