"""HelmReleases and Applications, through the real kustomize and Helm."""

import json
import shutil

import pytest

from nodemill.objects.writer import to_stream
from tests.support.charts import CLUSTER_CHART
from tests.support.gitops import application, flux_kustomization, helm_release, manifest, source
from tests.support.repository import effects, origins

pytestmark = pytest.mark.usefixtures("users_tools")

CONTROL_PLANE, WEB = {"prod-control-plane": ("rollout", 3)}, {"prod-web": ("rollout", 2)}
UNKNOWN = {"prod-control-plane": ("unknown", 3), "prod-web": ("unknown", 2)}


@pytest.fixture
def change(repository, charts):
    """The plan between two sets of files. A list stands for the objects in `prod/release.yaml`."""

    def plan(before, after, entry=None):
        before, after = (
            {"prod/release.yaml": to_stream(side)} if isinstance(side, list) else side for side in (before, after)
        )
        releases = [{"name": "flux", **(entry or {"kustomize": "prod"})}]
        common = {
            "nodemill.yaml": {"releases": releases},
            "prod/source.yaml": source("HelmRepository", url=charts.repository),
        }
        repository.commit(common | before)
        repository.write(after)
        return repository.plan("--all")

    return plan


def config_map(name, **data):
    return manifest("v1", "ConfigMap", name, data=data)


@pytest.mark.parametrize("entry", [{"kustomize": "prod"}, {"manifests": "prod"}])
def test_a_new_chart_version_replaces_the_control_plane(change, entry):
    plan = change([helm_release("1.0.0")], [helm_release("1.1.0")], entry)
    assert (effects(plan), plan["partial"], plan["groups"][0]["namespace"]) == (CONTROL_PLANE, False, "clusters")
    ((chart, line),) = origins(plan, "prod-control-plane")
    assert (chart, line.partition(":")[0]) == ("cluster 1.0.0 to 1.1.0", "prod/release.yaml")


@pytest.mark.parametrize("kind", ["OCIRepository", "HelmChart"])
def test_the_chart_of_a_source_object(change, charts, kind):
    def objects(version):
        specs = {
            "OCIRepository": {"url": f"{charts.registry}/cluster", "insecure": True, "ref": {"tag": version}},
            "HelmChart": helm_release(version)["spec"]["chart"]["spec"],
        }
        return [source(kind, **specs[kind]), helm_release(chartRef={"kind": kind, "name": "charts"})]

    assert effects(change(objects("1.0.0"), objects("1.1.0"))) == CONTROL_PLANE


def test_a_chart_in_the_same_repository(change):
    shutil.copytree(CLUSTER_CHART, "charts/cluster")
    wanted = {"chart": "./charts/cluster", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    values = (CLUSTER_CHART / "values.yaml").read_text().replace("web: {type: small", "web: {type: large")
    plan = change([helm_release(chart={"spec": wanted})], {"charts/cluster/values.yaml": values})
    assert (effects(plan), origins(plan, "prod-web")) == (WEB, [("workers.web.type", "charts/cluster/values.yaml:4")])


@pytest.mark.parametrize(
    ("edited", "winner"), [("first", None), ("second", "second"), ("inline", "inline"), ("path", "path")]
)
def test_values_are_layered_by_the_rules_of_flux(change, edited, winner):
    """Later references win, then the inline values, and a reference with a target path sets its one key."""

    def objects(edited=None):
        first, second, inline, path = (f"{name}-{name == edited}" for name in ("first", "second", "inline", "path"))
        links = [
            {"kind": "ConfigMap", "name": "path", "valuesKey": "type", "targetPath": "workers.db.type"},
            *({"kind": "ConfigMap", "name": name} for name in ("first", "second")),
        ]
        values = {"workers": {"web": {"type": inline}, "db": {"count": 1}}}
        return [
            config_map("first", **{"values.yaml": f"controlPlane: {{type: {first}}}\n"}),
            config_map(
                "second", **{"values.yaml": f"controlPlane: {{type: {second}}}\nworkers: {{web: {{type: x}}}}\n"}
            ),
            config_map("path", type=path),
            helm_release(valuesFrom=links, values=values),
        ]

    groups = change(objects(), objects(edited))["groups"]
    assert [cause["to"] for group in groups for cause in group["causes"]] == ([f"{winner}-True"] if winner else [])


@pytest.mark.parametrize("rival", ["inline", "later"])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [({"path": "large"}, UNKNOWN | CONTROL_PLANE), ({"other": "large"}, UNKNOWN), ({"web": "large"}, WEB)],
)
def test_an_edit_of_a_key_that_a_target_path_shares_is_unknown(change, rival, edit, expected):
    def objects(path="a", other="b", web="c"):
        links = [
            {"kind": "ConfigMap", "name": "path", "valuesKey": "type", "targetPath": "controlPlane.type"},
            {"kind": "ConfigMap", "name": "later"},
        ]
        values = {"inline": {}, "later": {}, rival: {"controlPlane": {"type": other}}}
        return [
            config_map("path", type=path),
            config_map("later", **{"values.yaml": json.dumps(values["later"])}),
            helm_release(valuesFrom=links, values={**values["inline"], "workers": {"web": {"type": web}}}),
        ]

    plan = change(objects(), objects(**edit))
    assert (effects(plan), plan["partial"]) == (expected, True)


def test_values_from_a_generator_and_a_patch(change):
    links = [{"kind": "ConfigMap", "name": "values"}]
    generator = {"name": "values", "namespace": "clusters", "files": ["values.yaml=../prod.yaml"]}
    kustomization = {
        "resources": ["../base", "source.yaml"],
        "configMapGenerator": [{**generator, "options": {"disableNameSuffixHash": True}}],
        "patches": [{"target": {"kind": "HelmRelease"}, "patch": "- {op: add, path: /spec/releaseName, value: prod}"}],
    }
    files = {
        "base/kustomization.yaml": {"resources": ["release.yaml"]},
        "base/release.yaml": helm_release(name="cluster", valuesFrom=links),
        "prod/kustomization.yaml": kustomization,
        "prod.yaml": "version: 1.33.1\n",
    }
    plan = change(files, {"prod.yaml": "# newer\nversion: 1.33.2\n"})
    assert (effects(plan), origins(plan, "prod-web")) == (CONTROL_PLANE | WEB, [("version", "prod.yaml:2")])


@pytest.mark.parametrize("kind", ["sops", "sealed", "post-renderer"])
def test_a_change_that_cannot_be_read_is_unknown(change, kind):
    def objects(text):
        release = helm_release(valuesFrom=[{"kind": "Secret", "name": "values"}])
        return {
            "sops": [release, manifest("v1", "Secret", "values", stringData={"values.yaml": text}, sops={"mac": text})],
            "sealed": [
                release,
                manifest("bitnami.com/v1alpha1", "SealedSecret", "values", spec={"encryptedData": {"a": text}}),
            ],
            "post-renderer": [helm_release(postRenderers=[{"kustomize": {"patches": [{"patch": text}]}}])],
        }[kind]

    plan = change(objects("ENC[one]"), objects("ENC[two]"))
    assert (effects(plan), plan["partial"]) == (UNKNOWN, True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([helm_release()], [helm_release(storageNamespace="other")]),
        ([helm_release()], [helm_release(name="renamed", releaseName="prod")]),
        ([helm_release(suspend=True)], [helm_release()]),
        [
            [helm_release(values={"password": "${TYPE}"}), config_map("variables", TYPE=size)]
            for size in ("small", "large")
        ],
    ],
)
def test_the_same_objects_are_unknown_if_flux_may_do_more(change, before, after):
    assert effects(change(before, after)) == UNKNOWN


def test_suspending_changes_nothing(change):
    assert effects(change([helm_release()], [helm_release(suspend=True)])) == {}


def test_the_values_files_of_a_chart_in_git_start_at_the_root(change):
    shutil.copytree(CLUSTER_CHART, "chart")
    wanted = {
        "chart": "chart",
        "sourceRef": {"kind": "GitRepository", "name": "a"},
        "valuesFiles": ["./envs/prod.yaml"],
    }
    before = {"prod/release.yaml": helm_release(chart={"spec": wanted}), "envs/prod.yaml": ""}
    assert effects(change(before, {"envs/prod.yaml": "version: 1.33.2"})) == CONTROL_PLANE | WEB


def test_a_patch_that_a_transformer_names(change):
    def patch(version):
        return {"prod/patch.yaml": f"- {{op: replace, path: /spec/chart/spec/version, value: {version}}}"}

    files = {
        "prod/kustomization.yaml": {"resources": ["release.yaml", "source.yaml"], "transformers": ["edit.yaml"]},
        "prod/edit.yaml": manifest(
            "builtin", "PatchTransformer", "a", path="patch.yaml", target={"kind": "HelmRelease"}
        ),
        "prod/release.yaml": helm_release(),
    }
    assert effects(change(files | patch("1.0.0"), patch("1.1.0"))) == CONTROL_PLANE


@pytest.mark.parametrize(
    "broken",
    [
        {"secretGenerator": [{"name": "a", "literals": ["login=hunter2", "oops"]}]},
        {"patches": [{"patch": "kind: Secret\nstringData:\n  login: hunter2\n oops"}]},
    ],
)
def test_the_message_of_kustomize_quotes_no_secret(change, broken):
    (error,) = change([helm_release()], {"prod/kustomization.yaml": broken})["errors"]
    assert ("kustomize: " in error, "hunter2" in error) == (True, False)


def test_a_secret_of_values_is_read_and_never_shown(change, nodemill):
    def objects(password):
        secret = manifest("v1", "Secret", "values", stringData={"values.yaml": f"password: {password}\n"})
        return [secret, helm_release(valuesFrom=[{"kind": "Secret", "name": "values"}])]

    assert effects(change(objects("hunter2"), objects("hunter3"))) == CONTROL_PLANE
    for form in ("text", "markdown", "json"):
        assert "hunter" not in nodemill("plan", "--all", "--base-ref=main", f"--format={form}").out


def test_a_changed_release_whose_source_is_elsewhere_fails(change):
    plan = change({"prod/source.yaml": "", "prod/release.yaml": helm_release()}, [helm_release("1.1.0")])
    assert "the HelmRepository charts, is not among the release's objects" in plan["errors"][0]


def test_only_the_changed_helm_release_is_rendered(change, users_tools):
    other = helm_release("9.9.9", "broken")
    assert effects(change([helm_release(), other], [helm_release("1.1.0"), other])) == CONTROL_PLANE
    assert users_tools().count("helm template") == 2


def test_a_chart_that_cannot_be_had_fails_the_plan_and_hides_no_other(change):
    plan = change([helm_release(), helm_release(name="lab")], [helm_release("1.1.0"), helm_release("9.9.9", "lab")])
    (error,) = plan["errors"]
    assert (effects(plan), "(HelmRelease clusters/lab) cannot be rendered: helm: " in error) == (CONTROL_PLANE, True)


def test_a_broken_kustomization_gives_the_message_of_kustomize(change):
    (error,) = change([helm_release()], {"prod/kustomization.yaml": {"resources": ["typo.yaml"]}})["errors"]
    assert ("kustomize: " in error, "typo.yaml" in error, "nodemill-" in error) == (True, True, False)


def test_an_application_with_values_from_another_source(change, charts):
    def files(version="1.0.0", worker="medium", parameter="1.33.1"):
        helm = {"valueFiles": ["$values/prod.yaml"], "parameters": [{"name": "version", "value": parameter}]}
        chart = {"repoURL": charts.repository, "chart": "cluster", "targetRevision": version, "helm": helm}
        sources = [chart, {"repoURL": "https://git.example.org/fleet", "ref": "values"}]
        return {"app.yaml": application(sources=sources), "prod.yaml": {"workers": {"web": {"type": worker}}}}

    for after, expected in (
        (files(version="1.1.0"), CONTROL_PLANE),
        (files(worker="large"), WEB),
        (files(parameter="1.33.2"), CONTROL_PLANE | WEB),
    ):
        assert effects(change(files(), after, {"manifests": "app.yaml"})) == expected


def test_an_application_of_another_repository_is_never_no_change(change):
    def objects(revision):
        return [application(source={"repoURL": "https://git.example.org/a", "path": "b", "targetRevision": revision})]

    plan = change(objects("v1"), objects("v2"))
    assert (plan["partial"], "The Application prod changes" in plan["warnings"][0]) == (True, True)


@pytest.mark.parametrize(
    ("deployer", "deleted"),
    [
        (flux_kustomization("./prod", prune=True), 5),
        (flux_kustomization("./prod", prune=False, deletionPolicy="Delete"), 5),
        (flux_kustomization("./prod", prune=False), 0),
        (application(source={"repoURL": "https://git.example.org/fleet", "path": "prod"}), 5),
    ],
)
def test_a_release_goes_with_the_object_that_deploys_its_folder(change, deployer, deleted):
    releases = [{"name": "root", "manifests": "root.yaml"}, {"name": "flux", "kustomize": "prod"}]
    before = {"nodemill.yaml": {"releases": releases}, "root.yaml": deployer, "prod/release.yaml": helm_release()}
    plan = change(before, {"root.yaml": ""})
    assert (plan["totals"]["delete"], " is removed. " in plan["warnings"][0]) == (deleted, True)


def test_the_files_of_its_chart_are_not_blamed_for_a_removed_release(change):
    shutil.copytree(CLUSTER_CHART, "chart")
    wanted = {"chart": "chart", "sourceRef": {"kind": "GitRepository", "name": "a"}}
    plan = change({"prod/release.yaml": helm_release(chart={"spec": wanted}), "chart/a.json": '{"a": "web"}'}, [])
    assert "chart/" not in str(origins(plan, "prod-web"))
