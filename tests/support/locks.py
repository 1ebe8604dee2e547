"""What befalls the holder of a Lease."""

import time

from nodemill.common.moments import Moment


def lose_while_asleep(leases, name, monkeypatch):
    """The laptop sleeps for an hour, which only the wall clock notices, and another run takes the Lease."""
    leases.patch(name, {"spec": {"holderIdentity": "another"}})
    monkeypatch.setattr(Moment, "now", classmethod(lambda cls: cls(time.monotonic(), time.time() + 3600)))
