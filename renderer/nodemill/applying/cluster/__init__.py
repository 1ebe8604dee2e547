"""A release's objects in a cluster."""
