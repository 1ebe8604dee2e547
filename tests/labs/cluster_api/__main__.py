"""Builds the lab's programs ahead of the tests."""

from tests.labs.cluster_api.managers import MANAGERS

for manager in MANAGERS:
    manager.build()
