"""Writers that never give up, and the vault that their acknowledged writes add up to."""

import asyncio
import itertools
import re
import uuid
from collections import Counter

import aiohttp

from tests.system.faults.audit import assert_tidy, ledger

JOURNALS = [f"lessons/journal-{number}.md" for number in range(10)]
FILES = dict.fromkeys(JOURNALS, "---\ntype: lesson\n---\n# Journal\n\n## Log\n")

_WRITERS = 3
_REPLY_SECONDS = 5


class Workload:
    def __init__(self, vault):
        self.vault = vault
        self.written = Counter()
        """The operation and path of each acknowledged write."""
        self.resent = Counter()
        """Why requests were sent again."""
        self._commits = Counter()
        self._bullets = {path: Counter() for path in JOURNALS}
        self._filed = {}
        self._numbers = itertools.count()
        self._stopping = False

    async def __aenter__(self):
        self._writers = [asyncio.create_task(self._keep_writing()) for _ in range(_WRITERS)]
        return self

    async def __aexit__(self, kind, error, traceback):
        self._stopping = True
        if error:
            for writer in self._writers:
                writer.cancel()
        await asyncio.gather(*self._writers, return_exceptions=bool(error))

    def acknowledged(self):
        """How many writes have succeeded. Raises whatever has stopped a writer."""
        for writer in self._writers:
            if writer.done():
                writer.result()
        return self.written.total()

    async def audit(self):
        """Each acknowledged write is in the files, the ledger, git and the index, and only once."""
        vault = self.vault
        notes = {path: text.decode() for path, text in vault.snapshot().items() if "/" in path}
        assert notes.keys() == {*JOURNALS, *self._filed}
        for path, bullets in self._bullets.items():
            assert Counter(re.findall(r"(?m)^- .*(entry-\d+)", notes[path])) == bullets
        for path, body in self._filed.items():
            assert notes[path].startswith("---\ntype: org\n")
            assert notes[path].endswith(f"---\n{body}")
        operations = Counter(entry["operation"] for entry in (await ledger(vault))[1:])
        assert operations == Counter(operation for operation, _ in self.written.elements())
        assert Counter(vault.git("log", "--format=%s").splitlines()[:-1]) == self._commits
        assert {line.split()[1] for line in vault.git("status", "-s").splitlines()} <= {*JOURNALS}
        assert_tidy(vault)
        indexed = {note["path"] for note in (await vault.get("/index"))["notes"]}
        assert indexed - {"vault-conventions.md"} == notes.keys()

    async def _keep_writing(self):
        while not self._stopping:
            number = next(self._numbers)
            name = f"note-{number}"
            proposal = {"command": "propose", "name": name, "type": "person", "content": "New."}
            await self._write("propose", "POST", "/tool", proposal)
            await self._append(number)
            if number % 3:
                await self._file(name)
            else:
                await self._write("reject", "POST", "/inbox/reject", {"file": name})
                self._commits[f"vault: reject {name}"] += 1

    async def _append(self, number):
        journal, entry = JOURNALS[number // _WRITERS % len(JOURNALS)], f"entry-{number}"
        call = {"command": "append_log", "note": journal, "entry": entry}
        await self._write("append", "POST", "/tool", call)
        self._bullets[journal][entry] += 1

    async def _file(self, name):
        path = await self._write("accept", "POST", "/inbox/accept", {"file": name})
        body = f"A line about {name}.\n" * 500
        content = f"---\ntype: person\n---\n{body}"
        await self._write("save", "PUT", f"/note?path={path}", {"content": content})
        path = await self._write("refile", "POST", "/refile", {"path": path, "type": "org"})
        self._commits.update([f"vault: accept {name}", f"vault: refile {name}"])
        self._filed[path] = body

    async def _write(self, operation, method, route, body):
        key = {"Idempotency-Key": str(uuid.uuid4())}
        while True:
            try:
                async with asyncio.timeout(_REPLY_SECONDS):
                    reply = await self.vault.send(method, route, body, headers=key)
            except (TimeoutError, aiohttp.ClientError):
                self.resent["no reply"] += 1
            else:
                if reply.status not in (503, 504):
                    self.written[operation, reply["path"]] += 1
                    return reply["path"]
                self.resent[reply.status] += 1
            await asyncio.sleep(0.1)
