"""Kubernetes node groups as immutable, checksum-named manifests."""

from importlib import import_module
from typing import TYPE_CHECKING

from nodemill.common.errors import BackendError, InputError, NodemillError, Problem

if TYPE_CHECKING:
    from nodemill.api import Plan, Values, apply, lint, load_values, make_plan, render, to_yaml

__all__ = [
    "BackendError",
    "InputError",
    "NodemillError",
    "Plan",
    "Problem",
    "Values",
    "apply",
    "lint",
    "load_values",
    "make_plan",
    "render",
    "to_yaml",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, as every command passes through here and most need little of it."""
    if name not in __all__:
        raise AttributeError(f"module 'nodemill' has no attribute {name!r}")
    return getattr(import_module("nodemill.api"), name)


def __dir__() -> list[str]:
    return __all__
