"""Resolves keys once for all groups that inherit them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

from nodemill.common.memo import shared
from nodemill.common.trees import Map
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.model import ReleaseSettings
from nodemill.values.layers import Values

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def reads_only(*keys: str) -> Callable[[Callable[[Draft, *Arguments], Result]], Callable[[Draft, *Arguments], Result]]:
    """Shares a function's result between groups that inherit all of `keys`.

    The function gets a draft with those keys alone, and with no name or place in the values, so nothing of one group
    can leak into the next. If it finds a fault, it runs again for each group, whose name and line the fault needs.
    """

    def settings(values: tuple[Any, ...]) -> Map:
        return {key: value for key, value in zip(keys, values, strict=False) if value is not None}

    def decorate(function: Callable[[Draft, *Arguments], Result]) -> Callable[[Draft, *Arguments], Result]:
        @shared
        def for_any_group(release: ReleaseSettings, *inputs: Any) -> tuple[Result, bool]:
            findings = Findings(Values({}), set())
            result = function(Draft("", (), settings(inputs), release, findings), *inputs[len(keys) :])
            return result, bool(findings.problems or findings.warnings)

        @wraps(function)
        def for_this_group(draft: Draft, *arguments: *Arguments) -> Result:
            result, has_faults = for_any_group(draft.release, *map(draft.settings.get, keys), *arguments)
            return function(draft, *arguments) if has_faults else result

        return for_this_group

    return decorate
