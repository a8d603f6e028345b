"""A service that blocks the event loop on a file, a lock or a sleep fails the test."""

import sys
import traceback
from importlib import import_module

import pytest
from blockbuster import BlockingError, blockbuster_ctx

from verger.shared.messages.base import Service

WATCHED = ["verger.shared.bus", *(f"verger.{service}" for service in Service)]
"""Tests may block, and call the rest of `shared` themselves."""

_caught = []


class RecordedError(BlockingError):
    """A handler would turn the error into a 500, and a background task would only log it."""

    def __init__(self, function):
        super().__init__(function)
        _caught.append(f"{self}:\n{''.join(traceback.format_stack(limit=12))}")


@pytest.fixture(scope="session", autouse=True)
def blockbuster():
    # `running` imports these on the loop, before anything is served.
    for module in ("shared.bus.nats", *(f"{service}.service" for service in Service)):
        import_module(f"verger.{module}")
    with pytest.MonkeyPatch.context() as patch, blockbuster_ctx(WATCHED) as watch:
        patch.setattr(sys.modules[BlockingError.__module__], "BlockingError", RecordedError)
        # Snippets are cut on the loop, from a cache: a thread would cost more than the read.
        for reading in ("parts", "part_ids"):
            watch.functions["sqlite3.Connection.execute"].can_block_in("search/store.py", reading)
        # anyascii reads a small table from its package, once for each script.
        watch.functions["io.BufferedReader.read"].can_block_in("anyascii/__init__.py", "anyascii")
        for function in watch.functions.values():
            function.can_block_in("structlog/_base.py", "_proxy_to_logger")
        yield


@pytest.fixture(autouse=True)
def blocking_calls():
    yield _caught
    found = dict.fromkeys(_caught)
    _caught.clear()
    assert not found, "\n".join(found)
