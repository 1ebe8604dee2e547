"""Groups that Cluster API runs."""
