"""A kind's objects in memory, kept current by a watch. What we write shows in it at once."""

import threading
import time
from collections.abc import Callable
from http import HTTPStatus

from nodemill.common.errors import BackendError, TransientError
from nodemill.kube.client import Api
from nodemill.kube.transport import ApiError
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted

_RESYNC_SECONDS = 1800
_RETRY_SECONDS = 1


class Mirror:
    def __init__(self, api: Api, on_change: Callable[[], None] = lambda: None) -> None:
        self.api = api
        self._on_change = on_change
        self._objects: dict[str, Manifest] = {}
        self._deleted: set[str] = set()  # the UIDs that we know to be gone before the watch does
        self._version = 0  # how far the watch has come
        self._failure: BackendError | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._resync()
        threading.Thread(target=self._follow, daemon=True).start()

    def snapshot(self) -> dict[str, Manifest]:
        """By name. It raises while the watch is broken, so that nobody acts on old news."""
        with self._lock:
            if self._failure:
                raise TransientError(f"cannot watch the {self.api.kind}s: {self._failure}")
            return dict(self._objects)

    def get(self, name: str) -> Manifest | None:
        return self._objects.get(name)

    def record(self, written: Manifest | None) -> None:
        """Takes the server's answer to a write."""
        if written is None:
            return
        if is_deleted(written) and not written["metadata"].get("finalizers"):
            self.forget(written)
        with self._lock:
            if _version_of(written) > self._version:
                self._store(written)

    def forget(self, deleted: Manifest) -> None:
        with self._lock:
            self._deleted.add(deleted["metadata"]["uid"])
            self._remove(deleted)

    def close(self) -> None:
        self._closed.set()

    def _follow(self) -> None:
        resync_at = time.monotonic() + _RESYNC_SECONDS
        while not self._closed.is_set():
            try:
                if self._failure or time.monotonic() > resync_at:
                    self._resync()
                    resync_at = time.monotonic() + _RESYNC_SECONDS
                self._watch()
            except BackendError as error:
                if isinstance(error, ApiError) and error.status == HTTPStatus.GONE:
                    resync_at = 0
                else:
                    self._failure = error
                    self._closed.wait(_RETRY_SECONDS)

    def _resync(self) -> None:
        items, version = self.api.listing()
        with self._lock:
            self._version, self._failure = int(version), None
            self._deleted &= {item["metadata"]["uid"] for item in items}
            self._objects = {name: item for name, item in self._objects.items() if _version_of(item) > self._version}
            for item in items:
                self._store(item)
        self._on_change()

    def _watch(self) -> None:
        for event in self.api.watch(str(self._version)):
            item = event["object"]
            if self._closed.is_set():
                return
            if event["type"] == "ERROR":
                raise ApiError(item.get("code", HTTPStatus.INTERNAL_SERVER_ERROR), item)
            with self._lock:
                self._version = _version_of(item)
                if event["type"] == "DELETED":
                    self._deleted.discard(item["metadata"]["uid"])
                    is_news = self._remove(item)
                else:
                    is_news = event["type"] != "BOOKMARK" and self._store(item)
            if is_news:
                self._on_change()

    def _store(self, item: Manifest) -> bool:
        known = self._objects.get(item["metadata"]["name"])
        if item["metadata"]["uid"] in self._deleted or (known and _version_of(known) >= _version_of(item)):
            return False
        # These are most of an object's size, and nothing here reads them.
        item["metadata"].pop("managedFields", None)
        item.get("status", {}).pop("images", None)
        self._objects[item["metadata"]["name"]] = item
        return True

    def _remove(self, item: Manifest) -> bool:
        known = self._objects.get(item["metadata"]["name"])
        is_known = known is not None and known["metadata"]["uid"] == item["metadata"]["uid"]
        if is_known:
            del self._objects[item["metadata"]["name"]]
        return is_known


def _version_of(item: Manifest) -> int:
    return int(item["metadata"]["resourceVersion"])
