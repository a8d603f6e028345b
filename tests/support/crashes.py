"""A copy of the folders, taken between two steps of a request, is what a crash there leaves."""

import os
import shutil
import threading
from contextlib import asynccontextmanager, suppress

from tests.support.waiting import eventually
from verger.cli.launch import running
from verger.shared.messages.base import Call, Service
from verger.shared.messages.health import CheckTriage
from verger.triage.writing.outbox import Outbox


@asynccontextmanager
async def lone_triage(settings):
    """Its bus, once it has recovered, and the events that it publishes."""
    async with running(settings, [Service.TRIAGE]) as bus:
        events = []
        await bus.subscribe(events.append)

        async def is_ready():
            return not (await bus.ask(CheckTriage(), Call())).missing

        await eventually(is_ready)
        yield bus, events


def hold_events(patch):
    """They stay in the ledger, which so holds still while it is copied."""

    async def flush(self):
        pass

    patch.setattr(Outbox, "flush", flush)


class CrashStates:
    """Iterating lays out each copy in turn, in place of the state and the vaults."""

    def __init__(self, settings, store):
        self._folders, self._store = (settings.home, settings.vaults), store
        self._copies, self._copying = [], threading.Lock()

    def copy_before(self, patch, owner, *steps, when=lambda *_: True):
        for name in steps:
            patch.setattr(owner, name, self._after_a_copy(getattr(owner, name), when))

    def __len__(self):
        return len(self._copies)

    def __iter__(self):
        for copy in self._copies:
            for folder in self._folders:
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(FileNotFoundError):
                    (copy / folder.name).rename(folder)
            yield

    def _after_a_copy(self, step, when):
        def copy_then_step(*arguments, **options):
            if when(*arguments) and self._copying.acquire(blocking=False):
                self._copies.append(copy := self._store / f"crash-{len(self)}")
                for folder in filter(os.path.exists, self._folders):
                    ignore = shutil.ignore_patterns("*-shm")
                    shutil.copytree(folder, copy / folder.name, ignore=ignore)
                self._copying.release()
            return step(*arguments, **options)

        return copy_then_step
