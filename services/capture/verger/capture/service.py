"""The capture service's handlers, and its wiring."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import islice

from verger.capture.agents import load_agents
from verger.capture.captures import Captures
from verger.capture.record import Record
from verger.capture.report import report
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.html import to_html
from verger.shared.messages.base import Call
from verger.shared.messages.health import CheckCapture, Health, Sample
from verger.shared.messages.runs import (
    AgentInfo,
    Capture,
    Captured,
    Cleaned,
    CleanRuns,
    GetModel,
    GetRun,
    ListAgents,
    ListRuns,
    ModelInfo,
    PurgeRuns,
    ReadRunFile,
    RetryRun,
    Run,
    RunFile,
)
from verger.shared.messages.vaults import ResolveVault
from verger.shared.settings import Settings


async def capture(captures: Captures, request: Capture, call: Call) -> Captured:
    if request.text.isspace():
        raise VergerError(Code.INVALID, "The text is blank. Send something to capture.")
    return _captured(await captures.capture(request, call))


async def retry(captures: Captures, request: RetryRun, call: Call) -> Captured:
    return _captured(await captures.retry(request.run, call))


async def list_runs(captures: Captures, request: ListRuns, call: Call) -> list[Run]:
    uid = await _vault_uid(captures, request.vault, call)

    def is_asked_for(record: Record) -> bool:
        # An id can be renamed or reused, so it decides only where a uid is not known.
        if uid and record.vault_uid:
            return record.vault_uid == uid
        return request.vault in (None, record.vault, record.request.vault)

    def newest() -> list[Run]:
        records = (
            record
            for record in captures.store.newest_first()
            if is_asked_for(record) and call.principal.reaches(record.vault_uid)
        )
        runs = [_as_run(captures, record) for record in islice(records, request.limit)]
        # Ids tell time only to the second.
        return sorted(runs, key=lambda run: (run.id[:15], run.time), reverse=True)

    async with captures.lock:
        return await asyncio.to_thread(newest)


async def get_run(captures: Captures, request: GetRun, call: Call) -> Run:
    async with captures.lock:
        return await asyncio.to_thread(
            lambda: _as_run(captures, captures.store.load_for(request.run, call.principal))
        )


async def read_file(captures: Captures, request: ReadRunFile, call: Call) -> RunFile:
    content = await asyncio.to_thread(
        captures.store.read, request.run, request.path, call.principal
    )
    return RunFile(request.path, content, await asyncio.to_thread(to_html, content))


async def clean(captures: Captures, request: CleanRuns, call: Call) -> Cleaned:
    async with captures.lock:
        return await asyncio.to_thread(captures.clean, request)


async def purge(captures: Captures, request: PurgeRuns, call: Call) -> Cleaned:
    async with captures.lock:
        return await asyncio.to_thread(captures.purge, request)


async def list_agents(captures: Captures, request: ListAgents, call: Call) -> list[AgentInfo]:
    agents = await asyncio.to_thread(load_agents, captures.settings.agents)
    if call.principal.vaults is not None:
        agents = [each for each in agents if await _vault_uid(captures, each.vault, call)]
    return [AgentInfo(one.name, one.description, one.vault, one.problem) for one in agents]


async def get_model(captures: Captures, request: GetModel, call: Call) -> ModelInfo:
    try:
        name, _ = captures.model.name_and_url()
    except VergerError as error:
        return ModelInfo(captures.settings.model, error.message)
    return ModelInfo(name)


async def check(captures: Captures, request: CheckCapture, call: Call) -> Health:
    active = len(captures.active)
    samples = [Sample("verger_captures_active", "Captures running or queued", "gauge", {}, active)]
    samples += [
        Sample("verger_captures_total", "Captures ended", "counter", {"status": status}, count)
        for status, count in captures.ended.items()
    ]
    return Health(missing=[], samples=samples)


async def _vault_uid(captures: Captures, vault: str | None, call: Call) -> str | None:
    """Find the uid of a vault that the caller may reach. None also while the indexer is down."""
    with suppress(VergerError):
        return (await captures.bus.ask(ResolveVault(vault), call)).uid if vault else None
    return None


def _captured(record: Record) -> Captured:
    if record.failure:
        raise VergerError(
            record.failure.code,
            f"{record.failure.message} The text is kept: `verger runs retry {record.id}`.",
            run=record.id,
            written=record.written,
        )
    return Captured(report=report(record), written=record.written, run=record.id)


def _as_run(captures: Captures, record: Record) -> Run:
    status, error = record.status, record.failure.message if record.failure else None
    if status == "running" and record.id not in captures.active:
        status, error = "failed", "Verger stopped during this run. Retry it."
    return Run(
        id=record.id,
        vault=record.vault,
        status=status,
        text=record.request.text,
        files=captures.store.files(record.id),
        time=record.time,
        dry_run=record.request.dry_run,
        written=record.written,
        report=None if status == "running" else report(record),
        error=error,
    )


@asynccontextmanager
async def serve(settings: Settings, bus: Bus) -> AsyncIterator[None]:
    captures = Captures(settings, bus)
    about_runs = (capture, retry, list_runs, get_run, read_file, clean, purge)
    await bus.serve(captures, [*about_runs, list_agents, get_model, check])
    try:
        yield
    finally:
        await captures.close()
