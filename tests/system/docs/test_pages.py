"""The manual hangs together, and what it shows can be run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from msgspec.structs import fields

from tests.cli.shell import serving
from tests.support.client import write_files
from tests.support.server import OWNER_TOKEN, make_env
from verger.shared.schema import NoteType, Schema

CHECKOUT = Path(__file__).parents[3]
README = CHECKOUT / "README.md"
DOCS = sorted(CHECKOUT.glob("docs/*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [README, CHECKOUT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name
)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)#"]*)#?([^)"]*)', prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS if f"](docs/{page.name})" not in README.read_text()] == []


def test_every_key_of_vault_json_has_a_row():
    page = (CHECKOUT / "docs/vaults.md").read_text()
    section = page.partition("## vault.json")[2].partition("| Standard type")[0]
    keys = {field.encode_name for struct in (Schema, NoteType) for field in fields(struct)}
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == keys


def test_the_sample_operation_is_the_real_one():
    (sample,) = blocks(CHECKOUT / "docs/architecture.md", "python")
    files = ("shared/verger/shared/messages/writes.py", "services/triage/*/triage/notes/editing.py")
    source = "".join(next(CHECKOUT.glob(file)).read_text() for file in files)
    assert [part for part in sample.split("\n\n\n") if part not in source] == []


def test_the_first_steps_and_the_requests_run(tmp_path):
    def run(script):
        script = script.replace("http://127.0.0.1:7777", env["VERGER_URL"])
        command = ["bash", "-eu", "-o", "pipefail", "-c", script]
        return subprocess.check_output(command, env=os.environ | env, cwd=tmp_path, text=True)

    def example(page, word):
        return next(block for block in blocks(CHECKOUT / page, "sh") if word in block)

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with serving(make_env(tmp_path) | {"PATH": path, "TOKEN": OWNER_TOKEN}) as env:
        printed = run(example("README.md", "vault create"))
        assert "orgs/tidal-works.md" in printed
        assert "claude mcp add" in printed
        assert "orgs/tidal-works.md" in run(example("docs/api.md", "curl"))
        run('verger note create "Jane Smith" --type person')
        assert "Appended to people/jane-smith.md" in run(example("docs/agents.md", "curl"))
        run("verger vault commit")
        clone = re.search(r"git clone .*", example("docs/sync.md", "git clone"))[0]
        run(clone.replace("SERVER:7777", f"me:{OWNER_TOKEN}@127.0.0.1:{env['VERGER_PORT']}"))
    assert "winter timetable" in (tmp_path / "notes/orgs/tidal-works.md").read_text()


def test_the_walkthrough_prints_what_it_shows(tmp_path):
    folder = tmp_path / "Obsidian"
    others = [f"Daily Notes/2031-02-0{day}.md" for day in (1, 2)] + ["Journal/Winter.md"]
    others += [f"Finances/Budget {year}.md" for year in range(2024, 2031)]
    ada = {"People/Ada Marsh.md": "Ada Marsh works at [[Tidal Works]].\n"}
    write_files(folder, dict.fromkeys(others, "Text.\n") | ada)
    edit = {"command": "propose_edit", "note": "Ada Marsh", "old": "[[Tidal Works]]"}
    edit |= {"new": "Northern Ferries", "reason": "She changed jobs in December."}
    page = (CHECKOUT / "docs/walkthrough.md").read_text().replace("/vaults/Obsidian", str(folder))
    steps = re.findall(
        r"^(?:\$ )?verger (.*)\n((?:[^$`].*\n)*)", page.partition("## 2.")[2], re.MULTILINE
    )
    assert len(steps) == 8
    with serving(make_env(tmp_path)) as env:
        for arguments, shown in steps:
            command = [sys.executable, "-m", "verger.cli", *arguments.split()]
            printed = subprocess.check_output(command, env=os.environ | env, text=True)
            printed = re.sub(r"\d{4}-\d\d-\d\d [\d:]{8}", "2031-02-03 10:15:00", printed)
            assert re.match(".*".join(map(re.escape, shown.split("…\n"))), printed, re.DOTALL), (
                printed
            )
            if arguments.startswith("connect"):
                headers = {"Authorization": re.search(r"Bearer [\w-]+", printed)[0]}
            if arguments.startswith("recall"):
                url = f"{env['VERGER_URL']}/api/vaults/obsidian/tool"
                headers["Content-Type"] = "application/json"
                urlopen(Request(url, json.dumps(edit).encode(), headers)).close()
    assert (folder / "People/Ada Marsh.md").read_text() == ada["People/Ada Marsh.md"]
