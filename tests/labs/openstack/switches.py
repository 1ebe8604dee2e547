"""What a test may change about the running lab."""

import contextlib

from tests.labs.openstack import CLOUDS_YAML


@contextlib.contextmanager
def soft_delete():
    """As if the operator had set Nova's reclaim_instance_interval."""
    switch = CLOUDS_YAML.with_name("soft-delete")
    switch.touch()
    try:
        yield
    finally:
        switch.unlink()
