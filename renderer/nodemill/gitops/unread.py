"""Files that speak of machines, and that no release reads. A plan must not pass over a change to one in silence."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath

from nodemill.gitops.files import Files, WorkTree
from nodemill.gitops.folder import INDEX
from nodemill.gitops.git import Revision
from nodemill.gitops.stored import is_manifest_file
from nodemill.values.releases import PROJECT_FILE

# Any chart may have any keys, so these are the ones that charts for clusters tend to have.
_VALUES_KEY = re.compile(
    rb"(?im)(?:^|[{,])\W*(?:node_?(?:group|pool)s?|worker_?(?:group|pool)s|control_?plane|kubernetes_?version"
    rb"|machine_?(?:count|deployments|flavor|image|pools|type)|instance_?type)\W?:"
)
_OBJECT = re.compile(rb"apiVersion\W+[\w.]*cluster\.x-k8s\.io/|kind\W+(?:HelmRelease|Application(?:Set)?)\b")


def has_machine_keys(content: bytes) -> bool:
    return bool(_VALUES_KEY.search(content))


def unread_changes(revision: Revision, project: str, read: Collection[str]) -> Iterator[str]:
    """Below the project's folder. `read` has the files that the releases of either side have asked for."""
    folder, sides = os.path.dirname(project) or ".", (revision, WorkTree())
    known = {os.path.abspath(path) for path in (*read, project)}
    suspects = [path for path in revision.touched_files(folder) if os.path.abspath(path) not in known]
    known = {os.path.realpath(path) for path in known} if suspects else known
    for path in suspects:
        if is_manifest_file(path, folder) and os.path.realpath(path) not in known:
            versions = {side.read(path) or b"" for side in sides}
            matters = len(versions) > 1 and any(has_machine_keys(text) or _OBJECT.search(text) for text in versions)
            if matters and not any(_is_accounted_for(side, path, folder) for side in sides):
                yield path


def _is_accounted_for(side: Files, path: str, folder: str) -> bool:
    """Whether nodemill has rendered it, or another project has it."""
    inner = PurePath(os.path.relpath(path, folder)).parents[:-1]
    return any({INDEX, PROJECT_FILE}.intersection(side.names(os.path.join(folder, parent))) for parent in inner)
