"""What the controller has to say: a log line, and an Event on the object that it is about."""

import logging
from contextlib import suppress
from typing import cast

from nodemill.common.errors import BackendError
from nodemill.common.moments import timestamp
from nodemill.common.parallel import in_parallel
from nodemill.common.wording import printable
from nodemill.kube.client import Api
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import owner_reference

log = logging.getLogger("nodemill")

_LONGEST_MESSAGE = 1000


class Journal:
    def __init__(self, events: Api) -> None:
        self._events = events
        self._pending: list[Manifest] = []

    def note(self, about: Manifest | None, reason: str, message: str, is_warning: bool = False) -> None:
        name = about["metadata"]["name"] if about else ""
        log.log(
            logging.WARNING if is_warning else logging.INFO, "%s", printable(f"{name}: {message}".removeprefix(": "))
        )
        if about is None:
            return
        now = timestamp()
        event = {
            "metadata": {"generateName": f"{name}."},
            "involvedObject": {**owner_reference(about), "namespace": about["metadata"]["namespace"]},
            "type": "Warning" if is_warning else "Normal",
            "reason": reason,
            "message": message[:_LONGEST_MESSAGE],
            "source": {"component": "nodemill"},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        self._pending.append(cast(Manifest, event))

    def flush(self) -> None:
        """An Event that cannot be written is in the log, and must not hold up the work."""
        pending, self._pending = self._pending, []
        with suppress(BackendError):
            in_parallel(self._events.create, pending)
