"""An SSH server in front of a lab's libvirtd, on the loopback of its network namespace."""

import contextlib
import re
import subprocess

from tools.control_plane import wait_until

# `ip netns exec` gave us our own mounts, so these touch nothing else.
_SERVER = """
mount --bind "$1/ssh/passwd" /etc/passwd
mount --bind "$1" /run/libvirt
exec dropbear -F -E -s -r "$1/ssh/host_key" -p 127.0.0.1:22 -P "$1/ssh/pid"
"""


@contextlib.contextmanager
def running_ssh(host, public_key):
    """Lets root in with that key. Gives the server's line for a known_hosts file."""
    home = host.folder / "ssh"
    (home / ".ssh").mkdir(parents=True)
    (home / ".ssh/authorized_keys").write_text(public_key)
    (home / "passwd").write_text(f"root:x:0:0::{home}:/bin/sh\n")
    made = subprocess.check_output(["dropbearkey", "-t", "ed25519", "-f", home / "host_key"], text=True)
    inside = ["ip", "netns", "exec", host.namespace]
    with subprocess.Popen([*inside, "sh", "-ec", _SERVER, "sh", host.folder]) as server:
        try:
            wait_until((home / "pid").exists, "the SSH server listens")
            yield f"127.0.0.1 {re.search(r'ssh-ed25519 [^ ]+', made)[0]}\n"
        finally:
            server.terminate()
