"""Kubernetes objects as data: how to identify, read, compare and write them, whichever tool made them."""
