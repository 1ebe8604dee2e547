"""A console is shown without its secrets and its terminal codes."""

from base64 import b64encode

import pytest

from nodemill.rollout.console import secret_parts, shown_lines, written_since

LOGIN = b64encode(b'[registry."ghcr.io".auth]\nusername = "robot"\nphrase = "open sesame"\n').decode()


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("kubeadm join 192.0.2.1:6443 --token abcdef.0123456789abcdef", "0123456789abcdef"),
        ("could not find a JWS signature for abcdef.0123456789abcdef", "0123456789abcdef"),
        ("+ kubeadm join --certificate-key 0a1b2c3d", "0a1b2c3d"),
        ("usermod -p '$6$rounds=4096$salt$hashhashhash' admin", "hashhashhash"),
        ('{"password": "hunter2"}', "hunter2"),
        (r'"content": "api_key=\"hunter2\""', "hunter2"),
        ("debian:Zq7pKw2mXv9bNc4tRy6h", "Zq7pKw2mXv9bNc4tRy6h"),
        ("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "MIIEvQ"),
        (f"content: {LOGIN}", LOGIN[:20]),
        ("login failed for open sesame", "open sesame"),
        ("login failed for open \x1b[1msesame", "sesame"),
    ],
)
def test_secrets_are_hidden(line, secret):
    (shown,) = shown_lines(line, secret_parts(LOGIN))
    assert (secret in shown, "<redacted>" in shown) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "[    1.234567] Kernel panic - not syncing: VFS: Unable to mount root fs on unknown-block(0,0)",
        "ci-info: |  eth0  | True | 192.0.2.10 | 255.255.255.0 | global | 52:54:00:12:34:56 |",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl root@lab-w-0",
        "[  OK  ] Started Dispatch Password Requests to Console Directory Watch.",
    ],
)
def test_what_helps_to_find_a_fault_stays(line):
    assert shown_lines(f"\x1b[0;32m{line}\x1b[0m\r\n", secret_parts(LOGIN)) == [line]


def test_a_guest_cannot_send_codes_to_our_terminal():
    assert all(line.isprintable() for line in shown_lines("\x1b]0;title\x07\x9b2J\x1bc\u202e\ta", ()))


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        ("", "a\n", "a\n"),
        ("a\na\n", "a\na\na\n", "a\n"),
        ("x" * 3000 + "b\n", "x" * 2500 + "b\nc\n", "c\n"),
        ("a\n", "c\n", "c\n"),
    ],
    ids=["at first", "repeated", "its start is dropped", "begun anew"],
)
def test_following_finds_its_place(before, now, new):
    assert written_since(before, now) == new
