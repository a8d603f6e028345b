"""After any run of writes, each link that Obsidian followed leads to the same note."""

import json
import posixpath
import re
from random import Random
from urllib.parse import quote, unquote

import pytest

from tests.triage.notes.test_obsidian_vaults import SETTINGS

NAMES = [
    "Ada",
    "Zoë O'Brien",
    "C",
    "Plan",
    "Tide Works",
    "v1.2 notes",
    "港口",
    "Q&A",
    "Pier",
    "Kelp",
]
FOLDERS = ["People", "Orgs", "Projects", "Projects/Old", "Else"]
TYPES = list(SETTINGS["types"])
# Each link is labelled `to<id>`, and the text of the note that it means holds `note<id>;`.
LINK = re.compile(r"\[\[([^|#\]]+)[^|\]]*\|to(\d+)\]\]|\[to(\d+)\]\(([^)]+)\)")


def follow(target, source, paths):
    """Obsidian's rules, written anew: a path from here or from the root, then a suffix."""
    file, folder = target.removesuffix(".md") + ".md", posixpath.dirname(source)
    beside = posixpath.normpath(posixpath.join(folder, file))
    for exact in (beside, file) if target.endswith(".md") else (file, beside):
        if exact in paths:
            return exact
    ending = [path for path in paths if f"/{path}".endswith(f"/{file}")]
    return min(ending, key=lambda p: (posixpath.dirname(p) != folder, len(p), p), default=None)


def notes_of(vault):
    return {p: data.decode() for p, data in vault.snapshot().items() if p.endswith(".md")}


def some_links(random, notes, source):
    links = []
    for path in random.sample(sorted(notes), 3):
        id = re.search(r"note(\d+);", notes[path])[1]
        relative = posixpath.relpath(path, posixpath.dirname(source))
        target = random.choice([posixpath.basename(path)[:-3], path[:-3], relative])
        if follow(target, source, {*notes, source}) == path:
            is_markdown = target == relative
            links.append(f"[to{id}]({quote(target)})" if is_markdown else f"[[{target}#H|to{id}]]")
    return " ".join(links) or "none"


def count_true_links(vault):
    notes, checked = notes_of(vault), 0
    for source, text in notes.items():
        for wiki, wiki_id, id, url in LINK.findall(text):
            meant = follow(wiki or unquote(url), source, notes)
            assert f"note{wiki_id or id};" in notes.get(meant, ""), (source, wiki or url, meant)
            checked += 1
    for card in json.loads(vault.read("Map.canvas"))["nodes"]:
        assert f"note{card['id']};" in notes[card["file"]]
    return checked


@pytest.mark.parametrize("seed", range(3))
async def test_no_write_breaks_a_link(server, seed):
    random = Random(seed)
    names = [*random.choices(NAMES[:4], k=5), *NAMES[4:9]]
    files = {f"{FOLDERS[id % 5]}/{name}.md": f"note{id};\n" for id, name in enumerate(names)}
    cards = [{"id": str(id), "type": "file", "file": path} for id, path in enumerate(files)]
    files = {path: f"{text}\n{some_links(random, files, path)}\n" for path, text in files.items()}
    own = {"vault.json": json.dumps(SETTINGS), "Map.canvas": json.dumps({"nodes": cards})}
    vault = await server.create_vault("v", files | own)
    links, done = count_true_links(vault), 0

    for id in range(10, 50):
        notes = notes_of(vault)
        path, other = random.sample(sorted(notes), 2)
        name, type = f"{random.choice(NAMES)} {id}", random.choice(TYPES[:3])
        home = f"{SETTINGS['types'][type]['folder']}/{name}.md"
        match random.randrange(8):
            case 0:
                content = f"note{id}; {some_links(random, notes, home)}"
                reply = await vault.post("/notes", name=name, type=type, content=content)
            case 1:
                content = f"note{id}; {some_links(random, notes, f'inbox/{name}.md')}"
                proposal = await vault.propose(name, type, content)
                entry = f"[[{proposal[:-3]}|to{id}]]"
                await vault.tool("append_log", note=path, entry=entry)
                reply = await vault.post("/inbox/accept", file=proposal)
            case 2:
                reply = await vault.tool(
                    "append_log", note=path, entry=some_links(random, notes, path)
                )
            case 3 | 4:
                reply = await vault.post(
                    "/refile", path=path, name=random.choice(NAMES), force=True
                )
            case 5:
                reply = await vault.post(
                    "/refile", path=path, type=random.choice(TYPES), force=True
                )
            case 6:
                reply = await vault.post(
                    "/refile", path=path, folder=random.choice(FOLDERS), force=True
                )
            case _ if len(notes) > 5:
                reply = await vault.post("/notes/merge", path=path, into=other)
        assert reply.status < 300 or reply.refused(409, "duplicate")
        done += reply.status < 300
        links, earlier = count_true_links(vault), links
        assert links >= earlier
    assert done > 25
