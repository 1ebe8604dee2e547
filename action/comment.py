"""Posts standard input on the pull request, in place of an earlier comment that has the same first line."""

import itertools
import json
import os
import sys
from collections.abc import Iterator
from typing import Any
from urllib.request import Request, urlopen

_PAGE_SIZE = 100


def _call(method: str, path: str, body: str | None = None) -> Any:
    # The runner gives the API's address, which is another on GitHub Enterprise.
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}"
    headers = {"Authorization": f"Bearer {os.environ['TOKEN']}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps({"body": body}).encode()
    with urlopen(Request(url, data, headers, method=method), timeout=60) as response:
        return json.load(response)


def _comments(pull_request: str) -> Iterator[Any]:
    for page in itertools.count(1):
        yield from (found := _call("GET", f"{pull_request}/comments?per_page={_PAGE_SIZE}&page={page}"))
        if len(found) < _PAGE_SIZE:
            return


def post(pull_request: str, body: str) -> None:
    marker = body.partition("\n")[0]
    if earlier := next((item for item in _comments(pull_request) if item["body"].startswith(marker)), None):
        _call("PATCH", f"comments/{earlier['id']}", body)
    else:
        _call("POST", f"{pull_request}/comments", body)


if __name__ == "__main__":
    try:
        post(os.environ["PULL_REQUEST"], sys.stdin.buffer.read().decode())
    except OSError as error:
        sys.exit(str(error))
