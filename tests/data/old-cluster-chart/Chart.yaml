apiVersion: v2
name: old-cluster
description: Stands in for a chart that has a whole cluster and its add-ons, and keeps nothing.
version: 1.0.0
