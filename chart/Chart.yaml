apiVersion: v2
name: nodemill
description: Kubernetes node groups as immutable, checksum-named manifests.
type: application
version: 0.2.0  # of the package, the image and the Action too
keywords: [cluster-api, openstack, node-groups]
