"""cloud-init data as text, as a VNode group's ConfigMap holds it."""

import re

from nodemill.common.checksums import canonical_json
from nodemill.common.trees import Map

USER_DATA_KEY = "user-data"
JOIN_KEY = "join-configuration"


def user_data(config: Map) -> str:
    """YAML with a line of JSON for each entry: both engines write it to the byte, and it diffs well."""
    lines = ["#cloud-config"]
    for key, value in sorted(config.items()):
        if isinstance(value, list):
            lines += [f"{key}:", *map(_list_entry, value)]
        else:
            lines.append(f"{key}: {canonical_json(value)}")
    text = "\n".join(lines) + "\n"
    # As under Cluster API, {{ local_hostname }} and the like are for cloud-init to fill in.
    return f"## template: jinja\n{text}" if "{{" in text else text


def _list_entry(item: object) -> str:
    if isinstance(item, dict) and "{{" in canonical_json(item):
        return "- " + "\n  ".join(f"{field}: {_scalar(value, '    ')}" for field, value in sorted(item.items()))
    return f"- {_scalar(item, '  ')}"


def _scalar(value: object, indent: str) -> str:
    """cloud-init expands Jinja before it parses the YAML, so text with a template must not be escaped."""
    if not isinstance(value, str) or "{{" not in value or re.search("[\r\x1b\u2028\u2029]", value):
        return canonical_json(value)
    header = "|2+" if value.endswith("\n") else "|2-"
    text = value.removesuffix("\n")
    spare = "\n" if text.endswith("%}") else ""  # Jinja drops the line break after a tag
    return f"{header}\n{text}".replace("\n", f"\n{indent}") + spare
