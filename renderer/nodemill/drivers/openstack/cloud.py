"""Requests to one cloud, and its errors as ours.

openstacksdk authenticates and finds the services. Its resource layer is left out: it drops filters and fields in
silence, and takes seconds to wrap a few thousand servers.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, urlsplit

import keystoneauth1.exceptions
import openstack
import openstack.exceptions
import yaml

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map

PAGE_SIZE = 1000

_TIMEOUT_SECONDS = 120
# 2.60 has tags at creation and in filters, and each server's flavor spelled out.
_MICROVERSIONS = {"compute": "2.60"}
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}


class RefusedError(BackendError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Cloud:
    def __init__(self, name: str) -> None:
        self.label = f"the cloud {name}"
        self.time: datetime | None = None  # of its last answer that had a date, so never ahead of its clock
        self._name = name

    @cached_property
    def _connection(self) -> Any:
        try:
            return openstack.connect(cloud=self._name, api_timeout=_TIMEOUT_SECONDS, app_name="nodemill")
        except yaml.MarkedYAMLError as error:  # whose text may quote a password
            mark = error.context_mark or error.problem_mark
            raise BackendError(f"{f'{mark.name}:{mark.line + 1}' if mark else self.label}: not valid YAML") from None

    @cached_property
    def project(self) -> str:
        return str(self._guarded(lambda: self._connection.current_project_id))

    @cached_property
    def has_volumes(self) -> bool:
        return bool(self._guarded(lambda: self._connection.session.get_all_version_data(service_type="block-storage")))

    def request(self, service: str, method: str, path: str, body: Map | None = None, **query: object) -> Map:
        def send() -> Any:
            proxy = getattr(self._connection, service)
            return proxy.request(
                path, method, json=body, params=query, microversion=_MICROVERSIONS.get(service), raise_exc=False
            )

        response = self._guarded(send)
        with suppress(KeyError, ValueError):
            self.time = parsedate_to_datetime(response.headers["Date"]).replace(tzinfo=UTC)
        if response.status_code < 400:
            return dict(response.json()) if response.content else {}
        message = f"{self.label} answered {response.status_code} to {method} {path}: {_reason(response)}"
        if response.status_code in _TRANSIENT_STATUSES:
            raise TransientError(message)
        raise RefusedError(message, response.status_code)

    def find(self, service: str, method: str, path: str) -> Map | None:
        """As `request`, with None for what is not there."""
        try:
            return self.request(service, method, path)
        except RefusedError as error:
            if error.status == 404:
                return None
            raise

    def each(self, service: str, path: str, **query: object) -> Iterator[Map]:
        """Every item of a collection, a page at a time. Unknown filters are dropped in silence, so check the result."""
        kind = path.strip("/").split("/")[0].replace("os-", "").replace("-", "_")
        query = {"limit": PAGE_SIZE, **query}
        while True:
            page = self.request(service, "GET", path, **query)  # type: ignore[arg-type]
            yield from page[kind]
            following = next(
                (link["href"] for link in page.get(f"{kind}_links", ()) if link["rel"] == "next"), page.get("next")
            )
            if not following or not page[kind]:
                return
            query["marker"] = parse_qs(urlsplit(following).query)["marker"][0]

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()

    def _guarded(self, action: Any) -> Any:
        try:
            return action()
        except (keystoneauth1.exceptions.RetriableConnectionFailure, keystoneauth1.exceptions.HttpServerError) as error:
            raise TransientError(f"{self.label}: {error}") from None
        except (keystoneauth1.exceptions.ClientException, openstack.exceptions.SDKException) as error:
            raise BackendError(f"{self.label}: {error}") from None


def _reason(response: Any) -> str:
    try:
        (fault,) = response.json().values()
        text = str(fault["message"])
    except (ValueError, KeyError, TypeError, AttributeError):
        text = response.reason
    # Nova repeats a field that it refuses, and that may be the user data.
    return re.sub(r"[A-Za-z0-9+/=]{80,}", "…", text)[:500]
