"""OpenStack machines, for Cluster API's provider and for our own driver."""
