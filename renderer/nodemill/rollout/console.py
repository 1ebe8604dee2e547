"""What a machine has written to its console, fit to be shown. Pure."""

import re
from base64 import b64decode
from collections.abc import Iterable

from nodemill.common.wording import printable
from nodemill.objects.redaction import REDACTED, without_assigned_secrets

_SHORTEST_SECRET = 4
_OVERLAP = 2000  # characters by which we find our place again in a console that has dropped its start
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-~]|[0-~])|[\r\x00]")
_SECRET_SHAPES = re.compile(
    r"""\b[a-z0-9]{6}\.[a-z0-9]{16}\b  # a join token
      | \$[0-9a-z]{1,2}\$[^\s"']{8,}   # a password's hash
      | (?<![\w+/])(?<!ssh-rsa\ )(?<!ssh-ed25519\ )[A-Za-z0-9+/]{60,}=*  # a line of a key, or an encoded file
      | (?<=\w:)\w{20}$                # a password that cloud-init has made up
    """,
    re.VERBOSE,
)


def secret_parts(encoded: str) -> set[str]:
    """The ways in which a Secret's value may show: whole, a line at a time, or as what a line has in quotes."""
    text = b64decode(encoded).decode(errors="replace")
    parts = (encoded, *map(str.strip, text.splitlines()), *re.findall(r'= *"(.*)"', text))
    return {part for part in parts if len(part) >= _SHORTEST_SECRET}


def shown_lines(text: str, secrets: Iterable[str]) -> list[str]:
    text = _TERMINAL_CODES.sub("", text).expandtabs()
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    return [printable(without_assigned_secrets(_SECRET_SHAPES.sub(REDACTED, line))) for line in text.splitlines()]


def written_since(before: str, now: str) -> str:
    """Backends keep only the end of a console, and may start it anew."""
    if now.startswith(before):
        return now.removeprefix(before)
    return now.rpartition(before[-_OVERLAP:])[2]
