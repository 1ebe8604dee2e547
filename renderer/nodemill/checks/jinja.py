"""cloud-init takes the whole user data for one Jinja template, and drops all of it for one fault."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from nodemill.builders.kubeadm.build import DEFAULT_NODE_NAME
from nodemill.checks.machines import SPEC, runs_cloud_init
from nodemill.common.memo import shared
from nodemill.common.trees import KeyPath, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.model import NodeGroup
from nodemill.objects.kubeadm import JOIN

if TYPE_CHECKING:
    from jinja2 import Environment

_TAG = re.compile(r"\{[{%#]")
_RAW = re.compile(r"\{%[-+]? *raw *[-+]?%}")
_TAG_AT_LINE_END = re.compile(r"(?<![-+])[%#]}\n")
_COMMANDS = ("bootCommands", "preKubeadmCommands", "postKubeadmCommands")
# The top-level keys whose text becomes a control plane's files and flags.
_OF_CONTROL_PLANES = ("apiServer", "azimuthAuthorizationWebhook", "etcd", "oidc")
# The top level of `cloud-init query --all`, which repeats the keys of v1.
_VARIABLES = frozenset(
    """
    availability_zone base64_encoded_keys cloud_id cloud_name distro distro_release distro_version ds features
    instance_id kernel_release local_hostname machine merged_cfg merged_system_cfg platform public_ssh_keys
    python_version region sensitive_keys subplatform sys_info system_info system_platform v1 variant
    """.split()  # noqa: SIM905
)


def check(draft: Draft, group: NodeGroup) -> None:
    texts = dict(_texts_with_tags(draft, group)) if runs_cloud_init(group) else {}
    if not texts:
        return
    if group.has_vnodes and not any("{{" in text for text in texts.values()):  # so their data is no template
        for key in (key for key, text in texts.items() if _RAW.search(text)):
            draft.warn("literal-tag", key)
        return
    # A block may open in one command and close in the next, so the parts count only if the whole fails.
    whole = _unknown_variables("\n".join(texts.values()))
    for key, text in texts.items():
        if whole is None and _unknown_variables(text) is None:
            draft.warn("jinja-syntax", key)
        for name in (_unknown_variables(text) or ()) if whole != () else ():
            if whole is None or name in whole:
                draft.warn("jinja-variable", key, name=name)
        if _joins_lines(_as_block(key, text, group)):
            draft.warn("joined-line", key)


def _texts_with_tags(draft: Draft, group: NodeGroup) -> Iterator[tuple[KeyPath, str]]:
    """Each as cloud-init will see it."""
    for key, text in _tags_in_spec(draft.settings.get(SPEC[0])):
        if group.has_vnodes and key[1] == JOIN and (key[-1] == "name" or "join" not in group.bootstrap.content):
            continue
        if key[1] == "files" and lookup(draft.settings, (*key[:3], "contentFormat")) == "Template":
            continue  # Cluster API fills that in first
        is_quoted = key[1] in _COMMANDS and not group.has_vnodes
        yield key, json.dumps(text, ensure_ascii=False) if is_quoted else text
    yield from _tags(draft.settings.get("sshAuthorizedKeys"), ("sshAuthorizedKeys",))
    for name in _OF_CONTROL_PLANES if group.is_control_plane else ():
        yield from _tags(draft.release.settings[name], (name,))


@shared
def _tags_in_spec(spec: Any) -> list[tuple[KeyPath, str]]:
    return [(key, text) for key, text in _tags(spec, SPEC) if (key[-1], text) != ("name", DEFAULT_NODE_NAME)]


def _tags(tree: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(tree, dict | list):
        for step, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from _tags(item, (*path, step))
    elif isinstance(tree, str) and _TAG.search(tree):
        yield path, tree


def _as_block(key: KeyPath, text: str, group: NodeGroup) -> str:
    """The lines of a text that stands in a YAML block, each with the line break that it needs there."""
    if group.has_vnodes:
        return text.removesuffix("\n") if "{{" in text else ""
    return (text[:-1] if text.endswith("\n") else f"{text}\n") if key[-1] == "content" else ""


@cache
def _jinja() -> "Environment":
    """With the settings of cloud-init."""
    from jinja2 import Environment

    return Environment(extensions=["jinja2.ext.do"], trim_blocks=True, keep_trailing_newline=True)


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    """The type and the text of each, up to the first fault."""
    from jinja2 import TemplateSyntaxError

    with suppress(TemplateSyntaxError):
        yield from (token[1:] for token in _jinja().lex(text))


def _joins_lines(block: str) -> bool:
    tokens = _tokens(block) if _TAG_AT_LINE_END.search(block) else ()
    return any(kind.endswith("_end") and _TAG_AT_LINE_END.search(text) for kind, text in tokens)


def _hides_shell_code(template: str) -> bool:
    """Whether the shell's ${#name} opens a comment."""
    pairs = pairwise(_tokens(template)) if "${#" in template else ()
    return any(before.endswith("$") and kind == "comment_begin" for (_, before), (kind, _) in pairs)


@lru_cache(maxsize=1024)
def _unknown_variables(text: str) -> tuple[str, ...] | None:
    """None if it is no template. It is only parsed, since running a user's template could take any time."""
    from jinja2 import TemplateSyntaxError, nodes

    def name_of(node: nodes.Node | None) -> str | None:
        match node:
            case nodes.Getattr(node=nodes.Name(name="v1"), attr=key) if key not in _VARIABLES:
                return f"v1.{key}"
        return node.name if isinstance(node, nodes.Name) else None

    jinja = _jinja()
    try:
        tree = jinja.parse(text)
        used = set(filter(None, map(name_of, tree.find_all((nodes.Name, nodes.Getattr)))))
    except (TemplateSyntaxError, RecursionError, ValueError):
        return None
    known = {*_VARIABLES, *jinja.globals, "loop", *(macro.name for macro in tree.find_all(nodes.Macro))}
    known.update(name.name for name in tree.find_all(nodes.Name) if name.ctx != "load")
    for call in tree.find_all((nodes.Filter, nodes.Test)):
        if call.name not in (jinja.filters if isinstance(call, nodes.Filter) else jinja.tests):
            return None
        if call.name in ("d", "default", "defined", "undefined"):
            known.add(name_of(call.node) or "")
    return None if _hides_shell_code(text) else tuple(sorted(used - known))
