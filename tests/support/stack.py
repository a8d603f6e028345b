"""The compose stack, built from this checkout, and reached only through ports on 127.0.0.1."""

import asyncio
import hashlib
import os
import subprocess
import uuid
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path

import aiohttp
import docker
import pytest
from testcontainers.compose import DockerCompose

from tests.support.client import Vault, write_files
from tests.support.server import Server, make_settings
from tests.support.waiting import eventually, free_port

CHECKOUT = Path(__file__).parents[2]
SERVICES = ("gateway", "indexer", "triage", "capture")

COMPOSE = [pytest.mark.compose, pytest.mark.timeout(900)]
"""The marks for a test of the stack. The first to run may have to build the image."""


class Stack:
    """One compose project in a folder of its own. Keywords are lines of its `.env`.

    `owner` makes the vault folder beforehand, for that uid; otherwise Docker makes it.
    """

    def __init__(self, folder, *, owner=None, overrides=(), **variables):
        self.folder, self.vaults, self.agents = folder, folder / "vaults", folder / "agents"
        self.port, self.nats_port = free_port(), free_port()
        self.project = f"verger-test-{uuid.uuid4().hex[:8]}"
        self.variables = images() | {
            "COMPOSE_PROJECT_NAME": self.project,
            "VERGER_VAULTS": self.vaults,
            "VERGER_AGENTS": self.agents,
            "VERGER_BIND": "127.0.0.1",
            "VERGER_EMBEDDING_MODEL": "off",
            "VERGER_PORT": self.port,
            "VERGER_NATS_PORT": self.nats_port,
        }
        self.variables |= variables
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in self.variables.items()))
        if owner is not None:
            self.vaults.mkdir(exist_ok=True)
            os.chown(self.vaults, owner, owner)
        files = [str(file) for file in (CHECKOUT / "docker-compose.yml", *overrides)]
        self.compose = DockerCompose(CHECKOUT, files, env_file=str(folder / ".env"), wait=False)
        self.docker = docker.from_env()

    def run(self, *arguments, input=b"", check=True):
        """`docker compose` with these arguments."""
        command = [*self.compose.docker_compose_command(), *arguments]
        done = subprocess.run(command, input=input, capture_output=True, check=False)
        assert not (check and done.returncode), done.stderr.decode()
        return done

    def container(self, service):
        """The `docker` package's object: kill, pause, restart, exec_run, logs and so on."""
        return self.docker.containers.get(f"{self.project}-{service}-1")

    @property
    def network(self):
        """Connect a container again with `aliases=[service]`, or the others cannot find it."""
        return self.docker.networks.get(f"{self.project}_default")

    def exec(self, service, *command):
        """What `docker compose exec` would print."""
        status, output = self.container(service).exec_run(list(command))
        assert status == 0, output.decode()
        return output.decode().strip()

    def nats_url(self, user="subscriber"):
        if user == "subscriber":
            password = self.exec("nats", "cat", "/nats/subscriber-password")
        else:
            password = self.exec(user, "as-owner", "cat", f"/state/{user}/nats-password")
        return f"nats://{user}:{password}@127.0.0.1:{self.nats_port}"

    def on_host(self, path):
        return self.vaults / Path(path).relative_to("/vaults")

    def write(self, root, files):
        """Save files as the vault folder's owner would, though the tests may run as root."""
        write_files(root, files)
        owner = self.vaults.stat()
        for file in (root / path for path in files):
            for each in (file, *file.parents):
                if each.is_relative_to(self.vaults):
                    os.chown(each, owner.st_uid, owner.st_gid)

    def close(self):
        print(self.run("logs", "--tail", "60", check=False).stdout.decode(errors="replace"))
        self.run("down", "--volumes", "--timeout", "0")
        self.docker.close()


class StackVault(Vault):
    def write(self, path, content):
        self.server.stack.write(self.root, {path: content})


class StackServer(Server):
    """Its vaults' `root` is the folder on the host."""

    def __init__(self, http, stack):
        super().__init__(http, make_settings(stack.folder, port=stack.port))
        self.stack = stack

    async def create_vault(self, id, files=None, **options):
        if files is not None:
            options.setdefault("schema", "standard")
            options["path"] = f"/vaults/folders/{id}"
            self.stack.write(self.stack.on_host(options["path"]), files)
        path = (await self.post("/api/vaults", name=id, **options))["path"]
        return StackVault(self, id, self.stack.on_host(path))

    async def start(self):
        """`docker compose up`, then get the token as the logs say to."""
        if not await self.is_ready():
            await asyncio.to_thread(self.stack.compose.start)
            await eventually(self.is_ready)
        self.token = await asyncio.to_thread(self.stack.exec, "gateway", "verger", "token", "show")


@asynccontextmanager
async def composed(folder, **options):
    """A ready server, whose `stack` reaches the containers. The options are `Stack`'s."""
    with closing(Stack(folder, **options)) as stack:
        async with connected(stack) as server:
            yield server


@asynccontextmanager
async def connected(stack):
    """For a stack that several tests share. Whatever is not running is started."""
    async with aiohttp.ClientSession() as http:
        server = StackServer(http, stack)
        await server.start()
        yield server


@cache
def images():
    """Build the image, and give the setting that names it."""
    if not _succeeds("compose", "version") or not _succeeds("info"):
        pytest.skip("there is no Docker engine with Compose v2")
    if os.geteuid():
        pytest.skip("the compose tests give files to other users, which takes root")
    tag = f"verger-test:{hashlib.sha256(bytes(CHECKOUT)).hexdigest()[:12]}"
    build = ["docker", "build", "--force-rm", "--file", "deploy/Dockerfile", "--tag", tag]
    done = subprocess.run([*build, "."], cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return {"VERGER_IMAGE": tag}


def _succeeds(*arguments):
    try:
        subprocess.run(["docker", *arguments], capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return False
    return True
