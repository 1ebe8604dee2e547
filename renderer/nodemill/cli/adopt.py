import argparse
import sys

from nodemill.adoption.adopt import Adoption, adopt
from nodemill.cli.arguments import Commands, add_cluster_arguments, add_command, add_group_argument, not_empty
from nodemill.cli.console import Status, report
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.stored import stored_base
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.normalize import as_authored, in_namespace
from nodemill.values.releases import DEFAULT_NAMESPACE, name_problems

_SAFE_ORDER = """
The objects are ready for the release {release}. Go on in this order, and in no other:
  1. Under Flux or Argo CD, keep the old deployment suspended until step 2 is in git.
  2. Take the groups out of {old}: upgrade it with nodeGroups: [].
     Without that key, the openstack-cluster chart brings its default group back.
     Do not uninstall it first, which deletes the groups whatever their annotations say.
     A Helm 3 release that still renders them takes them back with its next upgrade.
  3. Deploy these values unchanged, with nodemill apply {release} or helm install {release}, and -n {namespace}.
  4. Only then change the values.
"""
_SAFE_ORDER_FOR_A_CLUSTER = """
The objects are ready for the release {release}. Go on in this order, and in no other:
  1. Under Flux or Argo CD, keep the old deployment suspended until step 2 is in git.
  2. Leave only the add-ons in {old}: upgrade it to the cluster-addons chart, under the same name,
     with its present `addons` as the values (helm get values --all shows them).
     Do not uninstall it first, which deletes the Cluster whatever its annotations say.
     Do not set addons.enabled=false, which uninstalls the CNI and can replace the control plane.
  3. Deploy these values unchanged, with nodemill apply {release} or helm install {release}, and -n {namespace}.
  4. Only then change the values.
"""


def register(commands: Commands) -> None:
    examples = [
        "nodemill adopt prod-nodes -n clusters --live > nodes.yaml",
        "helm get manifest prod -n clusters | nodemill adopt prod-nodes -n clusters --from -",
        "nodemill adopt prod-nodes -n clusters --live --take-over > nodes.yaml",
        "nodemill adopt prod-cluster -n clusters --live --with-cluster > cluster.yaml",
    ]
    parser = add_command(commands, "adopt", run, "print values for groups that run already", examples)
    parser.add_argument("release", metavar="RELEASE", help="the release that is to have them")
    parser.add_argument("-n", "--namespace", help="the groups' namespace")
    parser.add_argument("--cluster", metavar="NAME", help="whose groups, if the namespace has several clusters")
    add_group_argument(parser)
    parser.add_argument("--with-cluster", action="store_true", help="adopt the Cluster and its control plane too")
    source = parser.add_argument_group("where the groups are").add_mutually_exclusive_group(required=True)
    source.add_argument("--live", action="store_true", help="in the management cluster")
    source.add_argument(
        "--from", dest="manifests", type=not_empty, metavar="MANIFESTS", help="in a file or folder, or -"
    )
    parser.add_argument("--take-over", action="store_true", help="prepare the live objects for their new owner")
    add_cluster_arguments(parser, has_vnodes=False)


def run(options: argparse.Namespace) -> Status:
    if problems := name_problems(options.release, options.namespace or DEFAULT_NAMESPACE):
        raise InputError(problems)
    if options.with_cluster and options.group:
        raise InputError(Problem("a cluster is adopted with all of its groups, so leave out --group", "--with-cluster"))
    if options.live:
        _from_the_cluster(options)
    elif options.take_over:
        raise InputError(Problem("this changes live objects, so it goes with --live", "--take-over"))
    else:
        _from_manifests(options)
    return Status.OK


def _from_manifests(options: argparse.Namespace) -> None:
    found = stored_base(options.manifests, is_complete=True).objects
    given = (
        item["metadata"].get("namespace")
        for item in found
        if kind_of(item) in (kinds.MACHINE_DEPLOYMENT, kinds.CLUSTER)
    )
    namespace = options.namespace or next(filter(None, given), DEFAULT_NAMESPACE)
    placed = in_namespace(found, namespace)
    _show(adopt(placed, options.release, namespace, options.cluster, options.group, options.with_cluster))


def _from_the_cluster(options: argparse.Namespace) -> None:
    from nodemill.applying.cluster.handover import running_objects, take_over
    from nodemill.kube.client import Client
    from nodemill.kube.kubeconfig import Access

    client, namespace = Client(Access(options.kubeconfig, options.context)), options.namespace or DEFAULT_NAMESPACE
    found = [as_authored(live) for live in running_objects(client, namespace, options.with_cluster)]
    adoption = adopt(found, options.release, namespace, options.cluster, options.group, options.with_cluster)
    former = take_over(client, adoption.fleet) if options.take_over else None
    _show(adoption)
    if former is not None:
        old = f"the Helm release {' and '.join(former)}" if former else "whatever deploys them now; if that is Helm"
        order = _SAFE_ORDER_FOR_A_CLUSTER if options.with_cluster else _SAFE_ORDER
        print(order.format(release=options.release, namespace=namespace, old=old), end="", file=sys.stderr)


def _show(adoption: Adoption) -> None:
    sys.stdout.write(adoption.to_yaml())
    report("note", map(Problem, adoption.notes))
