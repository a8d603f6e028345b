"""Hidden notes sway nothing that an agent gets, however and whenever they came to be hidden."""

import pytest

SEEN = {"a.md": "okapi", "b.md": "zebra", "long.md": f"okapi okapi zebra{' grass' * 30}"}


@pytest.mark.parametrize("secret", ["okapi", "zebra"])
@pytest.mark.parametrize("count", [3, 30])
async def test_notes_that_are_hidden_later_leave_the_statistics(server, secret, count):
    secrets = {f"zoo/{n}.md": f"{secret}{' hay' * 200}" for n in range(count)}
    plain = await server.create_vault("plain", SEEN, git=False)
    vault = await server.create_vault("with-secrets", SEEN | secrets, git=False)
    assert (await vault.post("/privacy", hide=["zoo"])).status == 200
    for command in ("search", "recall"):
        replies = [await each.tool(command, query="okapi zebra") for each in (plain, vault)]
        assert replies[0]["text"] == replies[1]["text"]
    assert len((await vault.get("/search", q="hay", limit=100))["hits"]) == count
