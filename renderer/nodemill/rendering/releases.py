"""Several releases together: resolves each, and refuses a name or an address that two of them would own."""

from collections.abc import Iterator, Sequence

from nodemill.common.codes import Finding
from nodemill.common.errors import InputError, Problem
from nodemill.groups.addresses import overlaps
from nodemill.groups.findings import message
from nodemill.groups.model import AddressRange, Fleet
from nodemill.rendering.fleet import resolve
from nodemill.values.files import ReadFile, read_file
from nodemill.values.releases import Release


def resolve_all(releases: Sequence[Release], read: ReadFile = read_file) -> list[Fleet]:
    fleets = []
    problems: list[Problem] = []
    for release in releases:
        try:
            fleets.append(resolve(release.load(read), release.name, release.namespace))
        except InputError as error:
            problems += [item._replace(source=located(item.source, release.name)) for item in error.problems]
    problems += _clashes(fleets)
    if problems:
        raise InputError(problems)
    return fleets


def warnings_of(fleet: Fleet) -> list[Finding]:
    return [warning.at(located(warning.source, fleet.release.name)) for warning in fleet.warnings]


def located(source: str, release: str) -> str:
    """Adds the release's name to a source that is no file and line."""
    return source if source and not source.startswith("--") else f"release {release}, {source}".removesuffix(", ")


def _clashes(fleets: Sequence[Fleet]) -> Iterator[Problem]:
    for namespace in dict.fromkeys(fleet.release.namespace for fleet in fleets):
        neighbours = [fleet for fleet in fleets if fleet.release.namespace == namespace]
        yield from _shared_names(neighbours)
        yield from _shared_addresses(neighbours)


def _shared_names(fleets: list[Fleet]) -> Iterator[Problem]:
    # Every other object is named after its group or its release, so only groups can clash.
    owners: dict[str, Fleet] = {}
    for fleet in fleets:
        for group in fleet.groups:
            if (owner := owners.setdefault(group.object_name, fleet)) is not fleet:
                both = f"the releases {owner.release.name} and {fleet.release.name} would both own the name"
                yield fleet.values.problem(group.path, f"{both} {group.object_name}; rename one group")


def _shared_addresses(fleets: list[Fleet]) -> Iterator[Problem]:
    owners: dict[AddressRange, Fleet] = {}
    reserved: set[tuple[int, int]] = set()
    for fleet in fleets:
        # Releases often share their reservations through a base file, and those do not clash.
        ranges = [entry for entry in fleet.release.reserved if (entry.ip_version, entry.first) not in reserved]
        reserved.update((entry.ip_version, entry.first) for entry in ranges)
        ranges += [entry for group in fleet.groups for entry in group.addresses]
        owners |= {
            entry._replace(holder=f"{entry.holder} in the release {fleet.release.name}"): fleet for entry in ranges
        }
    for earlier, later in overlaps(owners):
        yield owners[later].values.problem(later.path, message("overlap", later.holder, earlier.holder))
