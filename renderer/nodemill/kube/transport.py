"""Requests to an API server, with retries, and its failures as ours."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from http import HTTPStatus
from itertools import count
from typing import Any
from urllib.parse import urlencode

import urllib3

from nodemill.common.errors import BackendError, InputError, TransientError
from nodemill.common.trees import Map, lookup
from nodemill.kube.connection import Connection
from nodemill.kube.kubeconfig import Access

WATCH_SECONDS = 300

_CONNECT_SECONDS, _ANSWER_SECONDS = 10, 70
_ATTEMPTS, _THROTTLED_ATTEMPTS = 4, 12
_LONGEST_PAUSE = 10.0


class ApiError(BackendError):
    """The server refused."""

    def __init__(self, status: int, answer: Map) -> None:
        super().__init__(answer.get("message") or f"the API server answered {status}")
        self.status = status
        self.causes: list[Map] = lookup(answer, ("details", "causes")) or []


class Transport:
    def __init__(self, access: Access) -> None:
        self._access, self._connection = access, Connection(access)
        self.sent: Counter[str] = Counter()  # by method

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        content_type: str = "application/json",
        retries_throttling: bool = True,
        **query: object,
    ) -> Map:
        for attempt in count(1):
            pause = 0.2 * 2**attempt
            try:
                response = self._send(method, path, query, body, content_type)
            except TransientError:
                if attempt >= _ATTEMPTS:
                    raise
            else:
                answer = _parsed(response.data)
                if response.status < HTTPStatus.MULTIPLE_CHOICES:
                    return answer
                if response.status == HTTPStatus.UNAUTHORIZED and attempt == 1 and self._log_in_again():
                    continue
                is_throttled = response.status == HTTPStatus.TOO_MANY_REQUESTS and retries_throttling
                if not is_throttled and response.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise ApiError(response.status, answer)
                if attempt >= (_THROTTLED_ATTEMPTS if is_throttled else _ATTEMPTS):
                    raise TransientError(str(ApiError(response.status, answer)))
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = int(asked)
            time.sleep(min(pause, _LONGEST_PAUSE))
        raise AssertionError

    def stream(self, path: str, **query: object) -> Iterator[Map]:
        """A watch's events, until the server ends it."""
        query |= {"watch": "true", "timeoutSeconds": WATCH_SECONDS}
        response = self._send("GET", path, query, patience=WATCH_SECONDS + _CONNECT_SECONDS, preload_content=False)
        try:
            if response.status == HTTPStatus.UNAUTHORIZED:
                self._log_in_again()  # for the next watch
            if response.status != HTTPStatus.OK:
                raise ApiError(response.status, _parsed(response.data))
            for line in response:
                yield json.loads(line)
        except (urllib3.exceptions.HTTPError, ValueError):
            raise TransientError(f"the connection to {self._connection.server} was lost") from None
        finally:
            response.close()

    def _log_in_again(self) -> bool:
        """Reads credentials that may have been rotated. A kubeconfig that now names another server is not followed."""
        try:
            fresh = Connection(self._access)
        except InputError:
            return False
        if is_same_server := fresh.server == self._connection.server:
            self._connection = fresh
        return is_same_server

    def _send(
        self,
        method: str,
        path: str,
        query: Map,
        body: object = None,
        content_type: str = "application/json",
        patience: float = _ANSWER_SECONDS,
        preload_content: bool = True,
    ) -> Any:
        self.sent[method] += 1
        server = self._connection.server
        parameters = urlencode({name: value for name, value in query.items() if value})
        headers = {"Accept": "application/json", "Content-Type": content_type, "User-Agent": "nodemill"}
        try:
            return self._connection.request(
                method,
                f"{path}?{parameters}".removesuffix("?"),
                headers,
                body=None if body is None else json.dumps(body, ensure_ascii=False).encode(),
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=patience),
                retries=False,
                preload_content=preload_content,
            )
        except urllib3.exceptions.HTTPError as error:
            raise TransientError(f"cannot reach the API server {server}: {error.__cause__ or error}") from None


def _parsed(content: bytes) -> Map:
    """A proxy in front of the server may answer with a page of its own."""
    try:
        answer = json.loads(content)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
