from tests.triage.importing.exports import send, zipped
from tests.triage.vaults.vaults import fields, links, notes

A, B, C, D, E, F = (letter * 32 for letter in "abcdef")
HOME, TASKS = f"Home {A}", f"Home {A}/Tasks {B}"
ROWS = f"""\ufeffName,Status,Due,Tags,Blocked by,Remark
Paint hull,Done,"March 5, 2024","boat, dry dock",,"Two coats:
white"
Launch,Open,,,Paint hull (Tasks%20{B}/Paint%20hull%20{C}.md),
Only a row,Open,,,,
"""
EXPORT = {
    f"{HOME}.md": (
        f"# Home\n\n[Tasks](Home%20{A}/Tasks%20{B}.csv) ![](Home%20{A}/map%20(1).png)\n\n"
        f"[One](Home%20{A}/Caf%C3%A9%20{E}.md) [Two](https://www.notion.so/Cafe-{F}?pvs=21)\n"
    ),
    f"{HOME}/map (1).png": b"\x89PNG",
    f"{HOME}/Café {E}.md": f"# Café\n\n[Back](../Home%20{A}.md)\n",
    f"{HOME}/Café {F}.md": "# Café\n\nThe other one.\n",
    f"{TASKS}.csv": ROWS.rpartition("Only")[0],
    f"{TASKS}_all.csv": ROWS,
    f"{TASKS}/Paint hull {C}.md": (
        "# Paint hull\n\nStatus: Done\nDue: March 5, 2024\nTags: boat, dry dock\n"
        "Remark: Two coats:\nwhite\n\nStatus: this line is prose.\n"
    ),
    f"{TASKS}/Launch {D}.md": (
        f"# Launch\n\nStatus: Open\nBlocked by: Paint hull (Paint%20hull%20{C}.md)"
    ),
}
PAINT, LAUNCH, ROW = (f"Home/Tasks/{name}.md" for name in ("Paint hull", "Launch", "Only a row"))


async def test_pages_lose_their_ids_keep_their_links_and_gain_their_rows(vault):
    wrapper = "Export-0f0f0f0f-0f0f-0f0f-0f0f-0f0f0f0f0f0f"
    part = zipped({f"{wrapper}/{path}": content for path, content in EXPORT.items()})
    reply = await send(vault, {f"{wrapper}-Part-1.zip": part})
    pages = {"Home/Tasks.md", "Home/Café.md", "Home/Café 2.md"}
    assert reply["format"] == "notion"
    assert notes(vault) == {"Home.md", "Home/map (1).png", *pages, PAINT, LAUNCH, ROW}
    assert await links(vault, "Home.md") == (pages, [])
    assert await links(vault, "Home/Café.md") == ({"Home.md"}, [])
    assert await links(vault, "Home/Tasks.md") == ({PAINT, LAUNCH, ROW}, [])
    assert await links(vault, LAUNCH) == ({PAINT}, [])
    assert "](Home/map%20%281%29.png)" in vault.read("Home.md")
    assert fields(vault, PAINT) == {
        "Status": "Done",
        "Due": "2024-03-05",
        "Tags": ["boat", "dry-dock"],
        "Remark": "Two coats:\nwhite",
    }
    assert vault.read(PAINT).endswith("---\n# Paint hull\n\nStatus: this line is prose.\n")
    assert vault.read(LAUNCH).endswith("---\n# Launch\n\n")
    assert fields(vault, ROW) == {"Status": "Open"}
    assert (await send(vault, EXPORT))["notes"] == 0


async def test_folders_without_ids_hold_their_databases_rows_too(vault):
    export = {
        f"Tasks {B}_all.csv": "Name,Status\nSame,Open\nSame,Done\n",
        f"Tasks/Same {C}.md": "# Same\n\nStatus: Done\n\nFirst.",
        f"Tasks/Same {D}.md": "# Same\n\nStatus: Open\n\nSecond.",
    }
    await send(vault, export)
    assert notes(vault) == {"Tasks.md", "Tasks/Same.md", "Tasks/Same 2.md"}
    assert vault.read("Tasks/Same.md") == "---\nStatus: Done\n---\n# Same\n\nFirst."


async def test_rows_find_their_pages_under_a_short_id_and_whichever_column_is_first(vault):
    export = {
        f"Crew 1a2b{'0' * 24}9f0e_all.csv": "Role,Name\nPilot,Anna\n,Bo\n",
        f"Crew 1a2b-9f0e/Anna {'7' * 32}.md": "# Anna\n\nRole: Pilot\n\nKnows the tides.",
    }
    assert (await send(vault, export))["notes"] == 3
    assert vault.read("Crew/Anna.md") == "---\nRole: Pilot\n---\n# Anna\n\nKnows the tides."
    assert vault.read("Crew/Bo.md") == "# Bo\n"
