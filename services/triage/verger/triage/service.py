"""Triage's wiring: its handlers, and what runs beside them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from verger.shared.bus import Bus, Handler
from verger.shared.errors import VergerError
from verger.shared.registry import Registry
from verger.shared.settings import Settings
from verger.triage import attachments, doctor, health
from verger.triage.history import handlers as history
from verger.triage.importing.handler import Imports
from verger.triage.inbox import handlers as inbox
from verger.triage.inbox.edit_snapshots import EditSnapshots
from verger.triage.ledger.ledger import Ledger
from verger.triage.notes import handlers as notes
from verger.triage.sync import receiving, serving, syncing
from verger.triage.vault_merge.handler import merge_vaults
from verger.triage.vaults import handlers as vaults
from verger.triage.vaults import pending
from verger.triage.writing.idempotency import idempotent
from verger.triage.writing.maintenance import Maintenance
from verger.triage.writing.state import Triage

_LAST_EVENTS_SECONDS = 2

HANDLERS: list[Handler[Triage]] = [
    health.check_triage,
    doctor.examine,
    doctor.examine_folder,
    *vaults.HANDLERS,
    merge_vaults,
    *notes.HANDLERS,
    *inbox.HANDLERS,
    *history.HANDLERS,
    *attachments.HANDLERS,
    syncing.sync_vault,
    serving.list_refs,
    receiving.receive_pack,
]


@asynccontextmanager
async def serve(settings: Settings, bus: Bus) -> AsyncIterator[Triage]:
    registry = await asyncio.to_thread(Registry.load, settings.registry_file)
    ledger = await asyncio.to_thread(Ledger, settings.state("triage") / "ledger.sqlite")
    triage = Triage(settings, bus, ledger, registry)
    triage.after_writing.append(EditSnapshots(triage).update)
    try:
        await asyncio.to_thread(triage.uploads.remove_leftovers)
        await pending.recover_folders(triage)
        maintenance = Maintenance(triage)
        await bus.subscribe(maintenance.on_event)
        handlers = [*HANDLERS, *Imports().handlers, *serving.Fetches().handlers]
        await bus.serve(triage, map(idempotent, handlers))
        triage.tasks.spawn(triage.outbox.deliver())
        triage.tasks.spawn(maintenance.run())
        triage.tasks.spawn(maintenance.keep_packed())
        triage.tasks.spawn(syncing.keep_synced(triage))
        yield triage
    finally:
        await triage.tasks.close()
        await asyncio.gather(*(vault.close() for vault in triage.vaults.values()))
        # What is not published now stays in the outbox for the next start.
        with suppress(VergerError, TimeoutError):
            await asyncio.wait_for(triage.outbox.flush(), _LAST_EVENTS_SECONDS)
        await asyncio.to_thread(ledger.close)
