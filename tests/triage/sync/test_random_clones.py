"""Three clones, the server and an agent edit, rename, hide and delete short notes at random.

`VERGER_TEST_SYNC_SEEDS=200` makes it a long run.
"""

import os
import random
import re
from collections import Counter
from itertools import count

import pytest

from tests.support.client import write_files
from tests.triage.sync.clones import Clone, assert_sound

SEEDS = range(6, 6 + int(os.environ.get("VERGER_TEST_SYNC_SEEDS", "3")))
STEPS = 45
MARK = re.compile(r"mark\d+x")
HIDDEN_FOLDERS = ("daily", "Journal")


def notes(side):
    return {
        path: content.decode()
        for path, content in sorted(side.snapshot().items())
        if "/" in path and path.endswith(".md")
    }


def is_hidden(path, text):
    return path.startswith(HIDDEN_FOLDERS) or "private:" in text


class Household:
    """What was written, deleted and hidden, and how much of that the server has acknowledged."""

    def __init__(self, vault, agent, clones, seed):
        self.vault, self.agent, self.clones = vault, agent, clones
        self.chance = random.Random(seed)
        self.numbers = count()
        self.written, self.hidden, self.deleted = set(), set(), set()
        self.unsent = {clone: (set(), set()) for clone in clones}
        self.reported = ""

    def mark(self):
        return f"mark{next(self.numbers)}x"

    def pick(self, side):
        """A note, unless there is none. Nobody touches a conflict copy."""
        found = [item for item in notes(side).items() if "conflicted" not in item[0]]
        return self.chance.choice(found) if found else (None, None)

    def edit(self, clone):
        written, hidden = self.unsent[clone]
        path, text = self.pick(clone)
        mark, name = self.mark(), f"note-{next(self.numbers)}"
        kinds = [
            "append",
            "append",
            "insert",
            "create",
            "rename",
            "retitle",
            "move",
            "mark",
            "delete",
        ]
        kind = self.chance.choice(kinds) if path else "create"
        if kind not in ("append", "insert", "mark", "create"):
            (clone.root / path).unlink()
        match kind:
            case "create":
                path, text = f"people/{name}.md", f"---\ntype: person\n---\n# {name}\n\n{mark}\n"
            case "append":
                text += f"- 2021-01-01 — {mark}\n" if "## Log" in text else f"\n{mark}\n"
            case "insert":
                text = re.sub(r"(?m)^# .*\n", rf"\g<0>{mark}\n", text)
            case "mark" if "private:" not in text:
                text = text.replace("---\n", "---\nprivate: true\n", 1)
            case "rename" | "retitle" | "move":
                folder = (
                    path.split("/")[0] if kind != "move" else self.chance.choice(HIDDEN_FOLDERS)
                )
                path = f"{folder}/{name}.md"
                text = text if kind == "rename" else re.sub(r"(?m)^# .*", f"# {name}", text)
            case "delete":
                self.deleted.update(MARK.findall(text))
                return
        write_files(clone.root, {path: text})
        written.update({mark} & set(MARK.findall(text)))
        if is_hidden(path, text):
            hidden.update(MARK.findall(text))

    async def send(self, clone):
        self.reported += await clone.submit()
        written, hidden = self.unsent[clone]
        self.written |= written
        # What was hidden and then deleted before the push never reached the server as hidden.
        self.hidden |= hidden & set(MARK.findall(str(notes(clone))))
        self.unsent[clone] = set(), set()
        if self.chance.random() < 0.5:
            await clone.pull()
        await self.check()

    async def append(self):
        (path, text), mark = self.pick(self.vault), self.mark()
        if path:
            reply = await self.agent.tool("append_log", note=path, entry=mark)
            assert reply.status == 200 or is_hidden(path, text), reply.body
            if reply.status == 200:
                self.written.add(mark)

    async def refile(self):
        if path := self.pick(self.vault)[0]:
            name, folder = f"note-{next(self.numbers)}", path.split("/")[0]
            reply = await self.vault.post("/refile", path=path, name=name, folder=folder)
            assert reply.status == 200, reply.body

    async def check(self):
        in_notes, in_copies, visible = Counter(), set(), set()
        for path, text in notes(self.vault).items():
            if "conflicted" in path:
                assert path in self.reported
                in_copies.update(MARK.findall(text))
            else:
                in_notes.update(MARK.findall(text))
                if is_hidden(path, text):
                    self.hidden.update(MARK.findall(text))
            reply = await self.agent.tool("read", note=path)
            visible.update(MARK.findall(reply.body.decode()))
        assert self.written - self.deleted - in_notes.keys() - in_copies == set(), "lost"
        assert [mark for mark, times in in_notes.items() if times > 1] == [], "doubled"
        assert visible & self.hidden == set(), "shown"
        assert in_notes.keys() - self.hidden - visible == set(), "open, but not shown"


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_line_is_lost_or_doubled_and_none_that_was_hidden_is_shown(server, tmp_path, seed):
    first = {
        f"people/{name}.md": f"---\ntype: person\n---\n# {name}\n\nmark900{number}x\n"
        for number, name in enumerate(["ada", "bo", "cy", "di"])
    }
    vault = await server.create_vault("notes", first, schema="standard")
    agent = await vault.as_role("agent")
    clones = [await Clone.of(vault, tmp_path / name) for name in ("one", "two", "three")]
    house = Household(vault, agent, clones, seed)
    house.written.update(MARK.findall(str(first)))
    for _ in range(STEPS):
        clone, roll = house.chance.choice(clones), house.chance.random()
        if roll < 0.5:
            house.edit(clone)
        elif roll < 0.65:
            await house.append()
        elif roll < 0.72:
            await house.refile()
        else:
            await house.send(clone)
    for clone in clones:
        await house.send(clone)
    for clone in clones:
        await clone.pull()
        assert clone.snapshot() == vault.snapshot()
    assert_sound(vault)
