apiVersion: v2
name: cluster
description: Another project's chart for a whole cluster, on another provider.
version: 1.0.0
