"""One run over a cluster, over machines, or over both."""
