"""A Lease: one holder at a time, for as long as it goes on renewing."""

import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http import HTTPStatus

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.kube.client import Api
from nodemill.kube.transport import ApiError
from nodemill.objects.manifest import Manifest

LEASE_SECONDS = 15

_TRUSTED_SECONDS = 10  # the rest is for a holder to notice its loss before anyone else starts
_RENEW_SECONDS = 2


class Lease:
    def __init__(self, api: Api, name: str) -> None:
        self._api, self._name = api, name
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._held_until = 0.0
        # Expiry is timed by our own clock, from when the Lease last changed, as the holder's may be wrong.
        self._last_change = ("", 0.0)

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._held_until

    @contextmanager
    def contending(self) -> Iterator[None]:
        """Takes the Lease whenever it is free, renews it, and at the end gives it up."""
        ended = threading.Event()

        def contend() -> None:
            while not ended.wait(_RENEW_SECONDS):
                with suppress(BackendError):  # with no server, our time runs out by itself
                    self._try()

        self._try()
        thread = threading.Thread(target=contend, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            self._held_until = 0
            with suppress(BackendError):
                if (live := self._api.get(self._name)) and live["spec"].get("holderIdentity") == self._identity:
                    self._write(live, {"holderIdentity": None})

    def _try(self) -> None:
        began, now = time.monotonic(), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec = {"holderIdentity": self._identity, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": now}
        live = self._api.get(self._name)
        holder = live and live["spec"].get("holderIdentity")
        if live and holder not in (None, "", self._identity) and not self._has_expired(live):
            self._held_until = 0
            return
        try:
            is_written = self._write(live, spec if holder == self._identity else {**spec, "acquireTime": now})
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return
        self._held_until = began + _TRUSTED_SECONDS if is_written else 0

    def _has_expired(self, live: Manifest) -> bool:
        if self._last_change[0] != live["metadata"]["resourceVersion"]:
            self._last_change = (live["metadata"]["resourceVersion"], time.monotonic())
        return bool(time.monotonic() - self._last_change[1] > live["spec"].get("leaseDurationSeconds", LEASE_SECONDS))

    def _write(self, live: Manifest | None, spec: Map) -> Manifest | None:
        if live is None:
            return self._api.create({"metadata": {"name": self._name}, "spec": spec})
        return self._api.patch(
            self._name, {"metadata": {"resourceVersion": live["metadata"]["resourceVersion"]}, "spec": spec}
        )
