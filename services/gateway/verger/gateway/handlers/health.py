"""The routes that tell how Verger is doing."""

import asyncio

from aiohttp import web

from verger.gateway.access.checks import identify
from verger.gateway.metrics import Samples
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Ok, Request
from verger.shared.messages.health import CheckCapture, CheckIndexer, CheckTriage, Health, Sample
from verger.shared.messages.vaults import ListVaults

PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"

_CHECKS = (CheckIndexer(), CheckTriage(), CheckCapture())


class CheckAlive(Request[Ok]):
    """Answer, to show that the gateway is alive."""

    permission = Permission.PUBLIC


class CheckReady(Request[Ok]):
    """Answer 200 once every service is up and every vault indexed, else 503 with `missing`."""

    permission = Permission.PUBLIC


class GetMetrics(Request[bytes]):
    """Get figures in Prometheus's text format."""

    permission = Permission.READ


async def check_alive(context: RequestContext, request: CheckAlive) -> Ok:
    return Ok(True)


async def check_ready(context: RequestContext, request: CheckReady) -> Ok:
    # The services' own sentences name vaults, which is not for everyone to read.
    token = identify(context.gateway, context.http)
    trusted = token and token.principal.may(Permission.READ) and token.vaults is None
    missing = [
        sentence
        for service, health in (await _check_services(context)).items()
        if health.missing
        for sentence in (health.missing if trusted else [f"The {service} service is not ready."])
    ]
    if missing:
        raise VergerError(Code.UNAVAILABLE, " ".join(missing), missing=missing)
    return Ok(True)


async def get_metrics(context: RequestContext, request: GetMetrics) -> web.Response:
    gateway, reports = context.gateway, await _check_services(context)
    samples = [sample for health in reports.values() for sample in health.samples]
    if context.call.principal.vaults is not None:
        own = {vault.id for vault in await context.ask(ListVaults())}
        text = Samples(sample for sample in samples if sample.labels.get("vault") in own).text()
    else:
        samples += [
            Sample("verger_ready", "1 if ready.", "gauge", {"service": name}, int(not its.missing))
            for name, its in reports.items()
        ]
        streams = gateway.streams.count()
        samples.append(Sample("verger_event_streams", "Open event streams.", "gauge", {}, streams))
        text = gateway.metrics.text() + Samples(samples).text()
    return web.Response(body=text, headers={"Content-Type": PROMETHEUS})


async def _check_services(context: RequestContext) -> dict[str, Health]:
    async def check(request: Request[Health]) -> tuple[str, Health]:
        try:
            return request.service, await context.gateway.bus.ask(request, context.call)
        except VergerError as error:
            return request.service, Health([error.message], [])

    return dict(await asyncio.gather(*map(check, _CHECKS)))
