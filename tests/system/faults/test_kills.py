"""A real server is killed at each step of each write, and the write is then sent again."""

import itertools
import json
import re
from contextlib import closing

import aiohttp
import nats
import pytest

from tests.support.client import Vault, write_files
from tests.support.nats import settle
from tests.support.server import Server, make_env
from tests.support.waiting import eventually
from tests.system.faults.audit import Heard, assert_tidy, is_settled, ledger
from tests.system.faults.depth import LONG
from tests.system.faults.doomed import Doomed
from verger.shared.settings import Settings

pytestmark = pytest.mark.timeout(900 if LONG else 300)

FILES = {
    "people/NAME-a.md": "---\ntype: person\n---\nFirst.\n\n## Log\n",
    "people/NAME-b.md": "---\ntype: person\n---\nKnows [[NAME-a]].\n",
    "inbox/NAME-c.md": "---\ntype: person\n---\nThird.\n",
    "inbox/NAME-d.md": "---\ntype: org\n---\nFourth.\n",
}
A, B, C, D = FILES
TOOL = ("POST", "/tool")
WRITES = {
    "append": (*TOOL, {"command": "append_log", "note": "NAME-a", "entry": "Called."}),
    "propose": (*TOOL, {"command": "propose", "name": "NAME-e", "type": "org", "content": "New."}),
    "create": ("POST", "/notes", {"name": "NAME-e", "type": "org"}),
    "save": ("PUT", f"/note?path={A}", {"content": "Saved."}),
    "upload": ("PUT", "/attachment?path=files/NAME.json", {"any": "bytes"}),
    "accept": ("POST", "/inbox/accept", {"files": [C, D]}),
    "reject": ("POST", "/inbox/reject", {"file": C}),
    "refile": ("POST", "/refile", {"path": A, "name": "NAME-e", "rewriteLinks": True}),
    "merge-proposal": ("POST", "/inbox/merge", {"file": C, "into": A}),
    "merge-notes": ("POST", "/notes/merge", {"path": B, "into": A}),
    "delete": ("DELETE", f"/note?path={A}", None),
    "undo": ("POST", "/undo", {"actor": "NAME", "since": "2000-01-01"}),
}
EVERY_STEP = WRITES if LONG else ("append", "accept")
STRIDE = 7


class Round:
    """One write, on notes whose names no other round uses."""

    def __init__(self, vault, heard, number, write):
        self.vault, self.heard, self.name, self.write = vault, heard, f"n{number:03}", write

    async def prepare(self):
        for path, text in FILES.items():
            self.vault.write(path.replace("NAME", self.name), text.replace("NAME", self.name))
            await self.vault.get("/note", path=path.replace("NAME", self.name))
        if self.write == "undo":
            agent = await self.vault.as_role("agent", self.name)
            for write in ("append", "propose"):
                assert (await self._send(agent, write, {})).status == 200
        self.head = self.vault.git("rev-parse", "HEAD")

    async def send(self):
        """None if the server died first."""
        try:
            return await self._send(self.vault, self.write, {"Idempotency-Key": self.name})
        except aiohttp.ClientError:
            return None

    def files(self):
        own = {path: text for path, text in self.vault.snapshot().items() if self.name in path}
        return self._nameless(sorted(own.items()))

    async def record(self):
        entries = [entry for entry in await ledger(self.vault) if self.name in entry["paths"][0]]
        return self._nameless(
            [
                [(entry["operation"], entry["paths"]) for entry in entries],
                self.vault.git("log", "--format=%s", "--name-status", f"{self.head}.."),
                self.vault.git("status", "--short", "-uall", "--", f"*{self.name}*"),
            ]
        )

    def events(self):
        return self._nameless(sorted(self.heard.about(self.name)))

    def _send(self, client, write, headers):
        method, route, body = json.loads(json.dumps(WRITES[write]).replace("NAME", self.name))
        return client.send(method, route, body, headers=headers)

    def _nameless(self, found):
        return re.sub(self.name, "NAME", repr(found), flags=re.IGNORECASE)


@pytest.fixture
async def heard(nats_url):
    async with await nats.connect(nats_url) as client:
        heard = Heard()
        await client.subscribe("verger.events.>", cb=heard.hear)
        await settle(client)
        yield heard


@pytest.fixture
async def server(tmp_path, nats_url):
    env = make_env(tmp_path, nats_url=nats_url, log_level="error")
    with closing(Doomed(env)) as process:
        process.start()
        async with aiohttp.ClientSession() as http:
            server = Server(http, Settings.from_env(env))
            server.process = process
            await eventually(server.is_ready)
            yield server


async def revive(server, dying_at=0):
    """Start it again, if need be twice: the first recovery may be doomed too."""

    async def is_up_or_dead():
        return server.process.is_dead or await server.is_ready()

    await eventually(lambda: server.process.is_dead)
    server.process.start(dying_at)
    await eventually(is_up_or_dead)
    if dying_at:
        server.process.close()
        await revive(server)


@pytest.mark.parametrize("write", WRITES)
async def test_a_write_killed_at_any_step_is_whole_or_absent_and_safe_to_send_again(
    server, vault, heard, write
):
    model = Round(vault, heard, 0, write)
    await model.prepare()
    before = model.files()
    assert (await model.send()).status < 300
    after, record = model.files(), await model.record()
    await heard.catch_up(vault)
    events, outcomes = model.events(), set()

    for step in itertools.count(1, 1 if write in EVERY_STEP else STRIDE):
        round = Round(vault, heard, step, write)
        await round.prepare()
        await heard.catch_up(vault)
        server.process.die_at(step)
        acknowledged = await round.send()
        if acknowledged:
            server.process.close()
        await revive(server, dying_at=step % 13 if LONG else 0)

        outcomes.add(round.files())
        assert round.files() in ([after] if acknowledged else [before, after]), step
        again = await round.send()
        assert again.status < 300, (step, again.body)
        await eventually(lambda: is_settled(vault))
        await heard.catch_up(vault)
        assert (round.files(), await round.record()) == (after, record), step
        assert round.events() == events, step
        assert_tidy(vault)
        if acknowledged:
            assert again.json == acknowledged.json
            break
    print(f"{write}: {step} steps")
    assert outcomes == {before, after}


async def test_making_a_vault_can_be_killed_at_any_step_and_sent_again(server):
    for step in itertools.count(1, 1 if LONG else STRIDE):
        name, key = f"v{step}", {"Idempotency-Key": str(step)}
        path = server.settings.vaults / name
        write_files(path, {"note.md": "Mine."})
        server.process.die_at(step)
        try:
            acknowledged = await server.post("/api/vaults", key, name=name)
            server.process.close()
        except aiohttp.ClientError:
            acknowledged = None
        await revive(server)

        again = await server.post("/api/vaults", key, name=name)
        assert again.status in ([201] if acknowledged else [201, 409]), (step, again.body)
        vault = Vault(server, name, path)
        await eventually(lambda vault=vault: is_settled(vault))
        assert await vault.search("mine") == ["note.md"]
        assert vault.git("log", "--format=%s") == f"vault: create {name}", step
        assert vault.git("status", "--short") == "", step
        assert_tidy(vault)
        assert (await server.post("/api/vaults/delete", id=name, confirm=True)).status == 200
        if acknowledged:
            break
    print(f"making a vault: {step} steps")
    assert step > 1
