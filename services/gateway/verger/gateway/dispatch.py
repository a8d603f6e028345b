"""The path of every HTTP request: authorize it, read it, answer it, log it."""

import random
import re
import time
from functools import partial

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from verger.gateway.access.checks import identify
from verger.gateway.inputs import idempotency_key, read_request
from verger.gateway.oauth.discovery import bearer_challenge
from verger.gateway.replies import error_response, json_response, tagged_response
from verger.gateway.route import Route
from verger.gateway.routes import ROUTES
from verger.gateway.state import Gateway, RequestContext
from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call

_GATEWAY = web.AppKey("gateway", Gateway)
_REQUEST_ID = web.RequestKey("request_id", str)
_ONLY_READ = web.RequestKey("only_read", bool)
_PLAIN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_MCP_PATH = re.compile("/api/vaults/[^/]+/mcp/?")
_LINE_BYTES = 32 * limits.KB
"""Room in a URL for the longest query or path, percent-encoded, in any script."""
_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}

log = structlog.get_logger()


def make_app(gateway: Gateway) -> web.Application:
    async def end_streams(app: web.Application) -> None:
        gateway.streams.close()

    app = web.Application(
        middlewares=[_log_and_catch],
        client_max_size=limits.BODY_BYTES,
        handler_args={
            "max_line_size": _LINE_BYTES,
            "max_field_size": _LINE_BYTES,
            # This also ends a connection whose headers never finish.
            "keepalive_timeout": limits.IDLE_CONNECTION_SECONDS,
        },
    )
    app[_GATEWAY] = gateway
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(end_streams)
    for route in ROUTES:
        endpoint = partial(_answer, gateway, route)
        app.router.add_route(route.method, route.path, endpoint)
        if route.loose_url:
            app.router.add_route(route.method, f"{route.path}/", endpoint)
        if route.method == "GET" and route.public:
            app.router.add_route("HEAD", route.path, endpoint)
    return app


async def _answer(gateway: Gateway, route: Route, http: web.Request) -> web.StreamResponse:
    token = None if route.public else identify(gateway, http, basic=route.basic)
    if token is None and route.basic:
        # Git sends its password only once it has been challenged.
        challenge = error_response(VergerError(Code.UNAUTHORIZED, "Give a token as password."))
        challenge.headers["WWW-Authenticate"] = 'Basic realm="Verger"'
        return challenge
    context = RequestContext(gateway, http, token, Call(http[_REQUEST_ID]))
    context.require(route.request.permission)
    if token:
        key = idempotency_key(http)
        context.call = Call(
            context.call.id, token.principal, key=f"{token.id}:{key}" if key else None
        )
    with gateway.rate_limits.request_in_progress(token):
        request = await read_request(route, http)
        if route.handler is None:
            passed = await context.ask_json(request)
            return tagged_response(passed) if route.tagged else json_response(passed, route.status)
        reply = await route.handler(context, request)
    if route.request.permission is Permission.RECALL:
        # Agents read by POST, and a line in the log would be a tenth of the work.
        http[_ONLY_READ] = not context.has_written
    return reply if isinstance(reply, web.StreamResponse) else json_response(reply, route.status)


@web.middleware
async def _log_and_catch(request: web.Request, handler: Handler) -> web.StreamResponse:
    started = time.perf_counter()
    id = request.headers.get("X-Request-Id", "")
    id = request[_REQUEST_ID] = id if _PLAIN_ID.fullmatch(id) else random.randbytes(8).hex()
    try:
        response = await handler(request)
    except Exception as error:  # noqa: BLE001 - every failure leaves in the one error shape
        response = _failure(request, error)
    seconds = time.perf_counter() - started
    resource = request.match_info.route.resource
    route = f"{request.method} {resource.canonical}" if resource else "unknown"
    request.app[_GATEWAY].metrics.record(route, response.status, seconds)
    only_read = request.get(_ONLY_READ, request.method == "GET")
    write = log.debug if only_read and response.status < 400 else log.info
    write(route, path=request.raw_path.partition("?")[0], status=response.status, request_id=id)
    return response


def _failure(http: web.Request, error: Exception) -> web.Response:
    headers, is_mcp = {}, _MCP_PATH.fullmatch(http.path)
    match error:
        case VergerError():
            failure = error
        case web.HTTPNotFound():
            failure = VergerError(Code.NOT_FOUND, "No such route. /api/openapi.json lists them.")
        case web.HTTPMethodNotAllowed() if is_mcp and "Authorization" not in http.headers:
            # Some clients start with a GET, to learn how to sign in.
            failure = VergerError(Code.UNAUTHORIZED, "Send a token, or sign in with OAuth.")
        case web.HTTPMethodNotAllowed():
            allowed = headers["Allow"] = ", ".join(sorted(error.allowed_methods))
            failure = VergerError(Code.METHOD_NOT_ALLOWED, f"This route takes only {allowed}.")
        case _:
            log.error("a request failed", exc_info=error, request_id=http[_REQUEST_ID])
            failure = VergerError(Code.INTERNAL, "The gateway hit a fault. Its log has more.")
    if "retryAfter" in failure.details:
        headers["Retry-After"] = str(failure.details["retryAfter"])
    if failure.code is Code.UNAUTHORIZED:
        settings = http.app[_GATEWAY].settings
        headers["WWW-Authenticate"] = bearer_challenge(settings, http) if is_mcp else "Bearer"
    if http.headers.get("User-Agent", "").startswith("git/"):
        # Git shows its user the body of an error only if that is plain text.
        response = web.Response(status=failure.status, text=f"{failure.body()['error']}\n")
    else:
        response = error_response(failure)
    response.headers.update(headers)
    return response


async def _add_headers(http: web.Request, response: web.StreamResponse) -> None:
    response.headers["X-Request-Id"] = http.get(_REQUEST_ID, "")
    for name, value in _DEFAULT_HEADERS.items():
        response.headers.setdefault(name, value)
