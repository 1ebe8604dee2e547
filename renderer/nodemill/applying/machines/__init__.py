"""A release's machines on the backends, with no management cluster."""
