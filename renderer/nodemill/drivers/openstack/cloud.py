"""Requests to one cloud, and its errors as ours.

openstacksdk authenticates and finds the services. Its resource layer is left out: it drops filters and fields in
silence, and takes seconds to wrap a few thousand servers.
"""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

import keystoneauth1.exceptions
import openstack.config
import openstack.connection
import openstack.exceptions
import yaml

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map

Answer = TypeVar("Answer")

PAGE_SIZE = 1000

_TIMEOUT_SECONDS = 120
# 2.60 has tags at creation and in filters, and each server's flavor spelled out. 3.13 shows a volume's group.
_MICROVERSIONS = {"compute": "2.60", "block_storage": "3.13"}
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
_SDK_ERRORS = (keystoneauth1.exceptions.ClientException, openstack.exceptions.SDKException)

# Its warning about a clouds.yaml that is not valid YAML may quote a password.
logging.getLogger("openstack.config").setLevel(logging.ERROR)


class RefusedError(BackendError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Cloud:
    def __init__(self, name: str) -> None:
        self.label = f"the cloud {name}"
        self.time: datetime | None = None  # of its last answer that had a date, so never ahead of its clock
        self._name = name
        self._connecting = threading.Lock()
        self._connection: Any = None
        self._entry: Map = {}  # of clouds.yaml, as the connection was made from it

    @cached_property
    def project(self) -> str:
        return str(self._guarded(lambda connection: connection.current_project_id))

    @property
    def has_volumes(self) -> bool:
        """Whether the catalog has Cinder for our region and interface. A Cinder that is down still counts."""

        def is_offered(connection: Any) -> bool:
            config, service = connection.config, "block-storage"
            catalog = connection.session.auth.get_access(connection.session).service_catalog
            urls = catalog.get_urls(
                service_type=config.get_service_type(service),
                interface=config.get_interface(service),
                region_name=config.get_region_name(service),
            )
            return bool(config.has_service(service) and (urls or config.get_endpoint(service)))

        return self._guarded(is_offered)

    def request(self, service: str, method: str, path: str, body: Map | None = None, **query: object) -> Map:
        def send(connection: Any) -> Any:
            return getattr(connection, service).request(
                path, method, json=body, params=query, microversion=_MICROVERSIONS.get(service), raise_exc=False
            )

        response = self._guarded(send)
        with suppress(KeyError, ValueError):
            self.time = parsedate_to_datetime(response.headers["Date"]).replace(tzinfo=UTC)
        if response.status_code < 400:
            return dict(response.json() or {}) if response.content else {}  # Neutron answers a new tag with null
        message = f"{self.label} answered {response.status_code} to {method} {path}: {_reason(response)}"
        if response.status_code in _TRANSIENT_STATUSES:
            raise TransientError(message)
        raise RefusedError(message, response.status_code)

    def find(self, service: str, method: str, path: str, body: Map | None = None) -> Map | None:
        """As `request`, with None for what is not there."""
        try:
            return self.request(service, method, path, body)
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
        if self._connection:
            self._connection.close()

    def _guarded(self, action: Callable[[Any], Answer]) -> Answer:
        try:
            return self._connected(action)
        except (keystoneauth1.exceptions.RetriableConnectionFailure, keystoneauth1.exceptions.HttpServerError) as error:
            raise TransientError(f"{self.label}: {error}") from None
        except _SDK_ERRORS as error:
            raise BackendError(f"{self.label}: {error}") from None

    def _connected(self, action: Callable[[Any], Answer]) -> Answer:
        """After a failure clouds.yaml is read again, as the credentials may have been rotated."""
        connection = self._connection or self._current_connection()
        try:
            return action(connection)
        except _SDK_ERRORS as error:
            current = self._current_connection()
            # Only logging in raises HttpError. After any other error the request may have arrived.
            if current is connection or not isinstance(error, keystoneauth1.exceptions.HttpError):
                raise
        return action(current)

    def _current_connection(self) -> Any:
        with self._connecting:
            region = self._read_entry()
            if region.config != self._entry:
                entry = deepcopy(region.config)  # the SDK adds to it
                connection = openstack.connection.Connection(config=region)
                self._refuse_a_move(connection)
                self._connection, self._entry = connection, entry
            return self._connection

    def _read_entry(self) -> Any:
        try:
            return openstack.config.get_cloud_region(
                cloud=self._name, api_timeout=_TIMEOUT_SECONDS, app_name="nodemill"
            )
        except yaml.MarkedYAMLError as error:  # whose text may quote a password
            mark = error.context_mark or error.problem_mark
            raise BackendError(f"{f'{mark.name}:{mark.line + 1}' if mark else self.label}: not valid YAML") from None

    def _refuse_a_move(self, connection: Any) -> None:
        """In another project or region, every machine would seem to be gone."""
        if "project" not in vars(self):
            return
        if (connection.current_project_id, connection.config.region_name) != (self.project, self._entry["region_name"]):
            fix = "change it back, or restart nodemill if that is meant"
            raise BackendError(f"{self.label}: clouds.yaml now names another project or region; {fix}")


def _reason(response: Any) -> str:
    try:
        (fault,) = response.json().values()
        text = str(fault["message"])
    except (ValueError, KeyError, TypeError, AttributeError):
        text = response.reason
    # Nova repeats a field that it refuses, and that may be the user data.
    return re.sub(r"[A-Za-z0-9+/=]{80,}", "…", text)[:500]
