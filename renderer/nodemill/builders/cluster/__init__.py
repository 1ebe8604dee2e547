"""The cluster around its machines: its networks, the way to its API server, and its autoscaler."""
