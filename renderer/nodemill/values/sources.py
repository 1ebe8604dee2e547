"""Where a release that nodemill does not render itself comes from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from nodemill.common.checksums import fingerprint

_EXACT_VERSION = r"v?\d+\.\d+\.\d+([-+_][\w.+-]+)?|sha256:[0-9a-f]{64}"


class RemoteChart(NamedTuple):
    repository: str  # a URL, also one with oci://
    name: str
    version: str  # or a range of versions, or a digest
    plain_http: bool = False

    @property
    def is_pinned(self) -> bool:
        return bool(re.fullmatch(_EXACT_VERSION, self.version))

    @property
    def cache(self) -> Path:
        """The folder that keeps it, if it is pinned."""
        root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return root / "nodemill/charts" / fingerprint(repr((self.repository.rstrip("/"), *self[1:3])).encode())


Chart = RemoteChart | str  # or a folder


class Source(NamedTuple):
    """A chart, or else kustomizations and manifests."""

    chart: Chart | None = None
    kustomize: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # files that a kustomization lists, and that count as empty while they are missing
