"""A Lease: one holder at a time, for as long as it goes on renewing."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http import HTTPStatus

from nodemill.common.errors import BackendError
from nodemill.common.holder import this_process
from nodemill.common.moments import Moment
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
        self._identity = f"{this_process()}_{secrets.token_hex(4)}"
        self._renewed: Moment | None = None
        self._renewing = threading.Lock()
        self.terms = 0  # how often we have taken it, as opposed to keeping it
        # Expiry is timed by our own clock, from when the Lease last changed, as the holder's may be wrong.
        self._last_change = ("", 0.0)

    @property
    def is_held(self) -> bool:
        renewed = self._renewed
        return renewed is not None and renewed.age < _TRUSTED_SECONDS

    @contextmanager
    def contending(self, is_kept: bool = True) -> Iterator[None]:
        """Takes the Lease whenever it is free, and renews it. At the end it is given up, or deleted unless kept."""
        ended = threading.Event()

        def contend() -> None:
            while not ended.wait(_RENEW_SECONDS):
                with suppress(BackendError):  # with no server, our time runs out by itself
                    self.renew()

        self.renew()
        thread = threading.Thread(target=contend, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            self._renewed = None
            with suppress(BackendError):
                if (live := self._api.get(self._name)) and live["spec"].get("holderIdentity") == self._identity:
                    if is_kept:
                        self._write(live, {"holderIdentity": None})
                    else:
                        self._api.delete(live)

    def renew(self) -> None:
        with self._renewing:
            self._try()

    def _try(self) -> None:
        began, now = Moment.now(), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec = {"holderIdentity": self._identity, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": now}
        live = self._api.get(self._name)
        holder = live and live["spec"].get("holderIdentity")
        if holder != self._identity:
            self._renewed = None
            if live and holder and not self._has_expired(live):
                return
            self.terms += 1
        try:
            is_written = self._write(live, spec if holder == self._identity else {**spec, "acquireTime": now})
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return
        self._renewed = began if is_written else None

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
