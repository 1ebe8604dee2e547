"""The objects of Flux and Argo CD for the chart in `tests/data/cluster-chart`."""


def manifest(api_version, kind, name, namespace="clusters", **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}


def source(kind, **spec):
    return manifest("source.toolkit.fluxcd.io/v1", kind, "charts", spec=spec)


def helm_release(version="1.0.0", name="prod", **spec):
    wanted = {"chart": "cluster", "version": version, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    chart = {} if "chartRef" in spec else {"chart": {"spec": wanted}}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec=chart | spec)


def application(**spec):
    spec = {"destination": {"namespace": "clusters"}, **spec}
    return manifest("argoproj.io/v1alpha1", "Application", "prod", "argocd", spec=spec)


def flux_kustomization(path, **spec):
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", spec={"path": path, **spec})
