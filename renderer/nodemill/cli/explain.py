import argparse
import json
from dataclasses import asdict

from nodemill.cli.arguments import Commands, add_command, add_values_arguments, one_fleet
from nodemill.cli.console import Status
from nodemill.common.wording import shown
from nodemill.trace.explain import Explanation, Setting, explain


def register(commands: Commands) -> None:
    examples = [
        "nodemill explain prod-nodes general",
        "nodemill explain prod general machineFlavor -f base.yaml -f prod.yaml",
    ]
    parser = add_command(commands, "explain", run, "show a group's effective values, and where each was set", examples)
    parser.add_argument("release", metavar="RELEASE")
    parser.add_argument("group", metavar="GROUP")
    parser.add_argument("key", metavar="KEY", nargs="?", default="", help="only this key, and those below it")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.set_defaults(all=False)
    add_values_arguments(parser)


def run(options: argparse.Namespace) -> Status:
    explanations = explain(one_fleet(options), options.group, options.key)
    if options.format == "json":
        print(json.dumps({"formatVersion": 1, "values": [asdict(item) for item in explanations]}, indent=2))
    else:
        print(*map(_paragraph, explanations), sep="\n")
    return Status.OK


def _paragraph(item: Explanation) -> str:
    value = shown(item.effective.value) if item.effective else "(not set)"
    lines = [f"{item.name}: {value}  [{'replaces machines' if item.replaces else 'changes in place'}]"]
    lines += [f"    from {_place(item.effective)}"] if item.effective else []
    lines += [f"    over {shown(setting.value)} from {_place(setting)}" for setting in item.overrode]
    return "\n".join(lines)


def _place(setting: Setting) -> str:
    return f"{setting.source} ({setting.key})"
