"""The least that makes a pool, as another tool would write it."""

from nodemill.plan.compare import Base, Head, make_plan


def plan_of(before, after):
    return make_plan(Base(before), Head(after, [], owner=""))


def typed(api, kind, name, **spec):
    """`api` is the start of a group of Cluster API's, such as `bootstrap.`"""
    metadata = {"name": name, "namespace": "default"}
    return {"apiVersion": f"{api}cluster.x-k8s.io/v1beta2", "kind": kind, "metadata": metadata, "spec": spec}


def link(manifest):
    return {"apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "name": manifest["metadata"]["name"]}


def template(kind="AWSMachineTemplate", name="one", **spec):
    return typed("bootstrap." if "Config" in kind else "infrastructure.", kind, name, template={"spec": spec})


def control_plane(cluster="prod", kind="KubeadmControlPlane", machines=None, **spec):
    usual = {
        "replicas": 3,
        "version": "v1.33.1",
        "machineTemplate": {"infrastructureRef": link(machines or template())},
    }
    return typed("controlplane.", kind, f"{cluster}-control-plane", **usual | spec)


def deployment(cluster="prod", version="v1.33.1", machines=None, bootstrap=None, kind="MachineDeployment", **spec):
    machine = {
        "version": version,
        "infrastructureRef": link(machines or template()),
        "bootstrap": {"configRef": link(bootstrap or template("KubeadmConfigTemplate"))},
    }
    usual = {"clusterName": cluster, "replicas": 2, "template": {"spec": machine}}
    return typed("", kind, f"{cluster}-web", **usual | spec)
