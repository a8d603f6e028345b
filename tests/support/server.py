"""A running Verger, in this process or as `verger serve`."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager

import aiohttp

from tests.support.client import Client, Vault, write_files
from tests.support.waiting import eventually, free_port
from verger.cli.launch import ALL, running
from verger.shared.settings import Settings

OWNER_TOKEN = "owner-token-for-tests"


def make_env(folder, **more):
    """Keywords are settings in lower case, such as `nats_url`."""
    values = {
        "home": folder / "state",
        "vaults": folder / "vaults",
        "roots": folder,
        "token": OWNER_TOKEN,
        "port": free_port(),
        "embedding_model": "off",
    } | more
    values.setdefault("url", f"http://127.0.0.1:{values['port']}")
    return {f"VERGER_{name.upper()}": str(value) for name, value in values.items()}


def make_settings(folder, **more):
    return Settings.from_env(make_env(folder, **more))


class Server(Client):
    bus = None
    """Set for a server in this process, with `events`: all that was published."""
    process = None
    """Set for `verger serve`."""

    def __init__(self, http, settings):
        super().__init__(http, settings.url, settings.token)
        self.settings = settings
        self.events = []

    async def create_vault(self, id, files=None, **options):
        """A managed vault or, given `files`, one made from a folder that already holds them."""
        if files is not None:
            options.setdefault("schema", "standard")
            options["path"] = str(self.settings.roots[0] / "folders" / id)
            write_files(self.settings.roots[0] / "folders" / id, files)
        return Vault(self, id, (await self.post("/api/vaults", name=id, **options))["path"])

    async def is_ready(self):
        try:
            return (await self.get("/readyz")).status == 200
        except aiohttp.ClientError:
            return False


@asynccontextmanager
async def in_process(settings, services=ALL):
    async with running(settings, services) as bus, aiohttp.ClientSession() as http:
        server = Server(http, settings)
        server.bus = bus
        await bus.subscribe(server.events.append)
        if services == ALL:
            await eventually(server.is_ready)
        yield server


def verger(env, *arguments, **options):
    """Start the `verger` command."""
    command = [sys.executable, "-m", "verger.cli", *arguments]
    return subprocess.Popen(command, env=os.environ | env, **options)


@asynccontextmanager
async def served(env):
    with verger(env, "serve") as process:
        try:
            async with aiohttp.ClientSession() as http:
                server = Server(http, Settings.from_env(env))
                server.process = process
                await eventually(server.is_ready)
                yield server
        finally:
            process.terminate()
