"""What must hold of a vault after any fault."""

import json
import uuid
from collections import Counter

from tests.support.waiting import eventually


def assert_tidy(vault):
    """The repository is sound, and no lock or temporary file of Verger's is left."""
    assert vault.git("fsck", "--no-dangling", "--strict") == ""
    assert not [*vault.root.rglob("*.lock"), *vault.root.rglob("*verger-*")]


async def ledger(vault):
    """Every entry, oldest first."""
    entries = (await vault.get("/activity", limit=1000))["entries"]
    while older := (await vault.get("/activity", limit=1000, before=entries[-1]["id"]))["entries"]:
        entries += older
    return entries[::-1]


async def is_settled(vault):
    """Whether every service is ready, and no commit is owed."""
    return (
        await vault.server.is_ready()
        and "uncommitted" not in (await vault.get("/activity", limit=1)).json
    )


class Heard:
    """Events as a subscriber should take them: each id once."""

    def __init__(self):
        self._events = {}

    async def hear(self, message):
        event = json.loads(message.data)
        self._events[event["id"]] = event

    async def catch_up(self, vault):
        """Triage's events come in order, so once a new one is here, all earlier ones are."""
        marker = await vault.file(f"marker-{uuid.uuid4().hex}", force=True)
        await eventually(lambda: self.about(marker))

    def about(self, name):
        """Triage's events that mention it."""
        told = (
            (event["type"], event.get("path") or event.get("message", ""))
            for event in self._events.values()
        )
        return [(type, subject) for type, subject in told if name in subject]

    def written(self):
        events = (event for event in self._events.values() if event["type"] == "file.written")
        return Counter((event["operation"], event["path"]) for event in events)
