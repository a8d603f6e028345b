"""Has release 0.1.0 write `state-0.1.0.tar.xz`, with every kind of record that it stores.

Run it from a checkout of that release: `python write_state.py /srv/verger`. The archive holds
that folder, and in `answers.json` the secrets that were issued and what each read answered.
"""

import asyncio
import json
import sys
import tarfile
from pathlib import Path

from tests.support.client import git
from tests.support.model import append, calls, fails, says, scripted_model
from tests.support.server import in_process, make_env, make_settings, verger

V = "/api/vaults/notes"
READS = [
    "/api/tokens",
    "/api/trash",
    "/api/runs",
    f"{V}/activity",
    f"{V}/provenance",
    f"{V}/history?path=people/ada-king.md",
    "/api/vaults/adopted/activity",
]


async def write_notes(server, answers):
    vault = await server.create_vault("first-name")
    scout = await vault.as_role("agent", "scout")
    await vault.file("ada", content="Runs the harbour.")
    await vault.file("grace", content="Works with [[ada]].")
    answers["key"] = {"command": "append_log", "note": "ada", "entry": "Moved to Leith."}
    answers["keyed"] = (
        await scout.post("/tool", {"Idempotency-Key": "once"}, **answers["key"])
    ).json
    await vault.post("/inbox/accept", file=await scout.propose("linus"))
    await vault.post("/inbox/reject", file=await scout.propose("ken"), reason="Not a contact.")
    await scout.propose("barbara")
    await vault.post("/refile", path="people/ada.md", name="ada-king")
    await vault.file("dennis", content="Deleted, and to be brought back.")
    answers["deletion"] = (await vault.send("DELETE", "/note?path=people/dennis.md"))["id"]
    twin = await server.post("/api/tokens", name="scout", role="owner")
    reader = await vault.as_role("reader")
    answers["tokens"] = {"agent": scout.token, "twin": twin["token"], "reader": reader.token}
    await server.send("POST", "/api/vaults/rename", {"from": "first-name", "to": "notes"})


async def manage_vaults(server, folder):
    await server.create_vault("adopted", {"ideas/kelp.md": "Kelp grows fast.\n"})
    source = await server.create_vault("merged")
    await source.file("tidal-works", "org", "Builds ferries.")
    await server.post("/api/vaults/merge", sources=["merged"], target="adopted", copyRecords=True)
    gone = await server.create_vault("gone")
    await gone.file("edsger", content="Only in the trash.")
    await server.post("/api/vaults/delete", id="gone", confirm=True, force=True)
    git(folder, "init", "--quiet", "--bare", "--template=", "remote.git")
    channel = {"enabled": True, "remoteUrl": str(folder / "remote.git")}
    await server.post("/api/vaults/update", id="notes", displayName="Notes", vaultGit=channel)
    synced = await server.post("/api/vaults/sync", id="notes", direction="push")
    assert synced.status == 200, synced.body


async def main(folder):
    folder.mkdir(parents=True)
    answers = {"folder": str(folder)}
    async with (
        scripted_model() as model,
        in_process(make_settings(folder, **model.settings())) as server,
    ):
        await write_notes(server, answers)
        await manage_vaults(server, folder)
        model.script(calls(append("grace", "Prefers mornings.")), says(), fails())
        await server.post(f"{V}/capture", text="Grace prefers mornings.")
        failed = await server.post(f"{V}/capture", text="Grace has a new boat.")
        answers["failedRun"] = failed.json["run"]
        signed_in = await server.post("/api/session", token=answers["tokens"]["reader"])
        answers["session"] = signed_in.headers["Set-Cookie"].split(";")[0].split("=")[1]
        answers["reads"] = {route: (await server.get(route)).json for route in READS}
        for entry in answers["reads"][f"{V}/activity"]["entries"]:
            route = f"{V}/diff?id={entry['id']}"
            answers["reads"][route] = (await server.get(route)).json
    assert verger(make_env(folder), "backup", folder / "backup.tar.gz").wait() == 0
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))
    with tarfile.open(Path(__file__).with_name("state-0.1.0.tar.xz"), "w:xz") as archive:
        archive.add(folder, ".")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
