"""Where tokens go, and what a person is told when the connection is the trouble."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.cli.shell import Shell, serving
from tests.support.server import make_env
from tests.support.waiting import free_port


@contextmanager
def other_server(*replies, port=0):
    """A program that is not Verger. A reply is (status, body), or None to hang up."""
    heard, pending = [], list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := pending.pop(0):
                self.send_response_only(reply[0])
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(reply[1].encode())

        do_POST = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", heard
        finally:
            server.shutdown()


def test_the_kept_token_goes_only_to_this_machines_running_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    port = free_port()
    shell = Shell(make_env(tmp_path, token="", url="", port=""))
    with serving(shell.env, "--port", str(port)), other_server((200, "[]")) as (url, heard):
        assert "no vault yet" in shell.fails(3, "search ferry")
        shell.ok("vault create only")
        shell.ok("note create ferry -t project")
        by_name = shell.with_env(VERGER_URL=f"http://localhost:{port}/")
        assert "projects/ferry.md" in by_name.ok("search ferry")
        assert shell.ok("token show").strip() == shell.settings.owner_token_file.read_text().strip()
        shell.with_env(VERGER_URL=url).ok("vault list")
    with other_server((200, "[]"), port=port) as (url, heard_later):
        shell.with_env(VERGER_URL=url).ok("vault list")
    assert [headers["Authorization"] for headers in heard + heard_later] == [None, None]


def test_a_write_whose_reply_is_lost_is_sent_again_under_the_same_key(offline):
    filed = (201, '{"path": "people/ada.md"}')
    with other_server(None, filed, filed) as (url, heard):
        for _ in range(2):
            offline.with_env(VERGER_URL=url).ok("note create ada -t person -v notes")
    first, again, next_write = (headers["Idempotency-Key"] for headers in heard)
    assert first == again != next_write


def test_a_write_that_stays_unanswered_says_that_its_outcome_is_unknown(offline):
    with other_server(None, None) as (url, _):
        message = offline.with_env(VERGER_URL=url).fails(7, "note create ada -t person -v notes")
    assert "Check whether the change was made" in message


@pytest.mark.parametrize("reply", [(200, "<html>"), (502, "Bad Gateway"), (302, ""), (404, "{}")])
def test_a_reply_from_another_program_is_called_that(offline, reply):
    with other_server(reply) as (url, heard):
        assert "is not Verger's" in offline.with_env(VERGER_URL=url).fails(6, "vault list")
    assert len(heard) == 1


def test_an_error_is_one_line_or_json(offline):
    assert offline.fails(6, "vault list").count("\n") == 1
    assert json.loads(offline.fails(6, "vault list --json"))["code"] == "unavailable"


@pytest.mark.parametrize(
    "url", ["localhost:7777", "http://a:b", "http://me:hush@a", "http://[", "/"]
)
def test_a_malformed_url_is_explained_and_not_repeated(offline, url):
    message = offline.with_env(VERGER_URL=url).fails(2, "vault list")
    assert "VERGER_URL must look like" in message
    assert "hush" not in message


def test_a_wrong_token_says_where_to_get_one(shell):
    assert "verger token show" in shell.with_env(VERGER_TOKEN="wrong").fails(5, "vault list")
    assert "stray" in shell.with_env(VERGER_TOKEN="a\nHost: b").fails(2, "vault list")
    shell.with_env(VERGER_TOKEN=f" {shell.settings.token}\r\n").ok("vault list")


def process(env, *arguments, python=()):
    command = [sys.executable, *python, "-m", "verger.cli", *arguments]
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, check=False
    )


def test_a_busy_port_is_one_clear_line(offline):
    with socket.create_server(("127.0.0.1", offline.settings.port)):
        done = process(offline.env | {"VERGER_LOG_LEVEL": "error"}, "serve")
    assert done.returncode != 0
    [line] = done.stderr.splitlines()
    assert str(offline.settings.port) in line


def test_a_second_server_on_the_same_state_is_refused_and_the_first_goes_on(shell):
    done = process(shell.env, "serve", "--port", str(free_port()))
    assert done.returncode == 4
    assert shell.settings.url in done.stderr
    shell.ok("vault list")


def test_a_bad_setting_or_a_missing_bus_is_named(offline):
    assert "VERGER_PORT" in offline.with_env(VERGER_PORT="http").fails(2, "serve")
    assert "VERGER_NATS_URL" in offline.fails(2, "run indexer")


def test_search_loads_no_heavy_library(bound):
    done = process(bound.env, "search", "ferry", python=("-X", "importtime"))
    assert done.returncode == 0, done.stderr
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "http.client" in loaded
    assert not loaded & {"aiohttp", "asyncio", "dulwich", "mcp", "pydantic", "rich", "structlog"}
