async def test_agents_appends_wait_until_a_person_marks_them_seen(vault, agent):
    await vault.file("jane")
    for entry in ("one", "two", "three"):
        await agent.tool("append_log", note="jane", entry=entry)
    await vault.tool("append_log", note="jane", entry="by the owner")
    activity = await vault.get("/activity")
    assert (activity["seenUpTo"], activity["unseen"]) == (0, 3)
    assert [entry.get("seen") for entry in activity["entries"][:5]] == [None, *[False] * 3, None]
    third, second, first = (entry["id"] for entry in activity["entries"][1:4])

    assert (await vault.post("/activity/seen", upTo=0)).json == {"upTo": 0, "unseen": 3}
    assert (await vault.post("/activity/seen", upTo=second)).json == {"upTo": second, "unseen": 1}
    assert (await vault.post("/activity/seen", upTo=first))["upTo"] == second
    (await vault.post("/activity/seen", upTo=third + 99)).refused(404, "not_found")
    (await agent.post("/activity/seen", upTo=third)).refused(403, "forbidden")
    assert [entry["id"] for entry in (await vault.get("/activity", unseen="true"))["entries"]] == [
        third
    ]
    await vault.post("/undo", id=third)
    assert (await vault.get("/activity"))["unseen"] == 0
