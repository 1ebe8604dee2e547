import re
import shlex
from pathlib import Path

import pytest
import yaml

from nodemill.cli import make_parser
from nodemill.values.releases import load_project
from nodemill.values.schema import VALUES_SCHEMA
from tests.support.engines import BASE, ROOT, one_group
from tools.derived import derived_files
from tools.reference import generated_files, tables
from tools.schema_keys import keys_of

GENERATED = derived_files() | generated_files()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(text, id=page.stem)
        for page in PAGES
        for text in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


def is_values(text):
    return not text.startswith(("apiVersion:", "plan:", "releases:", "repos:"))


def anchors(page):
    titles = re.findall("^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text() == GENERATED[path], "run make generate"


def test_every_key_has_a_description():
    keys = [*keys_of(VALUES_SCHEMA), *(key for keys, _ in tables().values() for key in keys)]
    assert [key.name for key in keys if not key.said("description")] == []


@pytest.mark.parametrize("text", [block for block in blocks("yaml") if is_values(*block.values)])
def test_values_examples_render_without_a_warning(engine, text):
    base = {} if "nodeGroups" in yaml.safe_load(text) else {**BASE, **one_group(driver="libvirt")}
    rendered = engine.render(text, base=base)
    assert (rendered.warnings, bool(rendered.vnodes())) == ("", True)


def test_the_project_and_python_examples_run(nodemill):
    page = (ROOT / "docs/commands.md").read_text()
    Path("nodemill.yaml").write_text(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert load_project()[0].files[1].key == r"data.values\.yaml"
    for name in ("base.yaml", "prod.yaml"):
        Path(name).write_text((ROOT / "values/production" / name).read_text())
    names = {}
    exec(re.search("```python\n(.*?)nodemill.apply", page, re.DOTALL)[1], names)
    assert names["plan"].totals.create == 8


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_parse_and_links_lead_somewhere(page):
    text = page.read_text()
    for command in re.findall(
        r"^(?:\$ |    - )?nodemill ([a-z-]+ [^|&>\n]*-[^|&>\n]*)", "\n".join(text.split("```")[1::2]), re.MULTILINE
    ):
        assert make_parser().parse_args(shlex.split(command.removesuffix("\\"), comments=True)).run
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
