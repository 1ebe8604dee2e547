"""Warnings about values. Each has a stable code, under which `chart/files/findings.yaml` has its text."""

import re
from functools import cache

from nodemill.common.assets import chart_data
from nodemill.common.errors import Problem
from nodemill.common.trees import Map


class Finding(Problem):
    """Its code is no field of the tuple, since programs unpack a Problem into three."""

    code: str

    @property
    def is_note(self) -> bool:
        return bool(catalog()[self.code].get("note"))

    def at(self, source: str) -> "Finding":
        moved = self._replace(source=source)
        moved.code = self.code
        return moved

    def __str__(self) -> str:
        return f"{super().__str__()} [{self.code}]"


@cache
def catalog() -> dict[str, Map]:
    return {code: entry for subject in chart_data("files/findings.yaml").values() for code, entry in subject.items()}


def finding(code: str, source: str = "", key: str = "", /, **words: object) -> Finding:
    text = "{effect}; {fix}".format_map(catalog()[code])
    found = Finding(re.sub("<([a-z]+)>", lambda blank: str(words[blank[1]]), text), source, key)
    found.code = code
    return found
