"""KubeVirt and GpuJobs, which run on the groups."""
