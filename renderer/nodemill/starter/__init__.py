"""The first files of a repository that keeps node groups."""

import json
import os.path
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from string import Template

from nodemill.common.assets import CHART
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.golden import GoldenFolder, golden_folders
from nodemill.rendering.fleet import resolve
from nodemill.values.files import ValuesFile
from nodemill.values.layers import load
from nodemill.values.releases import PROJECT_FILE, name_problems

WORKFLOW = ".github/workflows/nodemill.yml"
PROJECT_SCHEMA = CHART / "files/project.schema.json"

_TEMPLATES = Path(__file__).with_name("templates")
_SCHEMAS = (CHART / "values.schema.json", PROJECT_SCHEMA)


def write_starter(
    root: Path, release: str, namespace: str, starter: str, action: str
) -> tuple[list[Path], list[Problem]]:
    """Gives the files that it wrote, and what is left to do. If one of them exists already, it writes none."""
    if problems := name_problems(release, namespace):
        raise InputError(problems)
    values = f"values/{release}.yaml"
    words = {"release": release, "namespace": namespace, "values": values, "action": action}
    if (project := root / PROJECT_FILE).exists():  # which may have been edited, so a person has to add to it
        entry = json.dumps({"name": release, "namespace": namespace, "values": [values]})
        todo = Problem(f"add {entry} to its releases, and run nodemill golden update", str(project))
        return write_new(root, {values: filled(f"{starter}.yaml", words)}), [todo]
    files = {
        PROJECT_FILE: filled(PROJECT_FILE, words),
        values: filled(f"{starter}.yaml", words),
        WORKFLOW: filled("workflow.yml", words),
        **{f".nodemill/{schema.name}": schema.read_bytes() for schema in _SCHEMAS},
    }
    fleet = resolve(load([ValuesFile(values)], read=files.__getitem__), release, namespace)
    golden = next(golden_folders(root / "golden", [fleet]))
    return write_new(root, files, golden), []


def write_new(root: Path, files: dict[str, bytes], golden: GoldenFolder | None = None) -> list[Path]:
    """All or nothing, so that the command can run again after a full disk."""
    paths = [*(root / name for name in files), *([golden.path] if golden else [])]
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise InputError(Problem("this exists already; move it away, or pass another -o", str(path)) for path in taken)
    with ExitStack() as undo:
        for path in paths:
            undo.callback(_remove, path)
        for path, content in zip(paths, files.values(), strict=False):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except OSError as error:
                raise InputError(Problem(f"cannot write here: {error.strerror}", str(error.filename or path))) from None
        if golden:
            golden.update()
        undo.pop_all()
    return paths


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):  # it was a folder, or was never written
        path.unlink()


def filled(template: str, words: dict[str, str]) -> bytes:
    quoted = {name: json.dumps(text) for name, text in words.items()}  # or a release named `no` would be a boolean
    return Template((_TEMPLATES / template).read_text("utf-8")).safe_substitute(quoted).encode()
