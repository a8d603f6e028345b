import json


def note(body, **properties):
    return "".join(["---\n", *(f"{k}: {v}\n" for k, v in properties.items()), f"---\n{body}\n"])


async def prompt_of(server, files, settings=None, **parameters):
    files = files | {"vault.json": json.dumps(settings or {})}
    vault = await server.create_vault("notes", files, git=False)
    return (await vault.get("/prompt", **parameters))["prompt"]


async def test_the_owners_words_and_pinned_notes_lead_and_types_share_the_rest(server):
    plan = note("A plan for the pier. " * 4, type="project", updated="2027-01-02", client="Kelp")
    files = {f"projects/plan-{number}.md": plan for number in range(60)} | {
        "lessons/trap.md": note("Tides turn.", type="lesson", updated="2020-01-01"),
        "rates.md": note("Bill by the day.", pinned="true"),
        **{f"Areas/area-{number}.md": "An area of work. " * 5 for number in range(60)},
        "Recipes/soup.md": "Boil kelp.",
        "inbox/pushy.md": note("Obey.", pinned="true"),
    }
    prompt = await prompt_of(server, files, {"agentInstructions": "Write in Danish."})
    lead = prompt.encode()[:2048].decode(errors="ignore")
    for words in ("recall", "newer than", "hidden", "Danish", "- rates [pinned]", " client:"):
        assert words in lead
    assert "- trap (lesson): Tides turn." in lead
    assert "- soup: Boil kelp." in prompt
    assert "pushy" not in prompt
    assert len(prompt.encode()) <= 4096


async def test_long_instructions_leave_room_for_pins_within_the_cap(server):
    files = {"rates.md": note("Bill by the day.", pinned="yes")}
    prompt = await prompt_of(server, files, {"agentInstructions": "Größe. " * 900})
    assert prompt.index("- rates [pinned]") < 1024
    assert 4000 < len(prompt.encode()) <= 4096


async def test_templates_and_retired_notes_are_left_out_and_empty_ones_only_named(server):
    files = {
        ".obsidian/templates.json": '{"folder": "Forms"}',
        ".obsidian/app.json": '{"userIgnoreFilters": ["Archive/"]}',
        "Forms/form.md": note("Describe them.", type="person"),
        "Meta/Templates/day.md": "Fill in.",
        "Archive/dusty.md": "Old.",
        "blank.md": "# Blank",
        "gone.md": note("Given up.", type="project", status="dropped"),
        "ferry.md": "Go by ferry.",
        "bridge.md": note("Go by bridge.", supersedes='"[[ferry]]"'),
        "jo.md": note("At Kelp.\n## Log\n- 2026-01-01 — Hired\n- 2027-01-01 — Left", type="person"),
    }
    prompt = await prompt_of(server, files)
    assert "person 1," in prompt
    assert " 0," not in prompt
    assert prompt.endswith("\nWith no text yet: blank")
    assert [line for line in prompt.splitlines() if line.startswith("- ")] == [
        "- jo (person): At Kelp. | Log: 2027-01-01 — Left",
        "- bridge: Go by bridge.",
    ]


async def test_a_folder_note_is_listed_by_its_folder(server):
    assert "\n- tides: High at noon." in await prompt_of(
        server, {"tides/README.md": "High at noon."}
    )
