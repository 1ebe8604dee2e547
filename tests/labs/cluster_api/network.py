"""A network namespace that has only a loopback interface, and no name to leave behind."""

import contextlib
import ctypes
import os
import subprocess

_CLONE_NEWNET = 0x40000000


def _call(function, *arguments):
    """os.unshare and os.setns need Python 3.12."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


@contextlib.contextmanager
def private_network():
    """Moves this thread into it, and with that every thread and process that it starts meanwhile."""
    with open("/proc/thread-self/ns/net") as outside:
        _call("unshare", _CLONE_NEWNET)
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            _call("setns", outside.fileno(), _CLONE_NEWNET)
