"""Releases in a repository: git history, stored manifests, golden files and trees."""
