FILES = {
    "ferry.md": "---\naliases: [Plan A]\n---\nBy ferry.",
    "bridge.md": "---\nsupersedes: [[Plan A]]\n---\nBy bridge.",
    "raft.md": "---\nstatus: Dropped\n---\n",
    "tunnel.md": "[[ferry]] [[raft]] [[bridge]]",
    "inbox/swim.md": "---\nsupersedes: bridge\n---\n",
    "Private/fly.md": "---\nsupersedes: [tunnel]\n---\n",
}


async def retired(vault):
    notes = (await vault.get("/index"))["notes"]
    return {note["path"]: note.get("supersededBy", []) for note in notes if note["retired"]}


async def test_a_retired_note_is_marked_and_names_its_successor(server):
    vault = await server.create_vault("notes", FILES | {"vault.json": "{}"}, git=False)
    for_people = {"ferry.md": ["bridge.md"], "raft.md": [], "tunnel.md": ["Private/fly.md"]}
    assert await retired(vault) == for_people
    assert (await vault.tool("links", note="tunnel"))["text"].splitlines()[:5] == [
        "tunnel.md",
        "Links to:",
        "- ferry.md [retired: superseded by bridge.md]",
        "- raft.md [retired: dropped]",
        "- bridge.md",
    ]
    read = (await vault.tool("read", note="ferry"))["text"]
    assert read == f"ferry.md [retired: superseded by bridge.md]\n{FILES['ferry.md']}"
    await vault.save("bridge.md", "By bridge.")
    assert "ferry.md" not in await retired(vault)
