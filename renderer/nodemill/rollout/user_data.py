"""From a ConfigMap's cloud-init data to what a machine gets, with its secrets."""

from base64 import b64decode
from collections.abc import Callable
from typing import Any

import yaml

from nodemill.common.trees import Map
from nodemill.objects.cloud_config import user_data

SecretReader = Callable[[str, str], str]  # from a Secret's name and a key, to the value in base64


def with_secrets(text: str, read_secret: SecretReader) -> str:
    def filled_in(entry: Any) -> Any:
        if not isinstance(entry, dict) or not (source := entry.get("contentFrom") or entry.get("passwdFrom")):
            return entry
        encoded = read_secret(source["secret"]["name"], source["secret"]["key"])
        rest = {field: value for field, value in entry.items() if not field.endswith("From")}
        if "contentFrom" in entry:
            # In base64, so that cloud-init takes no part of it for a template.
            return rest | {"content": encoded, "encoding": "base64"}
        return rest | {"passwd": b64decode(encoded).decode()}

    if "contentFrom" not in text and "passwdFrom" not in text:
        return text  # which may be a script, or anything else that cloud-init reads
    config = yaml.load(text, yaml.CSafeLoader)
    return user_data(
        config | {key: list(map(filled_in, config[key])) for key in ("write_files", "users") if key in config}
    )


def with_files(text: str, files: list[Map]) -> str:
    config = yaml.load(text, yaml.CSafeLoader)
    return user_data(config | {"write_files": [*config.get("write_files", ()), *files]})
