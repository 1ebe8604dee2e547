"""Who we are, for those whom our lock or our hold keeps waiting."""

import os
import socket


def user_at_host() -> str:
    """From the environment, as a container's user may have no name."""
    return "@".join(filter(None, [os.environ.get("USER"), socket.gethostname()]))


def this_process() -> str:
    return f"{user_at_host()}, process {os.getpid()}"


def lock_is_taken(holder: str, since: str) -> str:
    """A lock of an earlier release names no holder."""
    known = ", ".join(filter(None, [holder, since and f"since {since}"]))
    return "another nodemill is changing this release" + (f" ({known})" if known else "")
