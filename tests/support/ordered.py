"""One story of an ordered rollout, for any way to run the machines."""

from datetime import UTC, datetime, timedelta

WAVES = ["canary", "general", "last"]
SURGING = {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}}


def policy(is_open, soak="3s"):
    """With a window that is open for some hours yet, or that opens in some."""
    start = datetime.now(UTC) + timedelta(hours=-1 if is_open else 5)
    window = {"start": f"{start:%H}:00", "duration": "5h"}
    return {"order": [[name] for name in WAVES[:-1]], "canary": {"machines": 1, "soak": soak}, "windows": [window]}


def groups(image, **keys):
    """`general` may never run short."""
    own = {
        "canary": {"machineCount": 1},
        "general": {"machineCount": 2, "rolloutStrategy": SURGING},
        "last": {"machineCount": 1},
    }
    return {name: {"machineImage": image, **own[name], **keys} for name in WAVES}


class Story:
    """`look` gives the machines that serve, as their names by group. Call `watch` all along."""

    def __init__(self, look):
        self._look = look
        self.restart()

    def restart(self):
        self.original, self.touched = self._look(), []

    def watch(self):
        """Gives the groups of which no original machine serves any more."""
        serving = self._look()
        assert len(serving["general"]) >= 2
        renewed = [name for name in WAVES if serving[name].isdisjoint(self.original[name])]
        for name in (name for name in WAVES if serving[name] != self.original[name] and name not in self.touched):
            assert all(len(serving[other]) == len(self.original[other]) and other in renewed for other in self.touched)
            self.touched.append(name)
        return renewed

    def has_ended(self):
        return self.watch() == WAVES and all(self._look().values())
