"""Follows a page of the manual in the working directory, as its reader would.

| A block of | The reader |
|---|---|
| `yaml` that starts with `# path` | Saves it as that file |
| `diff` that starts with `# path` | Makes that edit |
| `sh` | Runs it, and it has to succeed |
| `console` | Runs each line after `$`, and has to get the text below it, in which `…` stands for anything |

`shell` blocks need something that the tests do not have, such as a cloud.
"""

import os
import re
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support.engines import ROOT, run_program
from tools.binaries import binary

PAGES = {str(path.relative_to(ROOT)): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
_AUTHOR = {f"GIT_{role}_{part}": "test@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    offset: int

    @property
    def path(self):
        return (found := re.match(r"# (\S+\.yaml)\n", self.text)) and Path(found[1])


def blocks_of(text):
    fenced = re.finditer(r"^ *```(\w+)\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE)
    return [Block(found[1], textwrap.dedent(found[2]), found.start()) for found in fenced]


class Reader:
    def __init__(self, page, programs, stand_ins=None, **variables):
        """`programs` is a folder for Helm and kustomize. `stand_ins` has the lab's words for those of the page."""
        self._text = PAGES[page].read_text()
        for word, stand_in in (stand_ins or {}).items():
            assert word in self._text, word
            self._text = self._text.replace(word, stand_in)
        self._unread = blocks_of(self._text)
        for name, program in {"helm": "helm4", "kustomize": "kustomize"}.items():
            (programs / name).symlink_to(binary(program))
        path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
        self._variables = {"PATH": path, "PYTHONUNBUFFERED": "1", **_AUTHOR, **variables}

    def follow(self, until=None):
        """Goes on to the end of the page, or to these words."""
        end = self._text.index(until) if until else len(self._text)
        while self._unread and self._unread[0].offset < end:
            self._do(self._unread.pop(0))

    def _do(self, block):
        if block.language == "yaml" and block.path:
            block.path.parent.mkdir(parents=True, exist_ok=True)
            block.path.write_text(block.text)
        elif block.language == "diff":
            _edit(block.path, block.text)
        elif block.language == "sh":
            result = self._run(block.text)
            assert result.status == 0, block.text + result.out
        elif block.language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE):
                self._compare(command, shown)

    def _compare(self, command, shown):
        real = self._run(command).out
        pattern = ".*".join(map(re.escape, re.split("^…\n|…", shown, flags=re.MULTILINE)))
        assert re.fullmatch(pattern, real, re.DOTALL), f"{command} gives:\n{real}\nand the page shows:\n{shown}"

    def _run(self, script):
        return run_program("bash", "-ec", f"exec 2>&1 </dev/null\n{script}", env={**os.environ, **self._variables})


def _edit(path, diff):
    text = path.read_text()
    for hunk in re.findall(r"((?:^[- ].*\n)+)((?:^\+.*\n)+)", diff, re.MULTILINE):
        old, new = re.sub("(?m)^.", "", hunk[0]), re.sub("(?m)^-.*\n|^.", "", "".join(hunk))
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    path.write_text(text)
