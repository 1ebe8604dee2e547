"""The first files of a repository that keeps node groups."""

import json
import os.path
from pathlib import Path
from string import Template

from nodemill.common.assets import CHART
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.golden import golden_folders
from nodemill.rendering.fleet import resolve
from nodemill.values.files import ValuesFile
from nodemill.values.layers import load
from nodemill.values.releases import PROJECT_FILE, name_problems

WORKFLOW = ".github/workflows/nodemill.yml"
PROJECT_SCHEMA = CHART / "files/project.schema.json"

_TEMPLATES = Path(__file__).with_name("templates")
_SCHEMAS = (CHART / "values.schema.json", PROJECT_SCHEMA)


def write_starter(root: Path, release: str, namespace: str, driver: str, action: str) -> list[Path]:
    """Gives the files that it wrote. If one of them exists already, it writes none."""
    if problems := name_problems(release, namespace):
        raise InputError(problems)
    values = f"values/{release}.yaml"
    words = {"release": release, "namespace": namespace, "values": values, "action": action}
    files = {
        PROJECT_FILE: filled(PROJECT_FILE, words),
        values: filled(f"{driver}.yaml", words),
        WORKFLOW: filled("workflow.yml", words),
        **{f".nodemill/{schema.name}": schema.read_bytes() for schema in _SCHEMAS},
    }
    fleet = resolve(load([ValuesFile(values)], read=files.__getitem__), release, namespace)
    golden = next(golden_folders(root / "golden", [fleet]))
    paths = write_new(root, files, golden.path)
    golden.update()
    return paths


def write_new(root: Path, files: dict[str, bytes], *reserved: Path) -> list[Path]:
    paths = [*(root / name for name in files), *reserved]
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise InputError(Problem("this exists already; move it away, or pass another -o", str(path)) for path in taken)
    try:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    except OSError as error:
        raise InputError(Problem(f"cannot write here: {error.strerror}", str(error.filename))) from None
    return paths


def filled(template: str, words: dict[str, str]) -> bytes:
    quoted = {name: json.dumps(text) for name, text in words.items()}  # or a release named `no` would be a boolean
    return Template((_TEMPLATES / template).read_text("utf-8")).safe_substitute(quoted).encode()
