from tests.support.waiting import eventually

NOT_CAUSED_BY_A_CALLER = {"fs.changed", "resync"}


async def test_every_event_that_a_caller_caused_names_that_caller(server):
    vault = await server.create_vault("notes")
    agent, editor = await vault.as_role("agent", "scout"), await vault.as_role("editor", "alice")
    accepted, rejected = await agent.propose("ada"), await agent.propose("bo")
    await editor.post("/inbox/accept", file=accepted)
    await editor.post("/inbox/reject", file=rejected)
    await editor.post("/refile", path="people/ada.md", name="ada-marsh")
    await editor.post("/notes/merge", path=await editor.file("cy"), into="people/ada-marsh.md")
    await server.post("/api/vaults/update", id="notes", displayName="Notes")
    await server.post("/api/vaults/rename", **{"from": "notes", "to": "renamed"})
    await server.post("/api/vaults/delete", id="renamed", confirm=True)
    await eventually(
        lambda: ("vault.unmounted", "renamed") in [(e.type, e.vault) for e in server.events]
    )
    actors = {}
    for event in server.events:
        if event.type not in NOT_CAUSED_BY_A_CALLER:
            actors.setdefault(event.type, set()).add(event.actor)
    assert actors == {
        "vault.mounted": {"owner"},
        "vault.updated": {"owner"},
        "vault.unmounted": {"owner"},
        "vault.committed": {"owner", "alice"},
        "file.written": {"scout", "alice"},
        "inbox.proposed": {"scout"},
        "inbox.accepted": {"alice"},
        "inbox.rejected": {"alice"},
        "note.refiled": {"alice"},
        "note.merged": {"alice"},
    }
