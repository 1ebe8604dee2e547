"""Releases that other tools render: any Helm chart, a kustomization, or plain manifests."""
