import argparse

from argcomplete import autocomplete
from argcomplete.completers import BaseCompleter
from argcomplete.shell_integration import shellcode

from nodemill.cli.arguments import Commands, add_command
from nodemill.cli.console import Status
from nodemill.common.errors import InputError
from nodemill.values.releases import PROJECT_FILE, load_project


def register(commands: Commands) -> None:
    examples = ['eval "$(nodemill completion bash)"', "nodemill completion fish | source"]
    parser = add_command(commands, "completion", run, "print a shell's completion script", examples)
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def run(options: argparse.Namespace) -> Status:
    print(shellcode(["nodemill"], shell=options.shell))
    return Status.OK


def complete(parser: argparse.ArgumentParser) -> None:
    """Answers that script, and exits."""
    autocomplete(parser, always_complete_options=False, default_completer=_ReleaseNames())


class _ReleaseNames(BaseCompleter):
    """Where it gives none, the shell offers file names."""

    def __call__(self, *, action: argparse.Action, parsed_args: argparse.Namespace, **_: object) -> list[str]:
        try:
            listed = load_project(getattr(parsed_args, "config", PROJECT_FILE)) if action.dest == "release" else []
        except InputError:
            listed = []
        return [release.name for release in listed]
