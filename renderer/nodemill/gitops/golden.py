"""Golden files: each release's objects, a file each, so that a pull request shows a change as a small diff."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nodemill.common.diffs import diff_lines
from nodemill.common.wording import printable
from nodemill.gitops.folder import INDEX, read_or_none, sync
from nodemill.gitops.layout import folder_names
from nodemill.gitops.stored import read_objects
from nodemill.groups.model import Fleet
from nodemill.objects.file_names import file_name
from nodemill.objects.manifest import Manifest
from nodemill.objects.redaction import redact
from nodemill.objects.reference import Reference
from nodemill.objects.writer import to_texts, to_yaml
from nodemill.plan.compare import Base, Head
from nodemill.plan.model import Plan, combined
from nodemill.rendering.objects import objects
from nodemill.trace.plans import manifests_plan, traced_plan
from nodemill.values.releases import Release

_LABEL = "the golden files"


@dataclass(frozen=True)
class Difference:
    """A golden file that is not what the values render. None stands for no file."""

    path: Path
    stored: bytes | None
    rendered: bytes | None

    @property
    def state(self) -> str:
        return "missing" if self.stored is None else "left over" if self.rendered is None else "changed"

    def diff(self) -> str:
        before, after = ((text or b"").decode(errors="replace").splitlines() for text in (self.stored, self.rendered))
        return "\n".join(map(printable, diff_lines(before, after, (str(self.path), f"{self.path} (rendered)"))))


@dataclass(frozen=True)
class GoldenFolder:
    path: Path
    files: dict[str, bytes]  # what it should hold; empty for a release that is gone
    fleet: Fleet | None = None
    release: str | None = None  # its name, if another tool renders it

    def differences(self) -> list[Difference]:
        names = self.files.keys() | {path.name for path in self.path.glob("*.yaml")}
        candidates = (
            Difference(self.path / name, read_or_none(self.path / name), self.files.get(name)) for name in sorted(names)
        )
        return [candidate for candidate in candidates if candidate.stored != candidate.rendered]

    def update(self) -> list[Difference]:
        differences = self.differences()
        sync(self.path, self.files, [item.path.name for item in differences if item.rendered is None])
        if not self.files:
            (self.path / INDEX).unlink()
            with contextlib.suppress(OSError):  # someone's own files are in it
                self.path.rmdir()
        return differences


def golden_folders(
    root: Path, fleets: Sequence[Fleet], others: Mapping[Release, list[Manifest]] = {}
) -> Iterator[GoldenFolder]:
    """A folder for each release, ours and other tools', then those that we wrote for releases that are gone."""
    names = folder_names([*(fleet.release for fleet in fleets), *others])
    for release, name in zip(others, names[len(fleets) :], strict=True):
        yield GoldenFolder(root / name, _files_of(others[release]), release=release.name)
    for fleet, name in zip(fleets, names, strict=False):
        redacted = {file_name(item): redact(item) for item in objects(fleet)}
        files = dict(zip(redacted, map(str.encode, to_texts(redacted.values())), strict=True))
        yield GoldenFolder(root / name, files, fleet)
    for name in sorted({index.parent.name for index in root.glob(f"*/{INDEX}")}.difference(names)):
        yield GoldenFolder(root / name, {})


def _files_of(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    """Another tool's objects may have any name, and share it across namespaces and API groups."""
    objects = {Reference.of(item): item for item in manifests}
    uses = Counter(file_name(item).lower() for item in objects.values())
    files = {}
    for (kind, namespace, name), item in objects.items():
        is_clear = uses[file_name(item).lower()] == 1
        text = file_name(item) if is_clear else f"{name}@{namespace}.{kind.name.lower()}.{kind.group or 'core'}.yaml"
        files[re.sub(r"^\.|[^\w.@-]", lambda found: f"%{ord(found[0]):02x}", text)] = to_yaml(redact(item)).encode()
    return files


def plan_against(outdated: dict[Path, list[Difference]], folders: Sequence[GoldenFolder]) -> Plan:
    """The plan from the golden files to the values. Only files that differ are parsed."""
    stored: list[Manifest] = []
    others = [
        _plan_files(folder, outdated[folder.path]) for folder in folders if folder.release and outdated[folder.path]
    ]
    for folder in (folder for folder in folders if not folder.release):
        differing = {difference.path.name: difference for difference in outdated.get(folder.path, ())}
        stored += [item for item in (objects(folder.fleet) if folder.fleet else ()) if file_name(item) not in differing]
        for difference in differing.values():
            stored += read_objects(difference.stored or b"", str(difference.path), strictly=False)
    fleets = [folder.fleet for folder in folders if folder.fleet]
    return combined([traced_plan(Base(stored, _LABEL, is_complete=True), fleets), *others])


def _plan_files(folder: GoldenFolder, differences: list[Difference]) -> Plan:
    """Between the files as they are and as they should be, which are redacted alike."""
    stored = folder.files | {difference.path.name: difference.stored or b"" for difference in differences}
    before, after = (
        [item for name, text in files.items() for item in read_objects(text, str(folder.path / name), strictly=False)]
        for files in (stored, folder.files)
    )
    return manifests_plan(Base(before, _LABEL), Head(after, [], owner=folder.release))
