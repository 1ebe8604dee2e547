"""`machineImage` templates: a closed part of Helm's language, which both engines evaluate by one grammar."""

import re
from collections.abc import Callable
from functools import cache

from nodemill.common.assets import KEYS, TABLES
from nodemill.common.text import as_text
from nodemill.common.trees import lookup
from nodemill.groups.findings import Draft

_RULES = TABLES["image"]
_ACTION: re.Pattern[str] = re.compile(_RULES["action"])
_PLAIN_TEXT = re.compile(_RULES["plainText"])
_KEY = ("machineImage",)
_FUNCTIONS: dict[str, Callable[..., str]] = {
    "default": lambda text, fallback: text or fallback,
    "lower": str.lower,
    "replace": str.replace,
    "toString": str,
    "trim": str.strip,
    "trimPrefix": str.removeprefix,
    "trimSuffix": str.removesuffix,
    "trunc": lambda text, length: text[: int(length)],
    "upper": str.upper,
}


def image_name(draft: Draft, version: str) -> str:
    template = as_text(draft.settings.get("machineImage"))
    if len(template) > _RULES["longest"]:
        draft.refuse("longImage", _KEY, _RULES["longest"])
        return template
    return _ACTION.sub(lambda action: _evaluate(action[0], draft, version), template)


@cache
def _parse(action: str) -> tuple[str, list[list[str]]] | None:
    """The action's source, and its calls, each a function and its arguments."""
    if not re.fullmatch(_RULES["grammar"], action):
        return None
    source, *tokens = re.findall(_RULES["token"], action)
    calls: list[list[str]] = []
    for token in tokens:
        if token == "|":
            calls.append([])
        else:
            calls[-1].append(token.strip('"'))
    return source, calls


def _evaluate(action: str, draft: Draft, version: str) -> str:
    if (parsed := _parse(action)) is None:
        draft.refuse("imageSyntax", _KEY, action)
        return action
    source, calls = parsed
    path = source.split(".")[2:]
    if path[0] in KEYS["notInImageNames"]:
        draft.refuse("imageSecret", _KEY, source)
        return action
    builtin = {
        ".Release.Name": draft.release.name,
        ".Release.Namespace": draft.release.namespace,
        ".Values.kubernetesVersion": version,
    }
    value = builtin[source] if source in builtin else lookup(draft.release.settings, path)
    text = None if isinstance(value, dict | list) else as_text(value)
    has_fallback = text == "" and any(function == "default" for function, *_ in calls)
    if text is None or not (has_fallback or _PLAIN_TEXT.fullmatch(text)):
        # A missing version has an error of its own.
        if source != ".Values.kubernetesVersion":
            draft.refuse("imageValue", _KEY, source)
        return action
    for function, *arguments in [*calls, ["toString"]]:
        if len(text) > _RULES["longest"]:  # before every call and after the last, as each replace can multiply it
            draft.refuse("longImage", _KEY, _RULES["longest"])
            return action
        text = _FUNCTIONS[function](text, *arguments)
    return text
