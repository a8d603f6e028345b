"""Starting, retrying, ending and removing runs."""

import asyncio
from collections import Counter
from datetime import datetime

import structlog

from verger.capture.attempt import RunAttempt
from verger.capture.model.client import Model
from verger.capture.record import Failure, Record
from verger.capture.store import RunStore
from verger.shared import limits
from verger.shared.bus import Bus
from verger.shared.clock import now
from verger.shared.errors import Code, VergerError, reused_key
from verger.shared.messages.base import Call, Service
from verger.shared.messages.events import CaptureFinished
from verger.shared.messages.runs import Capture, Cleaned, CleanRuns, PurgeRuns
from verger.shared.messages.vaults import ResolveVault
from verger.shared.secrets import redact
from verger.shared.settings import Settings
from verger.shared.tasks import Tasks

log = structlog.get_logger()


class Captures:
    """The runs on disk, and the attempts that are running or queued."""

    def __init__(self, settings: Settings, bus: Bus) -> None:
        self.settings, self.bus = settings, bus
        self.store = RunStore(settings.state(Service.CAPTURE))
        self.active: dict[str, asyncio.Task[Record]] = {}
        self.ended: Counter[str] = Counter()
        self.lock = asyncio.Lock()
        """Held to begin, end, read or remove a run, so that `active` and the disk agree."""
        self.model = Model(settings)
        self._slots = asyncio.Semaphore(limits.CAPTURES_AT_ONCE)
        self._tasks = Tasks()

    async def capture(self, request: Capture, call: Call) -> Record:
        """Save a text as a run, and wait for its attempt to end."""
        # An owner's text is kept even if its vault is unknown. An editor's must be for their own.
        is_editor = call.principal.vaults is not None
        uid = (await self.bus.ask(ResolveVault(request.vault), call)).uid if is_editor else None
        async with self.lock:
            record = await asyncio.to_thread(self._find_or_create, request, call, uid)
            if record.status == "done":
                return record
            attempt = await self._begin(record, call)
        return await asyncio.shield(attempt)

    async def retry(self, id: str, call: Call) -> Record:
        """Go on with a run that failed, or start afresh on one that filed nothing."""
        async with self.lock:
            record = await asyncio.to_thread(self.store.load_for, id, call.principal)
            if record.is_processed:
                return record
            if record.status == "done":
                record.restart_conversation()
            attempt = await self._begin(record, call)
        return await asyncio.shield(attempt)

    def clean(self, request: CleanRuns) -> Cleaned:
        """Remove the runs asked for, except those still running or unfiled. Blocks."""
        unwanted = {self.store.load(id).id for id in request.discard}
        removed, warnings = [], []
        for record in self.store.newest_first():
            age = now() - datetime.fromisoformat(record.time)
            if record.id not in unwanted and (unwanted or age.days < request.older_than_days):
                continue
            if record.id in self.active:
                warnings.append(f"{record.id} stays: it is still running.")
            elif record.is_processed or record.id in unwanted:
                self.store.remove(record)
                removed.append(record.id)
            else:
                warnings.append(f"{record.id} stays: its text is not filed. Retry or discard it.")
        warnings += [f"{name} stays: it is not a run." for name in self.store.strays()]
        return Cleaned(removed=removed, warnings=warnings)

    def purge(self, request: PurgeRuns) -> Cleaned:
        """Remove the runs of deleted vaults. Refuses while one is still running. Blocks."""
        deleted = datetime.fromisoformat(request.deleted)

        def is_of_deleted_vault(record: Record) -> bool:
            if record.vault_uid:
                return record.vault_uid in request.uids
            return record.vault in request.ids and datetime.fromisoformat(record.time) <= deleted

        records = list(filter(is_of_deleted_vault, self.store.newest_first()))
        if running := next((each.id for each in records if each.id in self.active), None):
            raise VergerError(Code.CONFLICT, f"The capture {running} is running. Try again soon.")
        for record in records:
            self.store.remove(record)
        return Cleaned(removed=[record.id for record in records], warnings=[])

    async def close(self) -> None:
        await self._tasks.close()
        await self.model.close()

    def _find_or_create(self, request: Capture, call: Call, uid: str | None) -> Record:
        if call.key and (earlier := self.store.find(call.key)):
            if earlier.request != request:
                raise reused_key()
            return earlier
        try:
            return self.store.create(request, call, uid)
        except OSError as error:
            raise VergerError(Code.STORAGE_FAILED, _not_saved(error)) from error

    async def _begin(self, record: Record, call: Call) -> asyncio.Task[Record]:
        """Start the run's attempt, which goes on even if its caller stops waiting."""
        if record.id not in self.active:
            if record.status != "running":
                record.status, record.failure = "running", None
                await asyncio.to_thread(self.store.save, record)
            full = len(self.active) >= limits.CAPTURES_AT_ONCE + limits.QUEUED_CAPTURES
            self.active[record.id] = self._tasks.spawn(self._attempt(record, call, full=full))
        return self.active[record.id]

    async def _attempt(self, record: Record, call: Call, *, full: bool) -> Record:
        try:
            if full:
                raise VergerError(Code.LIMIT_REACHED, "Too many captures are waiting their turn.")
            async with self._slots:
                await RunAttempt(self.bus, self.model, self.store, record, call).run()
        except VergerError as error:
            record.failure = Failure(error.code, redact(error.message))
        except OSError as error:
            record.failure = Failure(Code.STORAGE_FAILED, _not_saved(error))
        except Exception:
            log.exception("a capture failed", run=record.id)
            record.failure = Failure(Code.INTERNAL, "Verger had an internal error; see its log.")
        await self._end(record, call)
        return record

    async def _end(self, record: Record, call: Call) -> None:
        """Save how a run ended, and announce it."""
        record.status = "failed" if record.failure else "done"
        async with self.lock:
            try:
                await asyncio.to_thread(self.store.save, record)
                await asyncio.to_thread(self.store.log_of(record).save_outcome)
            except OSError as error:
                record.status = "failed"
                record.failure = Failure(Code.STORAGE_FAILED, _not_saved(error))
            finally:
                del self.active[record.id]
        self.ended[record.status] += 1
        event = CaptureFinished(
            vault=record.vault,
            run=record.id,
            status=record.status,
            written=record.written,
            actor=call.actor,
        )
        try:
            await self.bus.publish(event)
        except VergerError as error:
            log.warning("a capture's end was not announced", run=record.id, error=error.message)


def _not_saved(error: OSError) -> str:
    return f"The run could not be saved ({error.strerror}). Check VERGER_HOME."
