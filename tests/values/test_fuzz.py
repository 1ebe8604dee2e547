"""Random input for each parser of ours: it gives the right value or an InputError, and never anything else."""

import contextlib
import json
import random
import re
from datetime import timedelta
from decimal import Decimal
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kubernetes.utils import parse_quantity

import nodemill
from nodemill import InputError
from nodemill.common.durations import seconds, spelled
from nodemill.common.quantities import amount_of
from nodemill.rendering.fleet import resolve
from nodemill.values.files import ValuesFile
from nodemill.values.flags import SET_FLAGS
from nodemill.values.layers import load
from nodemill.values.schema import VALUES_SCHEMA
from tests.support.engines import BASE, ROOT, one_group, parse_objects, run_helm
from tests.support.generator import SEEDS, is_valid

FLAG_PARTS = [*"ab01.,=[]{}\\ \"'-é", "null", "true", "[0]", "a=", "a.b=", ",b=", "1e9"]
IMAGE_PARTS = [
    *("| lower", "| upper", "|trim", "| toString", "| trunc 3", "| trunc 0", '| default "x"', '| default ""'),
    *('| replace "." "-"', '| replace "" "_"', '| trimPrefix "1."', '| trimSuffix "}}"', '| replace "|" " "', " "),
    *("|", '"', "}}", "{{", "| trunc -1", "| quote", "-", "\n"),
]
IMAGE_SOURCES = [".Values.kubernetesVersion", ".Release.Name", ".Values.clusterName", '.Values.no | default "Y"']


def jumble(dice, parts, most):
    return "".join(dice.choices(parts, k=dice.randint(0, most)))


def fitting(definition):
    return st.from_regex(re.compile(VALUES_SCHEMA["definitions"][definition]["pattern"], re.ASCII), fullmatch=True)


def flag_values(flag, text):
    try:
        return load([], [(flag, text)]).data
    except InputError:
        return None


@given(st.sampled_from(SET_FLAGS), st.lists(st.sampled_from(FLAG_PARTS) | st.text(max_size=2)).map("".join))
def test_any_flag_is_read_or_refused(flag, text):
    with contextlib.suppress(InputError):
        assert json.dumps(load([], [(flag, text)], read=lambda path: b"content").data).startswith("{")


@pytest.mark.parametrize("flag", ["--set", "--set-string", "--set-json"])
def test_a_flag_that_we_accept_means_what_it_does_to_helm(helm_values, flag):
    dice = random.Random(flag)
    texts = [f"k{seed}{dice.choice(['=', '.', '[1]'])}{jumble(dice, FLAG_PARTS, 6)}" for seed in range(len(SEEDS) * 5)]
    accepted = [text for text in texts if len(flag_values(flag, text) or ()) == 1]
    assert len(accepted) > 20
    theirs = helm_values(*(f"{flag}={text}" for text in accepted))
    for text in accepted:
        ((key, value),) = flag_values(flag, text).items()
        assert json.dumps(theirs.get(key), sort_keys=True) == json.dumps(value, sort_keys=True), text


def test_an_image_template_that_we_accept_means_what_it_does_to_helms_tpl(engine, tmp_path):
    dice, top = random.Random(0), {"clusterName": "big.one", "kubernetesVersion": "1.34.3"}
    templates = {f"a{{{{ {dice.choice(IMAGE_SOURCES)} {jumble(dice, IMAGE_PARTS, 4)} }}}}z" for _ in SEEDS}
    accepted = [text for text in sorted(templates) if is_valid({**BASE, **top, **one_group(machineImage=text)})]
    assert 20 < len(accepted) < len(templates)
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: tpl, version: 1.0.0}\n")
    (tmp_path / "values.yaml").write_text(json.dumps({**top, "images": accepted}))
    (tmp_path / "templates/all.yaml").write_text("names: [{{ range .Values.images }}{{ tpl . $ | toJson }},{{ end }}]")
    (expected,) = parse_objects(run_helm("helm4", "template", "prod", tmp_path).out)

    groups = {f"g{index}": {"machineImage": text} for index, text in enumerate(accepted)}
    rendered = engine.render({**top, "nodeGroups": groups})
    assert [rendered.machine(name)["image"]["filter"]["name"] for name in groups] == expected["names"]


@given(fitting("duration"))
def test_durations(text):
    parts = {unit: float(amount) for amount, unit in re.findall("(.+?)([hms])", text)}
    exact = timedelta(hours=parts.get("h", 0), minutes=parts.get("m", 0), seconds=parts.get("s", 0)).total_seconds()
    assert seconds(text) == seconds(spelled(text)) == exact


@given(fitting("quantity").filter(lambda text: 0 < len(text) < 12))
def test_quantities(text):
    amount = amount_of(text)
    assert Decimal(amount.numerator) / amount.denominator == parse_quantity(text)


ADDRESSES = st.ip_addresses().map(str)
RANGES = st.lists(ADDRESSES | st.sampled_from([*"-.:0 /%", "256", "::", "\n"]), max_size=4).map("".join)


@given(RANGES | st.tuples(ADDRESSES, ADDRESSES).map("-".join))
def test_ranges(text):
    try:
        objects = nodemill.render(nodemill.Values({**BASE, **one_group(driver="kwok", staticIPs=[text])}), "prod")
    except InputError as error:
        assert "staticIPs" in str(error)  # noqa: PT017
    else:
        ends = [ip_address(end.strip()) for end in text.split("-")]
        assert ends == sorted(ends)
        assert [item["spec"]["staticIP"] for item in objects if item["kind"] == "VNode"] == [str(ends[0])]


@pytest.mark.parametrize("name", ["lab", "hpc", "autoscaled"])
def test_a_damaged_file_renders_or_names_its_fault(name):
    original, outcomes = (ROOT / f"values/{name}.yaml").read_bytes(), set()
    for seed in SEEDS:
        dice, content = random.Random(seed), bytearray(original)
        for _ in range(dice.randint(1, 3)):
            at, source = dice.randrange(len(content)), dice.randrange(len(content))
            pieces = [b"", content[source : source + 9], bytes([dice.choice(b"{}[]:,&*!|>#-'\"\n\t\0\xff 09")])]
            content[at : at + dice.choice([0, 1, 12])] = dice.choice(pieces)
        try:
            fleet = resolve(load([ValuesFile("v.yaml")], read={"v.yaml": bytes(content)}.get), "prod", "default")
            outcomes.add(bool(nodemill.to_yaml(nodemill.render(fleet.values, "prod")) or fleet.warnings))
        except InputError as error:
            outcomes.add("refused" if all(problem.source or problem.key for problem in error.problems) else str(error))
    assert outcomes == {True, "refused"}
