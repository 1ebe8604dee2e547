import argparse
import logging

from nodemill.cli.arguments import (
    Commands,
    add_cluster_arguments,
    add_command,
    add_values_arguments,
    one_fleet,
)
from nodemill.cli.console import Status
from nodemill.values.releases import DEFAULT_NAMESPACE


def register(commands: Commands) -> None:
    examples = [
        "nodemill controller lab -n lab -f values.yaml",
        "nodemill controller lab -n lab --settings-secret nodemill-lab",
    ]
    parser = add_command(
        commands, "controller", run, "run a release's VNodes from their objects in a cluster", examples
    )
    parser.add_argument("release", metavar="RELEASE")
    parser.add_argument("--settings-secret", metavar="NAME", help="the Secret with its settings, in place of values")
    parser.add_argument("--address", default="127.0.0.1", help="where to serve health and metrics (%(default)s)")
    parser.add_argument("--port", type=int, default=8080, help="and on which port (%(default)s)")
    parser.set_defaults(all=False)
    add_values_arguments(parser)
    add_cluster_arguments(parser, has_vnodes=False)


def run(options: argparse.Namespace) -> Status:
    from nodemill.applying.releases import local_settings
    from nodemill.controller.main import run_controller, settings_in_secret
    from nodemill.kube.client import Client
    from nodemill.kube.kubeconfig import Access
    from nodemill.rollout.machine import Owner

    client = Client(Access(options.kubeconfig, options.context))
    if options.settings_secret:
        namespace = options.namespace or DEFAULT_NAMESPACE
        settings = settings_in_secret(client, namespace, options.settings_secret)
    else:
        fleet = one_fleet(options)
        namespace, settings = fleet.release.namespace, local_settings(fleet)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("nodemill").setLevel(logging.INFO)
    run_controller(client, Owner(namespace, options.release), settings, options.address, options.port)
    return Status.OK
