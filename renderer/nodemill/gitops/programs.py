"""Running the user's own git, helm and kustomize."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from nodemill.common.errors import InputError, Problem
from nodemill.objects.redaction import without_quoted_secrets

_MOST_LINES = 6


def run(*command: str | Path, folder: str | Path | None = None, environment: Mapping[str, str] = {}) -> bytes:
    """What the program printed. If it fails, the error is its own message."""
    try:
        done = subprocess.run(
            command, cwd=folder, env={**os.environ, **environment}, stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise InputError(Problem(f"this needs {command[0]}, which is not installed")) from None
    if done.returncode:
        raise failure(str(command[0]), done.stderr)
    return done.stdout


def failure(program: str, message: bytes) -> InputError:
    lines = [
        line.strip() for line in without_quoted_secrets(message.decode(errors="replace")).splitlines() if line.strip()
    ]
    text = " ".join(line for line in lines[-_MOST_LINES:] if not line.startswith("Use --debug flag"))
    return InputError(Problem(text or "it failed without a word", program))
