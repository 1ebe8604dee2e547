"""The shape that all objects share."""

from typing import Any

Manifest = dict[str, Any]
