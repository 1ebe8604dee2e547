"""A git repository of values, to plan in."""

import json
from pathlib import Path

from nodemill.objects.writer import to_yaml
from tests.support.engines import run_nodemill, run_program


class Repository:
    """In the working directory."""

    def __init__(self):
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        result = run_program("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments)
        assert result.status == 0, result.err
        return result.out

    def write(self, files):
        """Each file from data or text; None deletes it."""
        for name, content in files.items():
            path = Path(name)
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else to_yaml(content))

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "values")

    def plan(self, *arguments):
        return planned(*arguments, "--base-ref", "main")


def planned(*arguments):
    result = run_nodemill("plan", *arguments, "--format", "json")
    assert result.status in (0, 1), result.err
    return json.loads(result.out)


def actions(plan):
    return {f"{group['release']}/{group['name']}": group["action"] for group in plan["groups"]}


def effects(plan):
    """Of each changed group, by name: its effect, and how many machines it replaces."""
    changed = (group for group in plan["groups"] if group["action"] != "none")
    return {group["name"]: (group["effect"], group["machines"]["replace"]) for group in changed}


def origins(plan, name):
    (group,) = (group for group in plan["groups"] if group["name"] == name)
    return [(cause["key"] or cause["chart"], cause["source"]) for cause in group["causes"]]
