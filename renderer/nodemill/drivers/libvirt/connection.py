"""A connection to one libvirtd. It is opened in the background, as a host that is down may take minutes to say so."""

import threading
import time
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

import libvirt

from nodemill.drivers.libvirt.ssh import with_known_hosts

_KEEPALIVE_SECONDS, _KEEPALIVE_COUNT = 5, 6


class Connection:
    def __init__(self, uri: str) -> None:
        self._uri = uri
        self._attempt: Future[Any] | None = None
        self._began = 0.0
        self._beginning = threading.Lock()

    @property
    def is_cut_off(self) -> bool:
        return self._open is not None and not self._open.isAlive()

    def begin(self) -> Future[Any]:
        _start_event_loop()
        with self._beginning:
            if self._attempt is None:
                self._attempt, self._began = Future(), time.monotonic()
                threading.Thread(target=self._connect, args=(self._attempt,), daemon=True).start()
            return self._attempt

    def handle(self, patience: float | None = None) -> Any:
        """Raises TimeoutError once the attempt is that old, and lets it go on. One that has failed is made anew."""
        attempt = self.begin()
        wait([attempt], None if patience is None else max(self._began + patience - time.monotonic(), 0))
        if attempt.done() and attempt.exception():
            self._attempt = None
        return attempt.result(0)

    def close(self) -> None:
        if handle := self._open:
            self._attempt = None
            handle.close()

    @property
    def _open(self) -> Any:
        attempt = self._attempt
        return attempt.result() if attempt and attempt.done() and not attempt.exception() else None

    def _connect(self, attempt: Future[Any]) -> None:
        try:
            with with_known_hosts(self._uri) as uri:
                handle = libvirt.open(uri)
            handle.setKeepAlive(_KEEPALIVE_SECONDS, _KEEPALIVE_COUNT)
            attempt.set_result(handle)
        except Exception as error:
            attempt.set_exception(error)


@cache
def _start_event_loop() -> None:
    """Keepalives need it, and they turn a host that has gone silent into an error."""

    def run() -> None:
        while True:
            libvirt.virEventRunDefaultImpl()

    libvirt.registerErrorHandler(lambda context, error: None, None)  # or libvirt prints each one as well
    libvirt.virEventRegisterDefaultImpl()
    threading.Thread(target=run, daemon=True).start()
