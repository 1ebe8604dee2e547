"""A Flux HelmRelease as a run of Helm, by helm-controller's rules."""

import hashlib
import re
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nodemill.common.text import as_text
from nodemill.common.trees import Map, format_key, lookup
from nodemill.gitops.external.charts import chart_files
from nodemill.gitops.external.helm import HelmRun, values_file
from nodemill.gitops.external.side import Side, beside
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference
from nodemill.values.files import ValuesFile, parse_file
from nodemill.values.flags import Assignment, parse_flag
from nodemill.values.layers import overlay
from nodemill.values.sources import Chart, RemoteChart

HELM_RELEASE = ("helm.toolkit.fluxcd.io", "HelmRelease")
KUSTOMIZATION = ("kustomize.toolkit.fluxcd.io", "Kustomization")

_LONGEST_NAME = 53
_TARGET_FIELDS = ("storageNamespace", "kubeConfig")
_VARIABLES = (("data",), ("stringData",), ("spec", "postBuild", "substitute"))
_STAND_INS = ("SealedSecret", "ExternalSecret")  # each becomes a Secret of its own name


def helm_run(side: Side, release: Manifest, objects: Mapping[Reference, Manifest]) -> HelmRun:
    spec, (_, namespace, name) = release["spec"], Reference.of(release)
    reader = _Reader(side, {(item.kind.name, *item[1:]): found for item, found in objects.items()})
    chart, own_values = reader.chart(spec, namespace)
    values = values_file(reader.values(spec, namespace))
    if renderers := spec.get("postRenderers"):
        reader.cannot_see("its postRenderers are not applied", renderers)
    if variables := re.findall(r"(?<!\$)\$\{(\w+)", values.decode()):
        given = [lookup(item, (*path, name)) for item in objects.values() for path in _VARIABLES for name in variables]
        why = "Flux may substitute variables in its values, and the plan does not"
        reader.cannot_see(why, [value for value in given if value is not None])
    files = dict(chart_files(side, chart)) if chart else {}
    if isinstance(chart, str):  # in git, these paths start at the repository's root
        paths = (beside(side.root, name.lstrip("/")) for name in own_values)
        own_values = [files.setdefault(path, side.read(path) or b"") for path in paths]
    target = spec.get("targetNamespace")
    return HelmRun(
        name=_shortened(spec.get("releaseName") or (f"{target}-{name}" if target else name)),
        namespace=target or namespace,
        chart=chart,
        files=files,
        values=(*own_values, values),
        gaps=tuple(reader.gaps),
        opaque=tuple(reader.opaque),
        target=(
            namespace,
            name,
            *map(spec.get, _TARGET_FIELDS),
            chart.name if isinstance(chart, RemoteChart) else None,
        ),
        is_suspended=bool(spec.get("suspend")),
        lacking=tuple(reader.lacking),
    )


@dataclass
class _Reader:
    side: Side
    objects: Mapping[tuple[str, str, str], Manifest]  # by kind, namespace and name
    gaps: list[str] = field(default_factory=list)
    opaque: list[Any] = field(default_factory=list)
    lacking: list[tuple[str, str]] = field(default_factory=list)

    def cannot_see(self, why: str, evidence: object) -> None:
        self.gaps.append(why)
        self.opaque.append(evidence)

    def chart(self, release: Map, namespace: str) -> tuple[Chart | None, list[Any]]:
        """And the paths of its files of values."""
        link, wanted = release.get("chartRef") or {}, lookup(release, ("chart", "spec")) or {}
        if link.get("kind") == "HelmChart" and (found := self._source(link, namespace)):
            wanted, namespace = found, link.get("namespace", namespace)
        link = wanted.get("sourceRef") or link
        source = self._source(link, namespace)
        return self._chart_in(link, source, wanted), wanted.get("valuesFiles") or []

    def _chart_in(self, link: Map, source: Map, wanted: Map) -> Chart | None:
        is_plain = bool(source.get("insecure"))
        if link["kind"] == "HelmRepository" and source:
            return RemoteChart(source["url"], wanted["chart"], as_text(wanted.get("version")) or "*", is_plain)
        if link["kind"] == "OCIRepository" and source:
            pin, (registry, _, name) = source.get("ref") or {}, source["url"].rpartition("/")
            version = pin.get("digest") or pin.get("semver") or pin.get("tag") or "latest"
            return RemoteChart(registry, name, as_text(version), is_plain)
        self.opaque += [link, source.get("url"), source.get("ref")]
        folder = beside(self.side.root, wanted.get("chart", "").lstrip("/"))
        if link["kind"] == "GitRepository" and self.side.read(beside(folder, "Chart.yaml")):
            return folder
        why = (
            "is not this repository" if source else "is not among the release's objects; list its file under manifests"
        )
        self.lacking += () if source else [(link["kind"], link["name"])]
        self.cannot_see(f"the chart's source, the {link['kind']} {link['name']}, {why}", wanted)
        return None

    def _source(self, link: Map, namespace: str) -> Map:
        found = self.objects.get((link["kind"], link.get("namespace", namespace), link["name"]))
        return lookup(found, ("spec",)) or {}

    def values(self, release: Map, namespace: str) -> Map:
        """Each reference in turn, then the inline values, and last the references that set one path."""
        layers = [layer for link in release.get("valuesFrom") or () for layer in self._layers(link, namespace)]
        layers.append(release.get("values") or {})
        documented = _merged(sorted(layers, key=lambda layer: isinstance(layer, Assignment)))
        # Flux's code takes a targetPath in its turn, so a later layer may win after all.
        in_turn = _merged(layers)
        for path in (layer.path for layer in layers if isinstance(layer, Assignment)):
            if (ours := lookup(documented, path)) != (rival := lookup(in_turn, path)):
                why = f"both a targetPath and later values set {format_key(path)}, and Flux may take either"
                self.cannot_see(why, [ours, rival])
        return documented

    def _layers(self, link: Map, namespace: str) -> Sequence[Map | Assignment]:
        if (text := self._text(link, namespace)) is None:
            return []
        if path := link.get("targetPath"):
            return _assignments(path, text, link.get("literal", False))
        file = parse_file(ValuesFile(f"{link['kind']} {link['name']}"), text.encode())
        return [layer.data for layer in file.layers[:1]]

    def _text(self, link: Map, namespace: str) -> str | None:
        kind, name = link["kind"], link["name"]
        holder = self.objects.get((kind, namespace, name))
        text = lookup(holder, ("data", link.get("valuesKey") or "values.yaml"))
        if text is not None and "sops" not in (holder or ()):
            return b64decode(text).decode() if kind == "Secret" else as_text(text)
        stand_ins = [self.objects.get((other, namespace, name)) for other in _STAND_INS if kind == "Secret"]
        why = "is encrypted" if text else "lacks that key" if holder else "is not among the release's objects"
        self.lacking += () if holder or any(stand_ins) else [(kind, name)]
        self.cannot_see(f"its values from the {kind} {name} are left out, as that {why}", [link, text, stand_ins])
        return None


def _merged(layers: Sequence[Map | Assignment]) -> Map:
    merged: Map = {}
    for layer in layers:
        merged = layer.apply(merged) if isinstance(layer, Assignment) else overlay(merged, layer)
    return merged


def _assignments(path: str, text: str, is_literal: bool) -> list[Assignment]:
    if is_literal:
        return [item._replace(value=text) for item in parse_flag("--set-string", f"{path}=_", str)]
    is_quoted = text[:1] in ("'", '"') and text.endswith(text[0])
    return parse_flag(*(("--set-string", f"{path}={text[1:-1]}") if is_quoted else ("--set", f"{path}={text}")), str)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
