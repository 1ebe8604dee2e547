"""Input far past a limit is refused with its cause, by a process that has little memory."""

import sys
from pathlib import Path

import pytest

from nodemill.common.assets import CHART
from nodemill.objects.writer import to_yaml
from tests.support.engines import BASE, one_group, run_program
from tools.binaries import binary

MEMORY_CAP = 400 * 2**20


def vnodes(**keys):
    return to_yaml({**BASE, **one_group(driver="kwok", **keys)})


# Each with a part of the renderer's message, and of Helm's. Helm has no limit on a file's size.
EXCESSES = {
    "aliases": (
        lambda: "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)),
        "over 2,000,000 values",
        "excessive aliasing",
    ),
    "nesting": (lambda: "a: " + "[" * 10_001 + "]" * 10_001, " nest", "exceeded max depth"),
    "machines": (lambda: vnodes(machineCount=10**9), "over 5000 machines", "over 5000 machines"),
    "addresses": (lambda: vnodes(staticIPs=["0.0.0.0-255.255.255.255"] * 2), "overlaps", "overlaps"),
    "a growing image name": (
        lambda: to_yaml(
            {**BASE, **one_group(), "machineImage": "{{ .Release.Name" + ' | replace "o" "oooooooooo"' * 20 + " }}"}
        ),
        "grows over 2048 characters",
        "grows over 2048 characters",
    ),
    "groups in a map": (
        lambda: to_yaml({**BASE, "nodeGroups": {f"g{i}": {} for i in range(20_001)}}),
        "nodeGroups: must have at most 20000 entries",
        "want 20,000",
    ),
    "groups in a list": (
        lambda: to_yaml({**BASE, "nodeGroups": [{"name": f"g{i}"} for i in range(20_001)]}),
        "nodeGroups: must have at most 20000 entries",
        "want 20,000",
    ),
}


def capped(*command):
    return run_program("prlimit", f"--data={MEMORY_CAP}", *command)


def render(engine, path):
    program = (
        [sys.executable, "-m", "nodemill", "render", "prod"]
        if engine.is_renderer
        else [binary(engine.name), "template", "prod", CHART]
    )
    return capped(*program, "-f", path)


@pytest.mark.parametrize("name", EXCESSES)
def test_it_is_refused(engine, nodemill, name):
    content, ours, helms = EXCESSES[name]
    Path("values.yaml").write_text(content())
    result = render(engine, "values.yaml")
    assert (result.status, result.out) == (2 if engine.is_renderer else 1, "")
    assert (ours if engine.is_renderer else helms) in result.err


def test_the_widest_range_costs_nothing(engine, nodemill):
    Path("values.yaml").write_text(vnodes(machineCount=2, staticIPs=["0.0.0.0-255.255.255.255"]))
    result = render(engine, "values.yaml")
    assert (result.status, "0.0.0.1" in result.out, "0.0.0.2" in result.out) == (0, True, False), result.err


@pytest.mark.parametrize(
    ("path", "message"), [("/dev/zero", "larger than 32 MiB"), (".", "Is a directory"), ("gone.yaml", "No such file")]
)
def test_what_is_no_values_file(renderer, nodemill, path, message):
    result = render(renderer, path)
    assert (result.status, result.err.count("\n"), message in result.err) == (2, 1, True), result.err


def test_documents_that_are_each_under_the_limit_add_up(renderer, nodemill):
    document = "x-0: &a0 [x]\n" + "".join(f"x-{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(6))
    Path("values.yaml").write_text(document)
    assert render(renderer, "values.yaml").status == 0
    Path("values.yaml").write_text("---\n".join([document] * 200))
    assert "over 2,000,000 values" in render(renderer, "values.yaml").err


def test_an_endless_file_is_not_cut(nodemill):
    result = capped(sys.executable, "-m", "nodemill", "render", "prod", "--set-file", "x-a=/dev/zero")
    assert (result.status, "larger than 32 MiB" in result.err) == (2, True)
