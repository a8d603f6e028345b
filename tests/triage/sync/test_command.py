"""`verger vault sync`, between two `verger serve` processes."""

from tests.cli.shell import Shell, serving
from tests.support.client import write_files
from tests.support.server import OWNER_TOKEN, make_env
from tests.triage.sync.clones import ADA


def test_two_servers_exchange_notes_until_one_goes_away(tmp_path):
    with serving(make_env(tmp_path / "work")) as env:
        work = Shell(env | {"VERGER_HYBRID_TOKEN": OWNER_TOKEN})
        work.ok("vault create notes")
        assert "no sync channel" in work.run("vault sync notes").stderr
        with serving(make_env(tmp_path / "home")) as env:
            home = Shell(env)
            home.ok("vault create notes")
            work.ok(f"vault update notes --hybrid-url {home.settings.url}/api/vaults/notes/git")
            here, there = work.settings.vaults / "notes", home.settings.vaults / "notes"
            write_files(here, {ADA: "Tugs.\n", "a.md": "One.\n"})
            write_files(there, {ADA: "Barges.\n"})
            assert "Would push:\n  a.md" in work.ok("vault sync notes --dry-run")
            assert not (there / "a.md").exists()
            told = work.ok("vault sync notes --prefer remote")
            assert "Losing versions of conflicts:\n  inbox/ada (conflicted copy" in told
            assert (here / ADA).read_text() == "Barges.\n"
            assert (there / "a.md").read_text() == "One.\n"
            assert work.ok("vault sync notes") == "notes is up to date.\n"
        assert "cannot be reached" in work.fails(1, "vault sync notes")
