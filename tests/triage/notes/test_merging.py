import pytest

from tests.support.waiting import eventually

JANE = "people/jane-smith.md"


@pytest.fixture
async def vault(vault):
    await vault.file("Jane Smith", content="Runs the pier.")
    return vault


async def test_a_proposal_is_merged_into_a_note_in_one_commit(server, vault, agent):
    proposal = await agent.propose("j-smith", content="Keeps bees.")
    [waiting] = (await vault.get("/inbox"))["proposals"]
    assert [note["path"] for note in waiting["similar"]] == [JANE]
    commits = int(vault.git("rev-list", "--count", "HEAD"))

    merged = await vault.post("/inbox/merge", file="j-smith", into=JANE)

    assert (merged["path"], merged["committed"]) == (JANE, True)
    assert int(vault.git("rev-list", "--count", "HEAD")) == commits + 1
    assert vault.git("status", "--porcelain") == ""
    assert not (vault.root / proposal).exists()
    note = await vault.get("/note", path=JANE)
    assert "Runs the pier." in note["content"]
    assert "Keeps bees." in note["content"]
    assert note["note"]["aliases"] == ["j-smith"]
    (await agent.tool("propose", name="j-smith", type="person", content="x")).refused(
        409, "duplicate"
    )
    await eventually(lambda: [event for event in server.events if event.type == "inbox.accepted"])


@pytest.mark.parametrize(
    ("rewrite", "link"), [(False, "[[janey|her]]"), (True, "[[jane-smith|her]]")]
)
async def test_links_to_a_merged_note_lead_to_the_one_that_is_left(vault, rewrite, link):
    other = await vault.file("janey", content="## Log\n\n- 2031-01-02 — sailed (me)\n")
    linker = await vault.file("heron", "org", "Ask [[janey|her]].")
    await vault.post("/notes/merge", path=other, into=JANE, rewriteLinks=rewrite)
    assert link in vault.read(linker)
    assert "- 2031-01-02 — sailed (me)" in vault.read(JANE)
    assert (await vault.get("/note", path=JANE))["note"]["backlinks"] == [linker]


@pytest.mark.parametrize(
    ("path", "into", "status", "code"),
    [
        (JANE, JANE, 400, "invalid"),
        (JANE, "people/link.md", 400, "invalid"),
        (JANE, "people/nobody.md", 404, "not_found"),
        (JANE, "../out.md", 400, "outside_vault"),
        (JANE, "decisions/2031-01-02-go.md", 403, "immutable"),
        ("decisions/2031-01-02-go.md", JANE, 403, "immutable"),
        ("daily/today.md", JANE, 409, "conflict"),
    ],
)
async def test_a_merge_that_would_lose_or_leak_is_refused(vault, path, into, status, code):
    await vault.file("2031-01-02-go", "decision")
    vault.write("daily/today.md", "Private.\n")
    (vault.root / "people/link.md").symlink_to("jane-smith.md")
    before = vault.snapshot()
    (await vault.post("/notes/merge", path=path, into=into)).refused(status, code)
    assert vault.snapshot() == before


async def test_a_merge_leaves_the_links_in_an_immutable_note_and_says_so(vault):
    other = await vault.file("janey")
    record = await vault.file("2031-01-02-go", "decision", "Agreed with [[janey]].")
    before = vault.read(record)
    reply = await vault.post("/notes/merge", path=other, into=JANE, rewriteLinks=True)
    assert vault.read(record) == before
    assert reply["warnings"][0].endswith(f": {record}.")
    assert (await vault.get("/note", path=JANE))["note"]["backlinks"] == [record]


@pytest.mark.parametrize("into", ["Jane Smith", "people/jane-smith"])
async def test_the_note_that_is_kept_may_be_named(vault, into):
    vault.write("inbox/jane-smith.md", "Keeps bees.\n")
    assert (await vault.post("/inbox/merge", file="jane-smith", into=into))["path"] == JANE


async def test_a_name_that_fits_no_note_or_two_is_not_merged_into(vault):
    await vault.propose("janey")
    twin = await vault.file("Jane Smith", "org", force=True)
    (await vault.post("/inbox/merge", file="janey", into="nobody")).refused(404, "not_found")
    refusal = await vault.post("/inbox/merge", file="janey", into="jane-smith")
    refusal.refused(409, "ambiguous")
    assert refusal.json["paths"] == [twin, JANE]


@pytest.mark.parametrize("into", ["TCP/IP", "Network Stack", "[[network-stack]]"])
async def test_the_note_that_is_kept_answers_to_an_alias_with_a_slash_too(vault, into):
    kept = await vault.file("network-stack", "system", "---\naliases: [TCP/IP]\n---\n")
    await vault.propose("sockets", "system")
    assert (await vault.post("/inbox/merge", file="sockets", into=into))["path"] == kept


async def test_the_note_that_is_kept_answers_to_its_name_without_the_date(vault):
    kept = await vault.file("2031-01-02-retro", "meeting")
    await vault.propose("minutes", "lesson")
    assert (await vault.post("/inbox/merge", file="minutes", into="retro"))["path"] == kept
