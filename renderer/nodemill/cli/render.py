import argparse
import sys
from pathlib import Path

from nodemill.cli.arguments import Commands, add_command, add_release_arguments, not_empty, resolve_and_warn, selection
from nodemill.cli.console import Status, report
from nodemill.objects.crds import crds
from nodemill.objects.writer import to_stream, to_texts
from nodemill.rendering.objects import objects


def register(commands: Commands) -> None:
    examples = [
        "nodemill render prod -n clusters -f base.yaml -f prod.yaml | kubectl apply -f -",
        "nodemill render prod-nodes -f cluster-values.yaml --set clusterName=prod",
        "nodemill render --all -o deploy/",
    ]
    parser = add_command(commands, "render", run, "print a release's manifests, as helm template does", examples)
    add_release_arguments(parser)
    parser.add_argument("--include-crds", action="store_true", help="print our CRDs first")
    parser.add_argument("-o", "--output-dir", type=not_empty, metavar="DIR", help="write a tree for Argo CD or Flux")
    parser.add_argument("--include-secrets", action="store_true", help="put secret values into that tree")


def run(options: argparse.Namespace) -> Status:
    fleets = resolve_and_warn(selection(options).releases())
    if options.output_dir:
        from nodemill.gitops.tree import write_tree

        report(
            "warning",
            write_tree(Path(options.output_dir), fleets, options.all, options.include_secrets, options.include_crds),
        )
        return Status.OK
    if options.include_crds:
        sys.stdout.write(to_stream(crds()))
    for fleet in fleets:
        sys.stdout.writelines(f"---\n{text}" for text in to_texts(objects(fleet)))
    return Status.OK
