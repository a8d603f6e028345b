"""Two Vergers, edited at random between syncs."""

import os
import random

from tests.triage.sync.clones import NOTE, assert_sound, set_channel, sync

ROUNDS = int(os.environ.get("VERGER_TEST_SYNC_ROUNDS", "5"))


def edit(vault, chance, mark):
    """Make one change that deletes no words, and that adds `mark` unless it is a move."""
    path = chance.choice(sorted(p for p in vault.snapshot() if p.startswith(("people/", "orgs/"))))
    lines = vault.read(path).split("\n")
    match chance.choice(["append", "append", "insert", "create", "move"]):
        case "append":
            vault.write(path, "\n".join(lines) + f"- 2021-01-0{chance.randint(1, 9)} — {mark}\n")
        case "insert":
            lines.insert(chance.randint(7, lines.index("## Log") - 1), mark)
            vault.write(path, "\n".join(lines))
        case "create":
            new = f"people/new-{chance.randint(1, 3)}.md"
            if new in vault.snapshot():
                return None
            vault.write(new, NOTE.replace("# Ada", f"# Ada\n{mark}"))
        case "move":
            (vault.root / path).rename(vault.root / f"orgs/{mark.strip('<>')}.md")
            return None
    return mark


async def test_both_sides_end_alike_and_no_word_is_lost(vault, other_server):
    twin = await other_server.create_vault("twin")
    await set_channel(twin, hybrid={"url": f"{vault.url}/git", "token": vault.token})
    await sync(twin)
    chance, marks = random.Random(7), set()
    for round in range(ROUNDS):
        for step in range(6):
            marks.add(edit(chance.choice([vault, twin]), chance, f"<m{round}-{step}>"))
        assert (await sync(twin, prefer=chance.choice(["local", "remote"])))["ok"]
        assert twin.snapshot() == vault.snapshot()
        everything = b"".join(vault.snapshot().values()).decode()
        assert {mark for mark in marks if mark and mark not in everything} == set()
    assert_sound(vault)
    assert_sound(twin)
