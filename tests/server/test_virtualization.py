"""Our HyperConverged resource, under the CRDs of an old and of a current HCO."""

import json
from pathlib import Path

import pytest

from nodemill.common.trees import lookup
from nodemill.values.schema import VALUES_SCHEMA, rules_at
from tests.support.samples import EVERY_KEY
from tools.upstream_crds import hyperconverged_crd

pytestmark = pytest.mark.server

# In HCO 1.9's CRD, and not in its API reference.
UNDOCUMENTED = {("kubeSecondaryDNSNameServerIP",), ("tuningPolicy",)}
# Kubernetes' and CDI's own types, which the API server checks.
FOREIGN = ("nodeAffinity", "podAffinity", "podAntiAffinity", "metadata", "spec")


def fields(schema, path=()):
    """Each with its schema. The first entry stands for a list."""
    yield path, schema
    if path not in UNDOCUMENTED and not (path and path[-1] in FOREIGN):
        for name, inner in schema.get("properties", {}).items():
            yield from fields(inner, (*path, name))
        if "items" in schema:
            yield from fields(schema["items"], (*path, 0))


def test_every_field_can_be_set_and_is_documented_with_its_default(renderer):
    schema = hyperconverged_crd("v1.9.0")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    rendered = renderer.render(base=EVERY_KEY[6]).one("HyperConverged")["spec"]
    walked = [(path, own) for path, own in fields(schema) if path not in UNDOCUMENTED]
    assert len(walked) > 100
    for path, own in walked:
        assert lookup(rendered, path) is not None, path
        if isinstance(default := own.get("default", {}), str | int):
            said = " ".join(
                rule.get("description", "") for rule in rules_at(VALUES_SCHEMA, ("virtualization", "spec", *path))
            )
            assert f"`{json.dumps(default).strip(chr(34))}`" in said, path


@pytest.mark.parametrize(
    ("tag", "field"),
    [("v1.9.0", "mediatedDevicesTypes"), ("v1.18.1", "mediatedDevicesTypes"), ("v1.18.1", "mediatedDeviceTypes")],
)
def test_the_server_accepts_it(release, renderer, tag, field):
    crd, namespace = hyperconverged_crd(tag), release.cluster.new_namespace()
    release.cluster.kubectl("delete", "--ignore-not-found", "-f", "-", stdin=[crd])
    release.cluster.install_crds([crd])
    values = {**EVERY_KEY[6], "side": "workload", "gpuJobs": {}}
    for spec in ({}, values["virtualization"]["spec"]):
        values["virtualization"] = {"enabled": True, "namespace": namespace, "mediatedTypesField": field, "spec": spec}
        Path("values.yaml").write_text(json.dumps(values))
        result = release.apply()
        rendered = renderer.render(base=values, release=release.name, args=["-n", release.namespace])
        release.cluster.assert_stored(namespace, rendered.objects)
        assert "No changes" in release.apply().out
    assert "only while no VM runs" in result.out
    assert release.run("destroy", "--yes").status == 0
    assert release.cluster.get("hyperconvergeds", namespace) == {}
