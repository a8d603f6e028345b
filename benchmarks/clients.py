"""Clients thin enough that the time measured is the server's. Every server gets the same ones."""

import http.client
import subprocess
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import msgspec

Json = dict[str, Any]

_PROTOCOL = "2025-06-18"
_IDLE_SECONDS = 4
"""The peer closes a connection after five."""


class RefusedError(Exception):
    pass


class Http:
    def __init__(self, port: int, token: str = "") -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=1200)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.reply_headers = http.client.HTTPMessage()
        self._last_used = 0.0

    def send(self, method: str, path: str, body: Json | None = None, **headers: str) -> bytes:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        data = None if body is None else msgspec.json.encode(body)
        if time.monotonic() - self._last_used > _IDLE_SECONDS:
            self._connection.close()
        self._last_used = time.monotonic()
        try:
            self._connection.request(
                method, path, data, {"Content-Type": "application/json", **self.headers, **headers}
            )
            reply = self._connection.getresponse()
        except OSError:
            self._connection.close()
            raise
        content, self.reply_headers = reply.read(), reply.headers
        if reply.status >= 400:
            raise RefusedError(f"{method} {path}: {reply.status} {content[:300]!r}")
        return content

    def get(self, route: str, /, **query: object) -> bytes:
        return self.send("GET", f"{route}?{urlencode(query)}")

    def post(self, route: str, /, **body: object) -> Any:
        return msgspec.json.decode(self.send("POST", route, body))


class Mcp:
    def __init__(self, exchange: Callable[[Json], Json]) -> None:
        self._exchange, self._id = exchange, 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=client)
        exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})

    @classmethod
    def over_http(cls, http: Http, path: str) -> "Mcp":
        http.headers |= {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _PROTOCOL,
        }

        def exchange(message: Json) -> Json:
            reply = http.send("POST", path, message)
            if session := http.reply_headers["Mcp-Session-Id"]:
                http.headers["Mcp-Session-Id"] = session
            if http.reply_headers.get_content_type() == "text/event-stream":
                reply = reply.rpartition(b"\ndata: ")[2]
            return msgspec.json.decode(reply, type=Json) if "id" in message else {}

        return cls(exchange)

    @classmethod
    def over_stdio(cls, process: "subprocess.Popen[bytes]") -> "Mcp":
        def exchange(message: Json) -> Json:
            assert process.stdin is not None and process.stdout is not None  # noqa: PT018
            process.stdin.write(msgspec.json.encode(message) + b"\n")
            process.stdin.flush()
            reply: Json = {}
            while reply.get("id") != message.get("id"):
                reply = msgspec.json.decode(process.stdout.readline(), type=Json)
            return reply

        return cls(exchange)

    def call(self, tool: str, /, **arguments: object) -> str:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RefusedError(str(result["content"]))
        return "".join(part["text"] for part in result["content"])

    def _ask(self, method: str, /, **params: object) -> Any:
        self._id += 1
        message = {"jsonrpc": "2.0", "id": self._id, "method": method, "params": params}
        reply = self._exchange(message)
        if "error" in reply:
            raise RefusedError(str(reply["error"]))
        return reply["result"]


def answers(request: Callable[[], object]) -> object:
    """The reply, or None from a server that is not up to it yet."""
    try:
        return request()
    except (OSError, RefusedError):
        return None
