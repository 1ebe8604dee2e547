"""The Kubernetes client: requests, watches, leases and evictions. It holds no policy."""
