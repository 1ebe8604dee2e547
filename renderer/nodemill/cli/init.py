import argparse
from pathlib import Path

from nodemill.cli.arguments import Commands, add_command, not_empty
from nodemill.cli.console import Status, report
from nodemill.common.errors import InputError, Problem
from nodemill.starter import WORKFLOW, write_starter
from nodemill.values.releases import DEFAULT_NAMESPACE

_DRIVERS = ("clusterapi", "libvirt", "openstack", "kwok")
_ANY_ACTION = "OWNER/nodemill@main"


def register(commands: Commands) -> None:
    examples = [
        "nodemill init prod -n clusters",
        "nodemill init edge -n clusters --cluster",
        "nodemill init lab --driver libvirt -o fleet/",
        "nodemill init --existing",
    ]
    parser = add_command(commands, "init", run, "write a starter repository", examples)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("release", nargs="?", metavar="RELEASE", help="the first release's name")
    summary = "list the HelmReleases, Applications, charts and manifests that this repository has, to plan them"
    what.add_argument("--existing", action="store_true", help=summary)
    parser.add_argument("-n", "--namespace", default=DEFAULT_NAMESPACE, help="its namespace (%(default)s)")
    starter = parser.add_mutually_exclusive_group()
    starter.add_argument("--driver", choices=_DRIVERS, default=_DRIVERS[0], help="what runs its machines (%(default)s)")
    starter.add_argument(
        "--cluster", action="store_true", help="for a whole cluster on OpenStack, and not only workers"
    )
    parser.add_argument(
        "-o", "--output-dir", type=not_empty, default=".", metavar="DIR", help="in place of this folder"
    )
    parser.add_argument("--action", default=_ANY_ACTION, metavar="REPO@REF", help="your copy of nodemill on GitHub")


def run(options: argparse.Namespace) -> Status:
    root = Path(options.output_dir)
    if options.existing:
        from nodemill.starter.existing import write_for_existing

        if options.cluster or (options.namespace, options.driver) != (DEFAULT_NAMESPACE, _DRIVERS[0]):
            raise InputError(Problem("this takes neither -n nor --driver nor --cluster", "--existing"))
        paths, warnings = write_for_existing(root, options.action)
    else:
        starter = "cluster" if options.cluster else options.driver
        paths, warnings = write_starter(root, options.release, options.namespace, starter, options.action)
    for path in paths:
        print(f"wrote {path}")
        if path.match(WORKFLOW) and options.action == _ANY_ACTION:
            warnings.append(Problem("replace OWNER with the account that has your copy of nodemill", str(path)))
    report("warning", warnings)
    return Status.OK
